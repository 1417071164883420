"""The analysis takes polynomial time, and loses no read when it has to approximate."""

import pytest

from harness.template.analysis.conditions import describe
from harness.template.analysis.usage import analyse
from tests.support import findings
from tests.template.sources import source


def unused(chart):
    return [found.message for found in findings("", "lint/unused-value", source=chart)]


def values(count):
    return "".join(f"on{n}: true\nv{n}: {{a: 1}}\n" for n in range(count)) + "spare: 1\n"


@pytest.mark.parametrize(
    ("start", "step"),
    [
        ("list", "$x = append $x .Values.vN"),
        ("list", "$x = prepend $x (dict `a` .Values.vN `b` $x)"),
        ("list", "$x = concat $x $x (list .Values.vN)"),
        ("list", "$x = list $x $x .Values.vN"),
        ("list", "$x = ternary (append $x .Values.vN) $x .Values.onN"),
        ("list", "range $x }}{{ $x = append $x . }}{{ end }}{{ $x = append $x .Values.vN"),
        ("dict", "$x = merge $x $x .Values.vN"),
        ("dict", "$x = mergeOverwrite (dict) $x (deepCopy $x) .Values.vN"),
        ("dict", "$x = merge (dict `kN` .Values.vN) $x $x"),
        ("dict", "$x = merge .Values.vN $x $x"),
        ("dict", "$x = dict `a` $x `b` $x `c` .Values.vN"),
        ("dict", "$_ := set $x `a` $x }}{{ $_ := set $x `kN` .Values.vN"),
        ("dict", "$x = default $x (coalesce .Values.vN $x $x)"),
        ("dict", "$x = or $x (and $x $x) .Values.vN"),
        ("`text`", "$x = printf `%s%s%s` $x $x (toYaml .Values.vN)"),
    ],
)
def test_a_variable_that_is_rebuilt_under_many_conditions(start, step):
    steps = (f"{{{{ if .Values.onN }}}}{{{{ {step} }}}}{{{{ end }}}}".replace("N", str(n)) for n in range(60))
    template = f"{{{{ $x := {start} }}}}{''.join(steps)}{{{{ if $x }}}}{{{{ toYaml $x }}}}{{{{ end }}}}"
    assert unused(source(template, values(60))) == ["nothing reads spare"]


@pytest.mark.parametrize(
    "body",
    [
        "{{ $x := `ab` }}" + "{{ $x = printf `%s%s` $x $x }}" * 60 + "{{ $x }}",
        "{{ $x := .Values.on0 }}"
        + "{{ $x = not (and $x (not $x) .Values.v0) }}" * 1200
        + "{{ if $x }}{{ end }}",
        "{{ $k := ternary `a` `b` .Values.on0 }}{{ index .Values.v0" + " $k" * 40 + " }}",
        "{{ $x := ternary 1 2 .Values.on0 }}{{ coalesce" + " $x" * 500 + " }}",
    ],
    ids=["text", "condition", "index", "coalesce"],
)
def test_a_value_that_doubles(body):
    chart = source(body + "{{ .Values.on0 }}{{ .Values.v0 }}", values(1))
    assert unused(chart) == ["nothing reads spare"]
    for site, _ in analyse(chart).branches:
        assert len(describe(site.guard)) < 10


@pytest.mark.parametrize(
    "call",
    [
        'include "NEXT" (dict "root" .root "outer" .outer)',
        'template "NEXT" (dict "root" .root "outer" (list .outer))',
        'template "NEXT" .',
        'include "t0" (dict "root" .root) }}{{ include "NEXT" (merge (dict) .)',
    ],
)
def test_named_templates_that_each_call_the_next_several_times(call):
    define = (
        '{{ define "tN" }}{{ .root.Values.vN }}'
        + f"{{{{ if .root.Values.onN }}}}{{{{ {call} }}}}{{{{ end }}}}" * 3
    )
    defines = (define.replace("NEXT", f"t{n + 1}").replace("N", str(n)) + "{{ end }}" for n in range(16))
    template = "".join(defines) + '{{ define "t16" }}{{ end }}{{ include "t0" (dict "root" $) }}'
    assert unused(source(template, values(16))) == ["nothing reads spare"]


def test_a_long_chain_of_named_templates():
    defines = (f'{{{{ define "t{n + 1}" }}}}{{{{ include "t{n}" . }}}}{{{{ end }}}}' for n in range(1200))
    usage = analyse(source('{{ define "t0" }}{{ .Values.a }}{{ end }}' + "".join(defines)))
    assert {(use.path, use.site.guard) for use in usage.uses} == {(("a",), False)}


def test_conditional_items_keep_their_conditions():
    steps = (
        f"{{{{ if .Values.on{n} }}}}{{{{ $x = append $x .Values.v{n} }}}}{{{{ end }}}}" for n in range(20)
    )
    usage = analyse(source("{{ $x := list }}" + "".join(steps) + "{{ range $x }}{{ .a }}{{ end }}"))
    (use,) = (use for use in usage.uses if use.path == ("v7", "a"))
    assert describe(use.site.guard) == ["on7"]


def test_a_chart_that_runs_out_of_steps_is_named(monkeypatch):
    template = "{{ .Values.on0 }}{{ .Values.v0 }}" * 50
    assert findings("", "lint/unchecked-values", source=source(template, values(1))) == []
    monkeypatch.setattr("harness.template.analysis.usage.MAX_STEPS", 100)
    chart = source(template, values(1))
    (found,) = findings("", "lint/unchecked-values", source=chart)
    assert found.message == (
        "the values of chart web were not checked for unused or unknown keys: "
        "its templates take more than 100 steps to analyse"
    )
    assert unused(chart) == []
