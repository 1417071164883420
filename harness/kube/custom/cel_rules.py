"""Compiles and evaluates `x-kubernetes-validations`."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from harness.cel.checking import Checker
from harness.cel.cost import least_estimate
from harness.cel.evaluation import Evaluator, ValueScope
from harness.cel.parser import parse
from harness.cel.syntax import Expr
from harness.cel.types import CelType
from harness.cel.values import NONE, CompileError, EvaluationError, Unsupported, some
from harness.kube.custom.cel_view import cel_type, cel_value
from harness.kube.custom.schema import Schema, SchemaValue
from harness.model import FieldPath, Json
from harness.model.cluster import NEWEST_MINOR
from harness.model.paths import dig_text

_LONGEST_RULE_SHOWN = 300
_FIELD_STEP = re.compile(r"\.([^.\[\]]+)|\['((?:[^'\\]|\\.)*)'\]")


class CompiledRule(NamedTuple):
    node: Expr
    type: CelType
    is_transition: bool
    """A transition rule refers to `oldSelf`."""
    least_cost: int


class RuleFailure(NamedTuple):
    """A failure is a rule that does not hold or, unless `is_checked`, that we can't evaluate."""

    place: SchemaValue
    path: FieldPath
    rule: str
    message: str
    is_transition: bool = False
    is_checked: bool = True


@lru_cache(maxsize=512)
def compile_expression(text: str, schema: Schema, minor: int, old_is_optional: bool) -> CompiledRule:
    """Parse, type-check and price a rule for its schema, or raise CompileError or Unsupported."""
    if (own := cel_type(schema)) is None:
        raise CompileError("its schema has no type")
    old = CelType("optional", (own,)) if old_is_optional else own
    node, checker = parse(text), Checker(minor, escapes_keywords=True)
    result = checker.check(node, {"self": own, "oldSelf": old})
    return CompiledRule(node, result, "oldSelf" in checker.names, least_estimate(node, checker.types, minor))


def field_steps(field_path: str) -> FieldPath | None:
    """Return the steps of a rule's `fieldPath`, such as `.spec['a.b']`, or None if it is malformed."""
    if _FIELD_STEP.sub("", field_path):
        return None
    return tuple(
        plain or re.sub(r"\\(.)", r"\1", quoted) for plain, quoted in _FIELD_STEP.findall(field_path)
    )


def failed_rules(places: list[SchemaValue]) -> Iterator[RuleFailure]:
    evaluator = Evaluator()
    for place in places:
        scope = None
        for rule in place.schema.rules:
            try:
                scope = scope or _scope(place)
                if failure := _judge(evaluator, rule, place, scope):
                    yield failure
            except (CompileError, Unsupported) as error:
                yield RuleFailure(place, place.path, _one_line(rule), str(error), is_checked=False)


def _scope(place: SchemaValue) -> ValueScope:
    return {"self": cel_value(place.value, place.schema), "oldSelf": cel_value(place.old, place.schema)}


def _one_line(rule: Json) -> str:
    text = " ".join(rule["rule"].split())
    return text if len(text) <= _LONGEST_RULE_SHOWN else f"{text[:_LONGEST_RULE_SHOWN]}..."


def _judge(evaluator: Evaluator, rule: Json, place: SchemaValue, scope: ValueScope) -> RuleFailure | None:
    old_is_optional = rule.get("optionalOldSelf") is True
    # A stored CRD may use every function, even one that a new CRD can't use yet.
    compiled = compile_expression(rule["rule"], place.schema, NEWEST_MINOR, old_is_optional)
    if old_is_optional:
        scope = {**scope, "oldSelf": NONE if place.old is None else some(scope["oldSelf"])}
    elif compiled.is_transition and place.old is None:
        return None
    text, path = _one_line(rule), place.path
    try:
        if evaluator.evaluate(compiled.node, scope) is True:
            return None
        # `messageExpression` is passed over: it puts the object's values into the message.
        message = dig_text(rule, "message").strip() or f"fails the rule `{text}`"
        path = (*path, *(field_steps(dig_text(rule, "fieldPath")) or ()))
    except EvaluationError as error:
        message = f"the rule `{text}` ends in an error: {error}"
    return RuleFailure(place, path, text, message, compiled.is_transition and place.old is not None)
