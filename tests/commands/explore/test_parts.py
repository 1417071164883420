"""The parts of the search that need no Helm."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.commands.explore.builder import ProbeBuilder
from harness.commands.explore.causes import shrink
from harness.commands.explore.goals import demands
from harness.commands.explore.options import OptionIndex
from harness.commands.explore.settings import LONGEST_RELEASE_NAME, Trust, overrides_of
from harness.commands.explore.solver import ConditionSolver
from harness.model import Cluster, KubeVersion
from harness.model.paths import leaves
from harness.template.analysis.usage import analyse
from tests.template.sources import source


def solver_of(template, values="", sample_files=()):
    usage = analyse(source(template, values))
    return usage, ConditionSolver(
        OptionIndex(usage, usage.defaults, list(sample_files)), Cluster(KubeVersion(34)), [24, 34]
    )


def samples(template, values, key, sample_files=()):
    return [
        setting.value
        for setting in solver_of(template, values, sample_files)[1].samples.of(tuple(key.split(".")))
    ]


def reaching_x(template, values=""):
    """The values with which `.x` is printed, or None."""
    usage, solver = solver_of(template, values)
    builder = ProbeBuilder(solver, demands(usage, solver.options))
    met = builder.add(next(use for use in usage.uses if use.path[-1] == "x").site.guard)
    return overrides_of(builder.probe, usage.defaults) if met else None


def test_the_longest_release_name():
    assert len(LONGEST_RELEASE_NAME) == 53


@given(
    st.integers(1, 40).flatmap(lambda n: st.tuples(st.just(n), st.sets(st.integers(0, n - 1), min_size=1)))
)
def test_shrinking_finds_exactly_what_is_needed(problem):
    count, needed = problem
    assert shrink(range(count), needed.issubset) == needed


def test_likely_suspects_cost_few_renders():
    tried = []
    shrink(range(100), lambda subset: tried.append(subset) or 0 in subset)
    assert tried == [{0}]


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("and .Values.a (not .Values.b)", {"a": True, "b": False}),
        ("or .Values.a .Values.b", {}),
        ('eq .Values.mode "ha"', {"mode": "ha"}),
        ("gt (int .Values.count) 1", {"count": 2}),
        ("and .Values.a (not .Values.a)", None),
        ('semverCompare "<1.25" .Capabilities.KubeVersion.Version', None),
    ],
)
def test_conditions_are_met(condition, expected):
    values = "{a: false, b: true, mode: solo, count: 1}"
    assert reaching_x(f"{{{{ if {condition} }}}}{{{{ .Values.x }}}}{{{{ end }}}}", values) == expected


def test_a_fail_is_steered_round():
    template = "{{ if .Values.a }}{{ .Values.x }}{{ if .Values.b }}{{ fail `not both` }}{{ end }}{{ end }}"
    assert reaching_x(template, "{a: false, b: true}") == {"a": True, "b": False}


def test_a_list_gets_two_entries_with_the_fields_that_are_read():
    template = "{{ range .Values.targets }}u: {{ .url }} {{ .name }}{{ if .on }}{{ .x }}{{ end }}{{ end }}"
    first, second = reaching_x(template, "targets: []")["targets"]
    assert first["url"].startswith("https://")
    assert (first["on"], "on" in second) == (True, False)
    assert first["name"] != second["name"]


def test_a_value_is_filled_by_the_field_where_it_lands():
    (first, *_) = samples("tolerations:\n  {{- toYaml .Values.odd | nindent 2 }}", "odd: {}", "odd")
    assert [set(item) >= {"key", "operator"} for item in first] == [True, True]


def test_two_options_never_share_a_label():
    template = "labels:\n{{ toYaml .Values.a | indent 2 }}\n{{ toYaml .Values.b | indent 2 }}"
    assert not samples(template, "", "a")[0].keys() & samples(template, "", "b")[0].keys()


@pytest.mark.parametrize(
    "values",
    [
        "thing: {}\n  # colour: red\n",
        "thing: {}\n# For example:\n# colour: red\n",
        "# Ref: https://example.com\n# thing:\n#   colour: red\nother: 1\n",
        "thing:\n#  colour: red\n",
        "thing: {}\n#  colour: red\n    ## What it looks like\n",
    ],
)
def test_commented_examples(values):
    assert samples("{{ toYaml .Values.thing }}{{ .Values.other }}", values, "thing")[0] == {"colour": "red"}


@pytest.mark.parametrize(
    "comment",
    [
        "other: 2",
        "colour: <your colour>",
        "Ref: https://example.com",
        "@schema\n# type: object\n# @schema",
        "a:\n# - b:",
    ],
)
def test_comments_that_are_no_example_of_the_key_above(comment):
    _, solver = solver_of("{{ toYaml .Values.thing }}{{ .Values.other }}", f"thing: {{}}\n# {comment}\n")
    assert [setting.trust for setting in solver.samples.of(("thing",))] == [Trust.GUESSED]


def test_ci_files_give_examples():
    assert samples("a: {{ .Values.db.mode }}", "db: {mode: a}", "db.mode", [{"db": {"mode": "b"}}]) == ["b"]


def test_deeply_nested_lists_do_not_double_at_every_level():
    template = "{{ range .Values.a }}" + "{{ range . }}" * 12 + "u: {{ . }}" + "{{ end }}" * 13
    (sample,) = samples(template, "a: []", "a")
    assert len(list(leaves(sample))) == 8
