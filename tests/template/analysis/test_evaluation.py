"""The analysis predicts which branches the real Helm takes."""

import json
import subprocess

import pytest

from harness.template.analysis.evaluation import evaluate, is_true_of, value_at
from harness.template.analysis.usage import analyse
from tests.support import write_chart
from tests.template.sources import source

CONDITIONS = [
    'eq .Values.text "ha"',
    'ne "ha" .Values.text',
    'eq .Values.text "a" "ha"',
    'eq .Values.text ""',
    'eq (toString .Values.on) "true"',
    'eq (toString (not .Values.on)) "false"',
    "eq (len .Values.items) 0",
    "gt (len .Values.items) 1",
    "lt (int .Values.count) 2",
    "le (int .Values.count) 2",
    "ge (int .Values.count) 2",
    "gt 3 (int .Values.count)",
    'has .Values.text (list "a" "ha")',
    'has "x" .Values.items',
    'contains "h" .Values.text',
    'hasKey .Values.map "key"',
    'kindIs "string" .Values.either',
    'kindIs "map" .Values.either',
    "empty .Values.items",
    "coalesce .Values.text .Values.on",
    "ternary .Values.text .Values.items .Values.on",
    'dig "key" false .Values.map',
    'first (pluck "key" .Values.map)',
    'eq (printf "%s" .Values.text) "ha"',
    "and .Values.on (or .Values.text (not .Values.items))",
]
TEMPLATE = "a: b\n" + "".join(f"{{{{ if {test} }}}}# taken: {test}\n{{{{ end }}}}" for test in CONDITIONS)


@pytest.mark.parametrize(
    "values",
    [
        {"text": "", "on": False, "items": [], "count": 1, "map": {}, "either": "text"},
        {"text": "ha", "on": True, "items": ["x", "y"], "count": 2, "map": {"key": 1}, "either": {"a": 1}},
        {"text": "b", "on": True, "items": ["y"], "count": 3, "map": {"key": 0}, "either": 1},
    ],
)
def test_conditions_agree_with_helm(tmp_path, helm4, values):
    chart = write_chart(tmp_path / "web", {"templates/a.yaml": TEMPLATE, "values.yaml": json.dumps(values)})
    output = subprocess.run([helm4, "template", chart], capture_output=True, text=True, check=True).stdout
    predicted = {
        site.tag.code.strip(): evaluate(
            site.guard, lambda fact: is_true_of(fact, value_at(values, fact.path))
        )
        for site, taken in analyse(source(TEMPLATE)).branches
        if taken
    }
    assert predicted == {test: f"# taken: {test}" in output.split("\n") for test in CONDITIONS}
