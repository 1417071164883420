import json

import pytest

from harness.template.analysis.required import values_to_give
from tests.support import json_report, write_chart
from tests.template.sources import source


@pytest.mark.parametrize(
    ("template", "values", "expected"),
    [
        ("{{ required `m` .Values.a }}{{ .Values.b.c | required `m` }}", "a: ''", [["a"], ["b.c"]]),
        ("{{ required `m` .Values.a }}", "a: 1", []),
        ("{{ if .Values.tls }}{{ required `m` .Values.a }}{{ end }}", "tls: false", []),
        ("{{ if .Values.tls }}{{ required `m` .Values.a }}{{ end }}", "tls: true", [["a"]]),
        ("{{ required `m` (.Values.a | default .Values.b) }}", "", [["a", "b"]]),
        ("{{ if and .Values.tls (not .Values.a) }}{{ fail `m` }}{{ end }}", "tls: true", [["a"]]),
        ("{{ if not (or .Values.a .Values.b) }}{{ fail `m` }}{{ end }}", "", [["a", "b"]]),
        ("{{ if not (and .Values.a .Values.b) }}{{ fail `m` }}{{ end }}", "", [["a"], ["b"]]),
        ("{{ if eq .Values.a `changeme` }}{{ fail `m` }}{{ end }}", "a: changeme", [["a"]]),
        ("{{ if not .Values.accept }}{{ fail `m` }}{{ end }}", "accept: false", [["accept"]]),
        ("{{ if lookup `v1` `Secret` `` `` }}{{ required `m` .Values.a }}{{ end }}", "", []),
        ("{{ define `spare` }}{{ required `m` .Values.a }}{{ end }}", "", []),
        (
            "{{ define `n` }}{{ fail `m` }}{{ end }}{{ if not .Values.a }}{{ include `n` . }}{{ end }}",
            "",
            [["a"]],
        ),
        (
            "{{ define `n` }}{{ required `m` .host }}{{ end }}{{ include `n` .Values.db }}",
            "db: {}",
            [["db.host"]],
        ),
        (
            "{{ $all := list }}{{ if not .Values.a }}{{ $all = append $all `a` }}{{ end }}"
            "{{ if not .Values.b }}{{ $all = append $all `b` }}{{ end }}"
            "{{ if $all }}{{ fail (join `,` $all) }}{{ end }}",
            "",
            [["a"], ["b"]],
        ),
    ],
)
def test_what_templates_demand(template, values, expected):
    assert values_to_give(source(template, values), {}) == expected


def test_what_a_schema_demands():
    schema = {
        "required": ["name", "db", "port"],
        "anyOf": [{"required": ["either"]}, {"required": ["or"]}],
        "properties": {
            "db": {"$ref": "#/$defs/db"},
            "token": {"minLength": 1},
            "mode": {"enum": ["a", "b"]},
            "note": {"type": "string"},
            "optional": {"required": ["key"]},
        },
        "$defs": {"db": {"required": ["host"]}},
    }
    chart = source(
        "", "{port: 0, token: '', mode: '', note: ''}", files={"values.schema.json": json.dumps(schema)}
    )
    assert sorted(values_to_give(chart, {})) == [["db.host"], ["mode"], ["name"], ["token"]]
    assert values_to_give(chart, {"db": {"host": "h"}, "mode": "a", "name": "n", "token": "t"}) == []


def test_a_schema_that_requires_itself_ends():
    schema = {"required": ["a", "b"], "properties": {"a": {"$ref": "#"}, "b": {"$ref": "#"}}}
    assert values_to_give(source(files={"values.schema.json": json.dumps(schema)}), {}) == []


def test_only_an_enabled_subchart_demands_values():
    dependency = {"name": "db", "version": "1.0.0", "alias": "store", "condition": "store.enabled"}
    subchart = source("{{ required `m` .Values.password }}", name="db")
    chart = source(subcharts=[subchart], metadata={"dependencies": [dependency]})
    assert values_to_give(chart, {}) == [["store.password"]]
    assert values_to_give(chart, {"store": {"enabled": False}}) == []


def test_check_names_every_value_that_the_defaults_lack(tmp_path, helm4):
    template = (
        "a: {{ required `no host` .Values.db.host }} {{ required `no key` (.Values.a | default .Values.b) }}"
    )
    write_chart(tmp_path / "web", {"templates/a.yaml": template, "values.yaml": "db: {host: ''}"})
    (found,) = json_report("check", "web", cwd=tmp_path, env={"HELM": str(helm4)})["findings"]
    assert found["hint"].startswith("give a value for db.host, a or b: with --set")
