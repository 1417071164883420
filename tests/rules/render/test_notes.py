import pytest

FILES = {
    "Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
    "values.yaml": "user: admin\npassword: first-s3cret\n",
    "templates/secret.yaml": """
        apiVersion: v1
        kind: Secret
        metadata: {name: web}
        stringData:
          user: {{ .Values.user }}
          password: {{ .Values.password }}
        """,
}
NOTES = "templates/NOTES.txt"


def findings(workspace, notes, *arguments):
    workspace.chart("web", FILES | {NOTES: notes})
    return workspace.findings("web", "--kube-version=1.34", *arguments, family=("render/", "assert/"))


@pytest.mark.parametrize("action", ["{{ .Values.password }}", "{{ .Values.password | b64enc }}"])
def test_a_printed_password_is_reported_but_not_quoted(workspace, action):
    [finding] = findings(workspace, "{{ if .Values.password }}\nLog in with " + action + ".\n{{ end }}")
    assert (finding["rule"], finding["file"], finding["line"]) == ("render/notes-leak", f"web/{NOTES}", 2)
    assert "first-s3cret" not in str(finding)


@pytest.mark.parametrize("password", ["first-s3cret", "admin", "secret"])
def test_a_user_and_a_command_are_no_leak(workspace, password):
    notes = "Log in as {{ .Values.user }}, with what `kubectl get secret web` shows."
    assert findings(workspace, notes, f"--set=password={password}") == []


def test_an_assertion_reads_the_notes(workspace):
    rule = "{require: \"release.notes.contains('as admin')\"}"
    workspace.write("harness.yaml", f"charts:\n  web:\n    cases:\n      one:\n        assert: [{rule}]\n")
    assert findings(workspace, "Log in as {{ .Values.user }}.") == []
    assert len(findings(workspace, "Log in.")) == 1


def test_diff_shows_the_notes_masked(workspace):
    notes = "Version {{ .Chart.Version }}, id {{ randAlpha 9 }}\nOpen the site with {{ .Values.password }}\n"
    workspace.chart("web", FILES | {NOTES: notes})
    workspace.commit()
    workspace.edit("web/Chart.yaml", "1.0.0", "1.1.0")
    assert workspace.report("diff", "--base=HEAD", "--kube-version=1.34")["changes"] == []
    workspace.edit(f"web/{NOTES}", "the site", "the console")
    _, text = workspace.run("diff", "--base=HEAD", "--kube-version=1.34")
    print(text)
    assert NOTES in text
    assert "Open the console with <secret:" in text
    assert "first-s3cret" not in text
