import pytest

HEADER = "---\n# Source: c/templates/other.yaml\n"


@pytest.mark.parametrize("share", [True, False])
def test_a_source_comment_in_a_chart_s_text_names_no_template(renders, share):
    files = {
        "crds/a.yaml": f"{HEADER}kind: A\n{HEADER}kind: B\n",
        "templates/b.yaml": f"---\n{HEADER}kind: C\ntext: |\n  ---\n  # Source: c/templates/other.yaml\n",
        "templates/NOTES.txt": f"{HEADER}kind: D",
        "templates/other.yaml": "kind: E",
    }
    outputs = renders(files, share=share).render().outputs
    kinds = {
        output.file: [line[6:] for line in output.text.split("\n") if "kind" in line] for output in outputs
    }
    assert kinds == {
        "c/crds/a.yaml": ["A", "B"],
        "c/templates/b.yaml": ["C"],
        "c/templates/other.yaml": ["E"],
    }


def test_output_that_is_not_yaml_comes_back_whole(renders):
    text = "a: 1\n---\n# Source: upstream/templates/a.yaml\nb: 1\n c: 2"
    [output] = renders({"templates/a.yaml": text}).render(debug=True).outputs
    assert (output.file, output.text.rstrip()) == ("c/templates/a.yaml", text)
