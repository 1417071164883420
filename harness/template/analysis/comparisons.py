"""Turns calls of comparison functions such as `eq` and `hasKey` into conditions."""

import re
from collections.abc import Callable
from typing import Any

from harness.template.analysis.conditions import UNKNOWN, Condition, Fact, Operator, any_of, negate
from harness.template.analysis.symbols import (
    Collection,
    Context,
    Derived,
    KnownValue,
    Predicate,
    Symbol,
    Symbolic,
    ValueRef,
    ask,
)

Question = Callable[[Symbol, Symbol], Condition]


def compare(function: str, first: Symbolic, others: list[Symbolic]) -> Condition:
    question = COMPARISONS[function]
    return any_of(_ask_pairs(question, first, other) for other in others)


def _ask_pairs(question: Question, first: Symbolic, second: Symbolic) -> Condition:
    return ask(first, lambda left: ask(second, lambda right: question(left, right)))


def _equal(left: Symbol, right: Symbol) -> Condition:
    if isinstance(left, KnownValue):
        left, right = right, left
    if not isinstance(right, KnownValue):
        return UNKNOWN
    if isinstance(left, KnownValue):
        return str(left.value).lower() == str(right.value).lower()
    if isinstance(left, Predicate) and str(right.value).lower() in ("true", "false"):
        return left.condition if str(right.value).lower() == "true" else negate(left.condition)
    if isinstance(left, Derived) and left.length:
        return negate(Fact("true", left.path)) if right.value == 0 else UNKNOWN
    if isinstance(left, ValueRef | Derived):
        if right.value in ("", None):
            return negate(Fact("true", left.path))
        meant: Any = {"true": True, "false": False} if isinstance(left, Derived) else {}
        return Fact("equals", left.path, meant.get(right.value, right.value))
    return UNKNOWN


def _greater(left: Symbol, right: Symbol) -> Condition:
    if (limit := _number(right)) is not None:
        return _above(left, limit)
    if (limit := _number(left)) is not None:
        return negate(_above(right, limit - 1))
    return UNKNOWN


def _number(symbol: Symbol) -> int | None:
    digits = re.fullmatch(r"(-?\d{1,9})(\.0)?", str(symbol.value)) if isinstance(symbol, KnownValue) else None
    return int(digits[1]) if digits else None


def _above(symbol: Symbol, limit: int) -> Condition:
    if isinstance(symbol, ValueRef | Derived):
        return Fact(
            "longer" if isinstance(symbol, Derived) and symbol.length else "above", symbol.path, limit
        )
    if isinstance(symbol, Context) and symbol.names[-2:] == ("KubeVersion", "Minor"):
        return Fact("version", (), f">=1.{limit + 1}-0")
    number = _number(symbol)
    return UNKNOWN if number is None else number > limit


def _about(operator: Operator) -> Question:
    """Return the comparison for a function that takes a constant and then the value, such as `contains`."""

    def question(operand: Symbol, subject: Symbol) -> Condition:
        if isinstance(operand, KnownValue) and isinstance(subject, ValueRef | Derived):
            return Fact(operator, subject.path, operand.value)
        return UNKNOWN

    return question


def _has(needle: Symbol, items: Symbol) -> Condition:
    if isinstance(needle, KnownValue) and isinstance(items, Context) and "APIVersions" in items.names:
        return Fact("api", (), str(needle.value))
    if isinstance(items, Collection):
        return any_of(ask(entry, lambda item: _equal(needle, item)) for entry in items.entries.values())
    return _about("holds")(needle, items)


def _has_key(subject: Symbol, key: Symbol) -> Condition:
    if isinstance(subject, ValueRef) and isinstance(key, KnownValue):
        return Fact("present", (*subject.path, str(key.value)))
    return UNKNOWN


def _version(constraint: Symbol, version: Symbol) -> Condition:
    if isinstance(constraint, KnownValue) and isinstance(version, Context) and "KubeVersion" in version.names:
        return Fact("version", (), str(constraint.value))
    return UNKNOWN


COMPARISONS: dict[str, Question] = {
    "eq": _equal,
    "ne": lambda left, right: negate(_equal(left, right)),
    "gt": _greater,
    "lt": lambda left, right: _greater(right, left),
    "le": lambda left, right: negate(_greater(left, right)),
    "ge": lambda left, right: negate(_greater(right, left)),
    "has": _has,
    "mustHas": _has,
    "hasKey": _has_key,
    "semverCompare": _version,
    **dict.fromkeys(("contains", "hasPrefix", "hasSuffix"), _about("holds")),
    **dict.fromkeys(("kindIs", "typeIs"), _about("kind")),
}
