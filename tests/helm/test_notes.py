import pytest


@pytest.mark.parametrize("share", [True, False])
def test_the_notes_are_in_the_result_and_not_among_the_outputs(renders, share):
    files = {
        "templates/a.yaml": "a: 1",
        "templates/NOTES.txt": "{{ .Template.Name }}: é{{ .Values.no }}\n---\n  {{ .Release.IsUpgrade }}\n",
        "charts/s/Chart.yaml": "{apiVersion: v2, name: s, version: 1.0.0}",
        "charts/s/templates/NOTES.txt": "not shown",
    }
    result = renders(files, share=share).render(previous=())
    assert result.notes_text == "c/templates/NOTES.txt: é\n---\n  true\n"
    assert [output.file for output in result.outputs] == ["c/templates/a.yaml"]


def test_notes_that_ask_about_the_cluster_are_not_shared(renders):
    chart = renders({"templates/NOTES.txt": '{{ index . (print "Capa" "bilities") }}'})
    assert "v1.30.0" in chart.render("1.30").notes_text


def test_a_failure_in_the_notes_names_them(renders):
    failure = renders({"templates/NOTES.txt": '{{ fail "no" }}'}).render().failure
    assert failure.message == "execution error at (c/templates/NOTES.txt:1:3): no"


def test_notes_that_can_run_only_once_do_not_fail_the_render(renders):
    notes = '{{ if .Values.said }}{{ fail "twice" }}{{ end }}{{ $_ := set .Values "said" true }}'
    result = renders({"templates/NOTES.txt": notes, "templates/a.yaml": "a: 1"}).render()
    assert (result.failure, result.notes_text, len(result.outputs)) == (None, None, 1)
