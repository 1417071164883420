"""Implements the template functions that charts commonly use. The result of any other is a hole."""

from collections.abc import Callable

from harness.gocompat.regex import RegexTooLarge
from harness.template.sourcemap.budget import Budget
from harness.template.sourcemap.functions import containers, scalars, serialization, strings
from harness.template.sourcemap.traced_values import (
    ANY_TEXT,
    ONE_LINE,
    PieceIndex,
    TooLarge,
    Undecidable,
    Value,
    joined,
    plain,
    sole_origin,
    spend_on_walk,
    wrap,
)

_SELECTING: dict[str, Callable[..., Value]] = containers.SELECTING
_COPYING: dict[str, Callable[..., Value]] = containers.COPYING
_ON_VALUES = strings.ON_VALUES | containers.ON_VALUES | serialization.ON_VALUES
_ON_DATA = scalars.ON_DATA | strings.ON_DATA
_WRITE_ONE_LINE = ("b64enc", "b32enc", "rand", "uuid", "date", "now", "htpasswd", "toJson", "toRawJson")
_STEPS_PER_FIELD = 8  # to write or parse YAML or JSON
_CUT = ("trim", "trunc", "substr")
_FAILURES = (Undecidable, RegexTooLarge, TypeError, ValueError, LookupError, AttributeError, ArithmeticError)


def call_function(name: str, arguments: list[Value], budget: Budget) -> Value:
    """Call a template function. If it fails or is not known, return a hole."""
    if name.startswith("must"):
        name = name[4:5].lower() + name[5:]
    try:
        return _call(name, arguments, budget)
    except _FAILURES as error:
        budget.limit_reached |= isinstance(error, TooLarge)
        return Value(ONE_LINE if name.startswith(_WRITE_ONE_LINE) else ANY_TEXT, sole_origin(arguments))


def _call(name: str, arguments: list[Value], budget: Budget) -> Value:
    if name in _SELECTING:
        budget.spend(0, sum(len(value.data) for value in arguments if isinstance(value.data, str)) // 8)
        return _SELECTING[name](*arguments)
    if name in _COPYING:
        budget.spend(sum(len(value.data) for value in arguments if isinstance(value.data, dict | list)) // 8)
        return _COPYING[name](*arguments)
    if name in ("merge", "mergeOverwrite"):
        return containers.merge(name == "mergeOverwrite", budget, *arguments)
    function = _ON_VALUES.get(name) or _ON_DATA[name]
    for argument in arguments:
        spend_on_walk(argument, budget, _STEPS_PER_FIELD if name in serialization.ON_VALUES else 1)
        if name.startswith("from"):
            budget.spend(_STEPS_PER_FIELD * sum(map(argument.data.count, "\n,")))
    if name in _ON_VALUES:
        result = function(*arguments)
    else:
        result = wrap(function(*map(plain, arguments)), sole_origin(arguments))
    spend_on_walk(result, budget)
    if name in _ON_DATA and name.startswith(_CUT) and (pieces := arguments[-1].pieces):
        start = arguments[-1].data.find(result.data)
        return joined(PieceIndex(pieces).between(start, start + len(result.data)))
    return result


def call_method(method: Callable[..., Value], arguments: list[Value], budget: Budget) -> Value:
    """Call a method of one of Helm's objects. If it fails, return a hole."""
    try:
        for argument in arguments:
            spend_on_walk(argument, budget)
        result = method(*map(plain, arguments))
        spend_on_walk(result, budget)
    except _FAILURES:
        return Value(ANY_TEXT)
    return result
