import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.template.analysis.conditions import describe, dotted
from harness.template.analysis.fields import fields_of
from harness.template.analysis.records import UseKind
from harness.template.analysis.usage import analyse
from tests.template.sources import source


def printed(template, **parts):
    uses = analyse(source(template, **parts)).uses
    return {dotted(use.path) for use in uses if use.kind is UseKind.PRINTED}


def guards(template, **parts):
    """Of the use of `.Values.x`."""
    use = next(use for use in analyse(source(template, **parts)).uses if use.path[-1:] == ("x",))
    return describe(use.site.guard)


@pytest.mark.parametrize(
    ("template", "paths"),
    [
        ("{{ with .Values.a }}{{ .b }}{{ $.Values.c }}{{ else }}{{ .Values.d }}{{ end }}", {"a.b", "c", "d"}),
        (
            "{{ range $i, $host := .Values.hosts }}{{ $host.name }}{{ .port }}{{ end }}",
            {"hosts[].name", "hosts[].port"},
        ),
        ("{{ $v := .Values.a }}{{ if .Values.on }}{{ $v = .Values.b }}{{ end }}{{ $v.c }}", {"a.c", "b.c"}),
        ("{{ $v := .Values.a }}{{ if 1 }}{{ $v := .Values.b }}{{ end }}{{ $v.c }}", {"a.c"}),
        ('{{ index .Values "a-b" "c" }}{{ get .Values.d "e" }}', {"a-b.c", "d.e"}),
        ('{{ dig "a" "b" .Values.c .Values.AsMap }}', {"a.b", "c"}),
        ("{{ (index .Values.a .Release.Name).b }}", {"a[].b"}),
        ('{{ range list "a" "b" }}{{ (index $.Values .).c }}{{ end }}', {"a.c", "b.c"}),
        ("{{ (merge (dict) .Values.a .Values.b).c }}", {"a.c", "b.c"}),
        ("{{ (.Values.a | default .Values.b).c }}", {"a.c", "b.c"}),
        (
            '{{ define "n" }}{{ .i.b }}{{ .t.Values.c }}{{ end }}'
            '{{ include "n" (dict "i" .Values.a "t" $) }}',
            {"a.b", "c"},
        ),
        (
            '{{ define "n" }}{{ .b }}{{ end }}{{ template "n" .Values.a }}{{ template "n" .Values.c }}',
            {"a.b", "c.b"},
        ),
    ],
)
def test_paths_are_followed(template, paths):
    assert printed(template) == paths


def test_tpl_reads_the_default_text_and_the_charts_files():
    template = '{{ tpl .Values.text . }}{{ tpl (.Files.Get "a.conf") . }}'
    assert printed(template, values='text: "{{ .Values.a }}"', files={"a.conf": "{{ .Values.b }}"}) == {
        "a",
        "b",
    }


def test_a_subchart_reads_below_its_alias_when_its_condition_holds():
    dependency = {"name": "db", "version": "1.0.0", "alias": "store", "condition": "store.on"}
    parts = {"subcharts": [source("{{ .Values.x }}", name="db")], "metadata": {"dependencies": [dependency]}}
    assert printed("", **parts) == {"store.x"}
    assert guards("", **parts) == ["store.on"]


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("{{ if and .Values.a (not .Values.b) }}", ["a", "not b"]),
        ("{{ if or .Values.a .Values.b }}", ["(a or b)"]),
        ('{{ if .Values.a }}{{ else if eq (lower .Values.mode) "ha" }}', ["not a", 'mode = "ha"']),
        ("{{ if gt (int .Values.replicas) 1 }}", ["replicas > 1"]),
        ('{{ if hasKey .Values.a "b" }}', ["a.b is set"]),
        ('{{ if .Capabilities.APIVersions.Has "a.io/v1" }}', ["the cluster serves a.io/v1"]),
        ('{{ if semverCompare "<1.25-0" .Capabilities.KubeVersion.Version }}', ["Kubernetes <1.25-0"]),
        (
            '{{ define "on" }}{{ if .Values.a }}true{{ end }}{{ end }}{{ if eq (include "on" .) "true" }}',
            ["a"],
        ),
        ('{{ if lookup "v1" "Secret" "" "" }}', []),
    ],
)
def test_guards(opening, expected):
    assert guards(opening + "{{ $.Values.x }}{{ end }}") == expected


def test_a_named_template_has_its_callers_guard():
    assert guards(
        '{{ define "n" }}{{ .Values.x }}{{ end }}{{ if .Values.a }}{{ include "n" . }}{{ end }}'
    ) == ["a"]


def test_guards_are_found_by_a_branchs_position():
    usage = analyse(source("{{ if .Values.a }}{{ end }}"))
    assert usage.guards_in_words("web/templates/main.yaml", 0) == ["a"]
    assert usage.guards_in_words("web/templates/main.yaml", 0, taken=False) == ["not a"]


def test_required_and_fail_are_demands():
    usage = analyse(source('{{ required "m" .Values.a }}{{ if .Values.b }}{{ fail "m" }}{{ end }}'))
    assert [(describe(d.site.guard), describe(d.needs)) for d in usage.demands] == [([], ["a"]), (["b"], [])]


def test_where_a_value_lands():
    template = """
        spec:
          replicas: {{ .Values.count }}
          containers:
          - name: web
            {{- with .Values.limits }}
            resources:
              {{- toYaml . | nindent 6 }}
            {{- end }}
          tolerations:
          {{- toYaml .Values.taints | nindent 2 }}
        """
    uses = [use for use in analyse(source(template)).uses if use.kind is not UseKind.TESTED]
    assert {use.path[0]: fields_of(use.site) for use in uses} == {
        "count": ("spec", "replicas"),
        "limits": ("spec", "containers", "resources"),
        "taints": ("spec", "tolerations"),
    }


WORDS = ".Values.a . $ $v ( ) | 1 nil dict list set merge index dig include tpl default eq printf len has and"


@given(st.lists(st.lists(st.sampled_from([*WORDS.split(), '"n"']), max_size=7).map(" ".join), max_size=5))
def test_any_pipeline_can_be_read(pipelines):
    body = "".join(
        f"{{{{ $v := {code} }}}}{{{{ with {code} }}}}{{{{ . }}}}{{{{ end }}}}" for code in pipelines
    )
    assert not analyse(source(f'{{{{ define "n" }}}}{body}{{{{ end }}}}{body}')).gave_up


def test_templates_that_call_each_other_with_parts_of_their_argument_come_to_an_end():
    helpers = """
    {{ define "table" }}{{ include "rows" (dict "table" .table "name" .name) }}{{ end }}
    {{ define "rows" }}{{ range .table }}{{ include "table" (dict "table" . "name" .a) }}
    {{ include "table" (dict "table" .b "name" .c) }}{{ end }}{{ end }}"""
    usage = analyse(source(helpers))
    assert usage.gave_up is None and len(usage.frames) < 200
