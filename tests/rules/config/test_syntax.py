import base64
import json

import pytest

from tests.support import findings


def found(key, text, kind="ConfigMap", more=""):
    value = base64.b64encode(text.encode()).decode() if kind == "Secret" else text
    body = {"apiVersion": "v1", "kind": kind, "metadata": {"name": "c"}, "data": {key: value}}
    return findings(json.dumps(body) + more, "config/")


def verdicts(*arguments, **options):
    return [(finding.rule, finding.severity) for finding in found(*arguments, **options)]


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("a.yaml", "backend: tempo:\n"),
        ("a.yml", "icon: :rocket:\n"),
        ("a.yaml", "a:\n    b: 1\n  c: 2\n"),
        ("a.yaml", "a: 1\n---\nb: *\n"),
        ("a.json", '{"a": [1, 2,], "url": "https://example.com"}'),
        ("a.json", '{"a": }'),
        ("a.toml", "[server]\nhost = localhost\n"),
    ],
)
def test_a_file_that_does_not_parse_is_an_error(key, text):
    assert verdicts(key, text) == [("config/syntax", "error")]


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("a.yaml", 'backend: "tempo:"\n'),
        ("a.yaml", ""),
        ("a.yaml", "%YAML 1.1\n---\na: 1\n"),
        ("a.yaml", "limit: .inf\n? [a, b]\n: c\n"),
        ("a.yaml", "password: !secret db\n"),
        ("a.yaml", "{{ range .Items }}\n- {{ . }}: a: b\n{{ end }}\n"),
        ("a.yaml", "title: {{ .Name }} is down\n"),
        ("a.yaml", "hosts: [${A}, ${B:-b}]\n"),
        ("a.yaml", "a: 1\n${EXTRA}\nb: 2\n"),
        ("a.yaml", "{% if a %}\na: <%= b %>\n"),
        ("a.yaml", "version: @project.version@\n"),
        ("a.json", '{"port": ${PORT}, "mtu": __MTU__, "n": $COUNT}'),
        ("a.json", '{\n  // a comment\n  "a": 1,\n}'),
        ("a.json", '{"a": 1}\n{"a": 2}\n'),
        ("a.json", '\ufeff{"a": 1}'),
        ("a.json", " "),
        ("a.toml", 'port = $PORT\nhost = "a"\n'),
        ("nginx.conf", "server {\n  listen: 80: a;\n}\n"),
        ("notes.txt", "Usage:\n  run: it: now\n"),
        ("headers", "Accept: */*\nVia: a: b\n"),
    ],
)
def test_valid_templated_and_other_text_is_left_alone(key, text):
    assert verdicts(key, text) == []


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("config", "metrics:\n    port: 80\n  path: /metrics\n"),
        ("settings", '{\n  "a": 1,\n}\n'),
        ("a.yaml", "user: ${USER}\nb:\n    c: 1\n  d: 2\n"),
        ("key.json", "a: 1"),
        ("key.json", "<nil>"),
    ],
)
def test_a_doubtful_format_gives_a_warning(key, text):
    assert verdicts(key, text) == [("config/syntax", "warning")]


@pytest.mark.parametrize("key", ["key.json", "app.toml"])
@pytest.mark.parametrize("text", ["changeme", "<your key here>", "REPLACE ME\n"])
def test_a_stand_in_for_the_users_file_is_left_alone(key, text):
    assert verdicts(key, text) == []


def test_the_path_that_a_file_is_mounted_at_names_its_format():
    pod = """
---
apiVersion: v1
kind: Pod
spec:
  volumes: [{name: v, configMap: {name: c}}]
  containers: [{volumeMounts: [{name: v, mountPath: /etc/app.toml, subPath: settings}]}]
"""
    assert verdicts("settings", "a = b\n") == []
    assert verdicts("settings", "a = b\n", more=pod) == [("config/syntax", "error")]
    assert verdicts("app.ini", "a = b\n", more=pod.replace("settings", "app.ini")) == []


def test_a_finding_shows_the_line():
    [finding] = findings(
        "apiVersion: v1\nkind: ConfigMap\ndata:\n  a.yaml: |\n    port: 80\n    backend: tempo:\n", "config/"
    )
    assert finding.message.startswith("a.yaml is not valid YAML at its line 2: ")
    assert "`backend: tempo:`" in finding.message
    assert (finding.path, finding.output_line) == (("data", "a.yaml"), 6)


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("a.yaml", "a: *hunter2\n"),
        ("a.toml", "[hunter2]\n[hunter2]\n"),
        ("a.yaml", "hunter2: 1\nhunter2: 2\n"),
    ],
)
def test_nothing_of_a_secret_is_quoted(key, text):
    [finding] = found(key, text, "Secret")
    assert key in finding.message
    assert "hunter2" not in finding.message + finding.hint
    assert finding.output_line is None


def test_a_duplicate_key_names_both_lines():
    [finding] = found("a.yaml", "---\nserver:\n  port: 1\n  port: 2\n")
    assert (finding.rule, finding.message) == (
        "config/duplicate-key",
        "a.yaml sets server.port twice, at its lines 3 and 4",
    )
    assert found("a.yaml", "a: 1\n---\na: 2\n") == []
    assert found("a.yaml", "# {{ if .A }}\na: 1\n# {{ else }}\na: 2\n") == []
