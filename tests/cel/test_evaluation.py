from pathlib import Path

import pytest

from harness.cel.checking import Checker
from harness.cel.evaluation import Evaluator
from harness.cel.library import FUNCTIONS
from harness.cel.parser import parse
from harness.cel.syntax import Call
from harness.cel.types import DYN
from harness.cel.values import EvaluationError, Unsupported
from harness.model import format_path
from harness.model.cluster import NEWEST_MINOR
from tests.custom_resources import crd, refusals, ruled, stream, widget
from tests.real_server import verdict
from tests.support import findings

SCHEMA = """
type: object
properties:
  i: {type: integer}
  f: {type: number}
  s: {type: string, maxLength: 20}
  absent: {type: integer}
  nil: {type: string, nullable: true, maxLength: 5}
  port: {x-kubernetes-int-or-string: true}
  a-b.c: {type: integer}
  namespace: {type: integer}
  span: {type: string, format: duration}
  at: {type: string, format: date-time}
  day: {type: string, format: date}
  raw: {type: string, format: byte, maxLength: 8}
  list: {type: array, maxItems: 5, items: {type: integer}}
  odd: {type: string, format: byte, maxLength: 8}
  words: {type: array, maxItems: 5, items: {type: string, maxLength: 5}}
  set: {type: array, maxItems: 5, items: {type: integer}, x-kubernetes-list-type: set}
  map: {type: object, maxProperties: 5, additionalProperties: {type: integer}}
"""
VALUE = """
{i: 7, f: 2, s: héllo World, nil: null, port: 80, a-b.c: 1, namespace: 2, span: 2d, raw: YWJj,
 day: 2024-03-01, at: "2024-03-01T01:30:00+02:00", list: [3, 1, 3], odd: +/+/, words: [b, a], set: [2, 1],
 map: {a: 1, b: 2}}
"""
# One expression a line. Each is compared with the server as it is, and negated, so errors are told apart.
EXPRESSIONS = Path(__file__).with_name("expressions.txt").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_agrees_with_the_server(expression):
    rules = [{"rule": expression, "message": "is-false"}, {"rule": f"!({expression})", "message": "is-true"}]
    text = stream(crd(ruled(SCHEMA, *rules)), widget(VALUE))
    answer = verdict(text)
    assert "x-kubernetes-validations" not in answer.message
    expected = (
        ["error"] * 2
        if "evaluating rule" in answer.message or "no such overload" in answer.message
        else ["is-true" if "is-true" in answer.message else "is-false"]
    )
    found = findings(text, ("schema/", "api/"))
    assert ["error" if "ends in an error" in each.message else each.message for each in found] == expected


# No server that we can run has these.
LATER_LISTS = """[3, 1, 3].distinct().sort() == [1, 3] && [[1], [2]].flatten().reverse().slice(0, 1) == [2]
    && lists.range(3).sortBy(x, -x) == [2, 1, 0] && [[[1]], [[2]]].flatten(2) == [1, 2]"""


def test_the_list_functions_of_later_versions():
    assert Evaluator().evaluate(parse(LATER_LISTS), {}) is True
    with pytest.raises(EvaluationError, match="out of bounds"):
        Evaluator().evaluate(parse("[1].slice(0, 2)"), {})


def test_every_function_is_in_an_expression_that_is_tested():
    checker = Checker(NEWEST_MINOR)
    for expression in (*EXPRESSIONS, LATER_LISTS):
        checker.check(parse(expression), {"self": DYN})
    assert set(FUNCTIONS) - {each.function for each in checker.types if isinstance(each, Call)} == set()


@pytest.mark.parametrize(
    "expression",
    [
        "double('0x1p2')",
        "string(1e21)",
        "optional.ofNonZeroValue(duration('0s'))",
        "'ab'.indexOf('b', 2)",
        "'%f'.format([1.0])",
        "timestamp(0).getHours('Nowhere/Land')",
        "dyn(1).orValue(2)",
        "dyn(1).a",
        "{[1]: 2}",
        "missing",
    ],
)
def test_what_we_cannot_be_sure_of_is_not_guessed(expression):
    with pytest.raises(Unsupported):
        Evaluator().evaluate(parse(expression), {})


def test_a_rule_names_its_field_and_runs_for_each_item():
    rule = {"rule": "self.a > 0", "message": "a must be positive", "fieldPath": ".a"}
    items = ruled("{type: object, properties: {a: {type: integer}}}", rule)
    text = stream(crd({"type": "array", "maxItems": 9, "items": items}), widget("[{a: 0}, {a: 1}, {a: -1}]"))
    found = findings(text, "schema/")
    assert [format_path(finding.path) for finding in found] == list(verdict(text).fields)
    assert {finding.message for finding in found} == {"a must be positive"}


def test_a_root_rule_sees_the_name():
    definition = crd(
        "{type: string}", root=ruled("{}", "self.metadata.name == self.spec && self.kind == 'Widget'")
    )
    assert refusals(stream(definition, widget("x"))) == ["schema/cel"]
    assert refusals(stream(definition, widget("w"))) == []


def test_rules_wait_for_the_types_to_be_right():
    assert refusals(stream(crd(ruled(SCHEMA, "self.i > 0")), widget("{i: a}"))) == ["schema/type"]


@pytest.mark.parametrize(("version", "expected"), [("1.24", []), ("1.29", ["schema/cel"])])
def test_old_servers_ignore_rules(version, expected):
    assert refusals(stream(crd(ruled("{type: integer}", "self > 1")), widget("1")), version) == expected


def test_a_rule_that_we_cannot_evaluate_is_reported_as_unchecked():
    text = stream(crd(ruled(SCHEMA, "string(self.at) == ''")), widget(VALUE))
    (finding,) = findings(text, "schema/")
    assert (finding.rule, finding.severity) == ("schema/unchecked", "warning")


@pytest.mark.parametrize(
    "expression",
    [
        "lists.range(900).all(a, lists.range(900).all(b, lists.range(900).all(c, true)))",
        "['a']" + ".map(x, x + x + x + x)" * 20,
        "[[1]]" + ".map(x, [x, x, x, x])" * 20 + " == []",
        "[[1]]" + ".map(x, x + x + x + x)" * 20,
        "['aaaaaaaa']" + ".map(x, x.replace('a', x))" * 9,
        "lists.range(9999999999)",
    ],
)
def test_work_and_memory_are_bounded(expression):
    with pytest.raises(Unsupported):
        Evaluator(steps=50_000).evaluate(parse(expression), {})


def test_a_type_that_doubles_with_each_step_is_given_up_on():
    rule = "[1]" + ".map(x, {x: x})" * 24 + " == []"
    (finding,) = findings(stream(crd(ruled("{type: integer}", rule)), widget("1")), ("schema/", "api/"))
    assert "nested too deeply" in finding.message


def test_a_match_that_costs_more_than_the_server_allows_is_refused():
    definition = crd(ruled("{type: string, maxLength: 60000}", f"self.matches('^[{'a' * 1000}]*$')"))
    assert refusals(stream(definition, widget("a" * 50_000))) == ["schema/cel"]
    assert refusals(stream(definition, widget("a" * 30_000))) == []


def test_a_match_that_would_take_long_is_not_tried():
    scope = {"self": "a" * 200_000}
    with pytest.raises(Unsupported, match="costs too much"):
        Evaluator().evaluate(parse("self.matches('(a?){1000}b')"), scope)
    with pytest.raises(EvaluationError, match="server's limit"):
        Evaluator().evaluate(parse("self.matches(self)"), scope)
