import pytest

from harness.model import Cluster, Finding, KubeVersion, Release, Severity
from harness.template.sourcemap.excerpts import Excerpts
from tests.support import manifests
from tests.template.sources import source

SECRET = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n"


def last_line(file, template=SECRET, values="", rendered=""):
    chart = source(template)
    release = Release(
        tuple(manifests(rendered)), Cluster(KubeVersion(34)), source=chart, values_texts={"mine.yaml": values}
    )
    line = (values or template).count("\n") + 1
    return Excerpts(release).line_of(Finding("a/b", Severity.ERROR, "wrong", file=file, line=line), file)


@pytest.mark.parametrize(
    "text",
    [
        "port: 8080",
        "image:\n  pullPolicy: Sometimes",
        "image:\n  pulPolcy: Always",
        "replicaCont: three",
        "prot: '80'",
        "auth:\n  enabled: true",
        "auth:\n  password: x\nservice:\n  type: NodePort",
        "keycloak:\n  memory: 512Mi",
        "password:",
    ],
)
def test_a_value_that_is_no_secret_is_shown(text):
    assert last_line("mine.yaml", values=text) == text.split("\n")[-1]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("password: 1234", "password: …"),
        ("pasword: 1234", "pasword: …"),
        ("adminPIN: 1234", "adminPIN: …"),
        ("connection: hunter2", "connection: …"),
        ("secrets:\n\n  db:\n    name: hunter2", "    name: …"),
        ("env:\n- name: DB_PASSWORD\n  value: 1234", "  value: …"),
        ("registry: https://me:hunter2@host", "registry: …"),
        ("name: Zm9vYmFyZm9vYmFyZm9vYmFy", "name: …"),
        ("image: {tag: a, login: hunter2}", "image: …"),
        ("port: 80 # login hunter2", "port: 80"),
        ("enabled:  # hunter2", "enabled:"),
        ("list:\n- hunter2", None),
    ],
)
def test_a_value_that_may_be_a_secret_is_hidden(text, shown):
    assert last_line("mine.yaml", values=text) == shown


def test_a_harmless_looking_value_is_hidden_when_a_secret_holds_it():
    assert last_line("mine.yaml", values="name: bob", rendered=SECRET + "  user: bob") == "name: …"


def test_any_harmless_key_is_shown_when_the_chart_writes_no_secret():
    assert last_line("mine.yaml", "kind: Pod", "greeting: hello") == "greeting: hello"
    assert last_line("mine.yaml", "kind: Pod", "pasword: hello") == "pasword: …"


@pytest.mark.parametrize(
    ("text", "is_shown"),
    [
        ('  a: {{ required "set a" .Values.a | b64enc }}', True),
        ('  a: {{ include "name" . }}:{{ .Values.b }}', True),
        ("---\nkind: Service\nspec:\n  port: 80", True),
        ('  a: {{ .Values.a | default "hunter2" }}', False),
        ("  a: hunter2{{ .Values.a }}", False),
        ("  a: # hunter2", False),
        ("---\n  a: hunter2", False),
    ],
)
def test_a_line_of_a_secrets_template_is_shown_unless_it_has_literal_data(text, is_shown):
    expected = text.split("\n")[-1] if is_shown else None
    assert last_line("web/templates/main.yaml", SECRET + text) == expected
