"""Evaluates the analysis's conditions on concrete values."""

from collections.abc import Callable, Mapping
from typing import Any

from harness.template.analysis.conditions import EACH, Condition, Fact, Junction, Not, ValuePath

SAMPLE_OF_KIND: Mapping[str, Any] = {
    "map": {"key": "value"},
    "map[string]interface {}": {"key": "value"},
    "slice": ["item"],
    "[]interface {}": ["item"],
    "string": "text",
    "bool": True,
    "float64": 1,
    "invalid": None,
}
"""This maps each kind or type that `kindIs` and `typeIs` can name to a value of it."""


def value_at(values: Any, path: ValuePath) -> Any:
    """Return the value at a path, or None. EACH leads to the first item of a list or map."""
    for step in path:
        if step == EACH and isinstance(values, list | dict):
            values = next(iter(values.values() if isinstance(values, dict) else values), None)
        elif isinstance(values, dict):
            values = values.get(step)
        else:
            return None
    return values


def is_true_of(fact: Fact, value: Any) -> bool | None:
    """Return whether a fact is true of the value at its path, or None if it is not about a value."""
    operand = fact.operand
    match fact.operator:
        case "true":
            return bool(value)
        case "present":
            return value is not None
        case "equals":
            return bool(value == operand or str(value).lower() == str(operand).lower())
        case "above":
            return isinstance(value, int | float) and value > operand
        case "longer":
            return isinstance(value, str | list | dict) and len(value) > operand
        case "holds":
            return operand in value if isinstance(value, list) else str(operand) in str(value or "")
        case "kind":
            return operand in SAMPLE_OF_KIND and type(value) is type(SAMPLE_OF_KIND[operand])
    return None


def evaluate(condition: Condition, answer: Callable[[Fact], bool | None]) -> bool | None:
    """Return whether a condition holds, or None if that depends on a fact whose answer is None."""
    if isinstance(condition, Fact):
        return answer(condition)
    if isinstance(condition, Not):
        inner = evaluate(condition.part, answer)
        return None if inner is None else not inner
    if isinstance(condition, Junction):
        result: bool | None = condition.every
        for part in condition.parts:
            if (inner := evaluate(part, answer)) is None:
                result = None
            elif inner is not condition.every:
                return inner
        return result
    return condition
