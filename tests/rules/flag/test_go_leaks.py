import base64

import pytest

from harness.model import ChartSource
from tests.rules.objects import make, only, verdicts, workload
from tests.support import findings


def config(text, kind="ConfigMap", field="data"):
    return {**make(kind, "c"), field: {"setting": text}}


@pytest.mark.parametrize(
    ("severity", "text"),
    [
        ("error", "%!s(<nil>):5432"),
        ("error", "a: 1\nport: %!s(float64=5432)"),
        ("error", "<no value>"),
        ("error", "http://<nil>:80"),
        ("error", "map[a:b]"),
        ("warning", "a: 1\nlabels: map[a:b]"),
        ("warning", "--hosts=[a b]"),
        ("warning", "1e+06"),
        ("warning", "--limit=1.048576e+06"),
        ("warning", '{"panels": "' + "x" * 500 + '", "text": "<no value>"}'),
    ],
)
def test_leaks(severity, text):
    assert only(f"{severity} flag/go-leak", config(text)).startswith("ConfigMap/c data.setting: ")


@pytest.mark.parametrize(
    "text",
    [
        '{{ if eq .Value "<no value>" }}',
        '{{ replace "<no value>" "" .x }}',
        "map[string]int",
        "x = colormap[a:b]",
        "rate(x) > 1e+06 * y",
        "100%!",
        "{{ $labels.job }}",
    ],
)
def test_text_that_is_meant(text):
    assert verdicts(config(text)) == []


def test_a_quantity_may_have_an_exponent():
    assert verdicts(workload("resources: {limits: {memory: '1e+09'}}")) == []


def test_a_secret_is_decoded_but_not_shown():
    encoded = base64.b64encode(b"hunter2@%!s(<nil>)").decode()
    assert "hunter2" not in only("error flag/go-leak", config(encoded, "Secret"))


def test_an_unrendered_action():
    assert "`.Release.`" in only(
        "warning flag/unrendered-template", config("{{ .Release.Name }}.example.com")
    )
    assert verdicts(config("{{ .Release.Name }}", "Database", "spec")) == []


@pytest.mark.parametrize(
    ("template", "notes", "expected"),
    [
        ('{{ printf "%s" .Values.user }}', "%!s(<nil>)", ["warning"]),
        ("Hosts: {{ .Values.hosts }}", "Hosts: map[a:1]", ["warning"]),
        ("If you see %!s(<nil>), set a user.", "If you see %!s(<nil>), set a user.", []),
    ],
)
def test_a_leak_in_the_notes_is_a_warning_unless_the_template_spells_it(template, notes, expected):
    source = ChartSource("web", "web", {}, {}, {"templates/NOTES.txt": template.encode()})
    found = findings("", "flag/go-leak", source=source, notes_text=notes)
    assert [each.severity for each in found] == expected
