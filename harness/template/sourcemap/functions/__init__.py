"""The template functions that charts commonly use. The result of any other one is a hole."""

from collections.abc import Callable
from typing import Any

from harness.gocompat.regex import RegexTooLarge
from harness.template.sourcemap.functions import containers, documents, scalars, strings
from harness.template.sourcemap.values import (
    ANY_TEXT,
    MAX_TEXT,
    ONE_LINE,
    Unknown,
    Value,
    between,
    joined,
    plain,
    sole_origin,
    wrap,
)

_ON_VALUES: dict[str, Callable[..., Value]] = strings.ON_VALUES | containers.ON_VALUES | documents.ON_VALUES
_ON_DATA: dict[str, Callable[..., Any]] = scalars.ON_DATA | strings.ON_DATA | documents.ON_DATA
_WRITE_ONE_LINE = ("b64enc", "b32enc", "rand", "uuid", "date", "now", "htpasswd", "toJson", "toRawJson")
_CUT = ("trim", "trunc", "substr")
_FAILURES = (Unknown, RegexTooLarge, TypeError, ValueError, LookupError, AttributeError, ArithmeticError)


def apply(name: str, arguments: list[Value]) -> Value:
    if name.startswith("must"):
        name = name[4:5].lower() + name[5:]
    try:
        if name in _ON_VALUES:
            return _ON_VALUES[name](*arguments)
        result = _ON_DATA[name](*map(plain, arguments))
    except _FAILURES:
        return Value(ONE_LINE if name.startswith(_WRITE_ONE_LINE) else ANY_TEXT, sole_origin(arguments))
    if isinstance(result, str) and len(result) > MAX_TEXT:
        return Value(ANY_TEXT)
    if name.startswith(_CUT) and (pieces := arguments[-1].pieces):
        start = arguments[-1].data.find(result)
        return joined(list(between(pieces, start, start + len(result))))
    return wrap(result, sole_origin(arguments))


def call_method(method: Callable[..., Value], arguments: list[Value]) -> Value:
    try:
        return method(*map(plain, arguments))
    except _FAILURES:
        return Value(ANY_TEXT)
