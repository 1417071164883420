import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.chart.set_values import apply_json_argument, apply_set_argument, assign
from harness.model.paths import dig
from tests.support import cli, write_chart


def test_set_arguments_are_typed_as_helm_types_them(tmp_path):
    arguments = [r"a.b=1,a.c=true,d=007,e=1.5,f=x\,y,g={1,b}", r"h[1].i=j,k\.l=,m=-4,n=TRUE"]
    write_chart(tmp_path / "c", {"templates/a.yaml": "values: {{ toJson .Values }}"})
    printed = cli("render", "c", *(f"--set={argument}" for argument in arguments), cwd=tmp_path).stdout
    ours = {}
    for argument in arguments:
        apply_set_argument(ours, argument)
    assert ours == json.loads(printed.partition("values: ")[2])


@given(st.lists(st.text("ab.", min_size=1, max_size=3), min_size=1, max_size=4), st.integers())
def test_an_assigned_value_is_found_at_its_key(names, value):
    values = {"a": 1}
    assign(values, ".".join(name.replace(".", "\\.") for name in names), value)
    assert dig(values, *names) == value


@given(st.text("a.[]01=,{}\\", max_size=12))
def test_any_argument_is_applied_or_refused(argument):
    values = {}
    try:
        apply_set_argument(values, argument)
    except ValueError as error:
        assert " is " in str(error)
    else:
        assert values


def test_json_arguments():
    values = {}
    apply_json_argument(values, 'a.b={"c": "1"}')
    apply_json_argument(values, '{"a": {"d": null}}')
    assert values == {"a": {"b": {"c": "1"}, "d": None}}


@pytest.mark.parametrize("argument", ["a", "a..b=1", "a[99999999]=1"])
def test_bad_arguments(argument):
    with pytest.raises(ValueError, match=" is "):
        apply_set_argument({}, argument)
