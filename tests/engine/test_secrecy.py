"""No command that reports shows a secret value, wherever the chart puts it."""

import base64
import re

import pytest

import harness.report.diff.formats
from harness.report.output import format_names

LONG = "Zq7x Kk9'w/" + "".join(f"Zq7x{number}" for number in range(20))
LEAK = re.compile(rf"Zq7x|inner9|typo9|{base64.b64encode(LONG.encode()).decode()[:12]}")
CHART = {
    "values.yaml": f'password: "{LONG}"\nsmtp: {{pass: inner9first}}\nbroken: false\n',
    "templates/all.yaml": """
        {{- $p := .Values.password }}
        {{- if .Values.broken }}{{ fail (print "bad " $p " " .Values.smtp.pass) }}{{ end }}
        apiVersion: v1
        kind: Secret
        metadata: {name: s}
        data: {password: {{ b64enc $p }}, raw: {{ quote $p }} }
        stringData: {app.ini: "host=a\\nlogin={{ .Values.smtp.pass }}\\npassword={{ .Values.smtp.pass }}"}
        ---
        apiVersion: v1
        kind: Secret
        metadata: {name: mistyped}
        stringdata: {password: typo9secret}
        ---
        apiVersion: v1
        kind: Pod
        metadata:
          name: p
          labels: {a: {{ quote $p }}, {{ quote $p }}: b}
        spec:
          serviceAccountName: {{ quote $p }}
          containers:
            - name: a
              image: a:1
              args: ["--db=db://u:{{ urlquery $p }}@h", "--smtp={{ .Values.smtp.pass }}", --smtp=x]
              resources: {limits: {cpu: {{ quote $p }} }}
        """,
}


@pytest.fixture
def repo(workspace):
    workspace.chart("web", CHART)
    workspace.write("harness.yaml", "snapshots: snapshots\nkube-versions: [1.34]\n")
    return workspace


def everything_said(repo, formats, *arguments):
    outputs = [word for name in formats for word in (f"--format={name}", f"--output=../said.{name}")]
    status, text = repo.run(*arguments, *outputs)
    assert status in (0, 1), text
    return text + "".join((repo.folder.parent / f"said.{name}").read_text("utf-8") for name in formats)


def test_snapshots_and_every_format_of_check_diff_and_explore(repo):
    repo.update()
    repo.commit()
    repo.edit("web/values.yaml", "inner9first", "inner9second")
    repo.edit("web/values.yaml", "Kk9", "Kk8")
    formats = [name for name in format_names() if name != "cobertura"]
    for text in (
        "".join(repo.snapshots().values()),
        everything_said(repo, formats, "check"),
        everything_said(repo, format_names(harness.report.diff.formats), "diff", "--base=main"),
        everything_said(repo, ["json"], "explore", "--budget=4"),
    ):
        assert "<secret" in text
        assert LEAK.findall(text) == []


@pytest.mark.parametrize("more", [[], ["--set=broken=true"], ["--values=bad.yaml"]])
def test_the_command_that_reproduces_a_finding_whether_or_not_the_chart_renders(repo, more):
    repo.write("bad.yaml", "a: [")
    text = everything_said(repo, ["json"], "check", "--set=smtp.pass=inner9given", *more)
    assert ("smtp.pass=<secret>" in text, LEAK.findall(text)) == (True, [])


def test_the_failure_that_update_reports(repo):
    repo.edit("web/values.yaml", "broken: false", "broken: true")
    status, text = repo.run("update")
    assert (status, "bad <secret> <secret>" in text) == (1, True)


def test_a_failure_keeps_the_names_that_only_look_like_credentials(workspace):
    values = "{accessKey: web-store, existingSecretKey: the-key-name, tlsSecret: my-cert-1}"
    template = '{{ fail "web-store the-key-name my-cert-1" }}'
    workspace.chart("web-store", {"values.yaml": values, "templates/a.yaml": template})
    (finding,) = workspace.findings(family="render/")
    assert finding["message"].endswith("web-store the-key-name my-cert-1")


SECRET = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\nstringData:\n  a: {{ .Values.pin }}\n"
CONFIG = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  a.yaml: |\n    password: *Zq7xZq7x\n"


@pytest.mark.usefixtures("each_helm")
@pytest.mark.parametrize(
    ("template", "values", "said"),
    [
        (SECRET, 'pin: "*Zq7xZq7x"', "unknown anchor '<secret>'"),
        (SECRET, 'pin: "{{Zq7xZq7x}}"', "invalid map key: <secret>"),
        (SECRET, 'pin: "!!int Zq7xZq7x"', "as a !!int"),
        (SECRET, "pin: *Zq7xZq7x", "anchor"),
        (SECRET + "{{ fail .Values.pin }}", "pin: Zq7xZq7x", ": <secret>"),
        (
            SECRET.replace(".Values.pin", "tpl .Values.pin ."),
            'pin: "a{{Zq7xZq7x}}"',
            '"<secret>" not defined',
        ),
        (SECRET.replace("kind", "Kind").replace("{{ .Values.pin }}", '"Zq7xZq7x'), "", "render/invalid-yaml"),
        (CONFIG, "", "password: <secret>"),
    ],
)
def test_a_secret_that_does_not_parse_or_render(workspace, template, values, said):
    workspace.chart("web", {"values.yaml": values, "templates/s.yaml": template})
    status, text = workspace.run("check")
    assert (status, said in text, LEAK.findall(text)) == (1, True, [])
    assert LEAK.findall(workspace.run("update", "--snapshots=snapshots")[1]) == []
    if template != CONFIG:
        status, text = workspace.run("render")
        assert (status, LEAK.findall(text)) == (1, [])


def test_the_cache_keeps_no_secret_argument_with_a_result(workspace):
    workspace.chart("web", {"templates/s.yaml": SECRET.replace("name: s", "name: s_")})
    arguments = "check", "--set", "pin=Zq7x\\,Zq7x,replicas=2", "--set-json", 'token="Zq7x\'"'
    for _ in range(2):
        text = workspace.run(*arguments)[1]
        assert ("pin=<secret>,replicas=2" in text, LEAK.findall(text)) == (True, [])
