"""Tests one selected value against an assertion's arguments, with Go's idea of equality and of types."""

import base64
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from harness.gocompat.regex import BadRegex, RegexTooLarge, affordable_regex
from harness.gocompat.yaml_v3 import Timestamp, resolve
from harness.gocompat.yaml_v3_writer import scalar_text
from harness.model import Json

NOTHING: Any = object()
_GO_TYPES = {str: "string", bool: "bool", int: "int", float: "float64", Timestamp: "time.Time"}


class CannotCompare(Exception):
    """The assertion can't be applied, so it fails whether or not it is negated."""


class Comparison(NamedTuple):
    holds: bool
    claim: str
    """These words follow "to" in a message about the assertion: `equal`, `be of type int`."""
    actual: Any
    expected: Any = NOTHING
    """This value completes the claim."""
    is_diffable: bool = False


def is_equal(one: Any, other: Any) -> bool:
    """Compare deeply. Unlike in Python, 1, 1.0 and true all differ."""
    if type(one) is not type(other):
        return False
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(is_equal(value, other[key]) for key, value in one.items())
    if isinstance(one, list):
        return len(one) == len(other) and all(map(is_equal, one, other))
    return bool(one == other)


def as_selected(value: Any) -> Any:
    """Return a value as helm-unittest's paths give it. They write it and read it again, so 2.0 becomes 2."""
    if isinstance(value, dict):
        return {key: as_selected(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(as_selected, value))
    return resolve(scalar_text(value)) if isinstance(value, float) else value


def tidied(text: str) -> str:
    """Return the text without blank lines at its start, and without spaces at the ends of its lines."""
    return re.sub(r"(?<! ) +\r?\n", "\n", text).lstrip("\n")


def search(pattern: str, text: str) -> bool:
    """Tell whether a Go regular expression matches anywhere in the text."""
    if not pattern:
        raise CannotCompare("it needs a `pattern`")
    try:
        return bool(affordable_regex(pattern, len(text)).search(text))
    except (BadRegex, RegexTooLarge) as error:
        raise CannotCompare(f"invalid regular expression: {error}") from None


def go_type(value: Any) -> str:
    if isinstance(value, dict):
        return (
            f"map[{'string' if all(isinstance(key, str) for key in value) else 'interface {}'}]interface {{}}"
        )
    return "[]interface {}" if isinstance(value, list) else _GO_TYPES.get(type(value), "")


def _require(value: Any, wanted: type, name: str) -> None:
    if not isinstance(value, wanted):
        raise CannotCompare(f"it needs {name}, and the value is {go_type(value) or 'null'}")


def _text(arguments: Json, value: str) -> str:
    if not arguments.get("decodeBase64"):
        return value
    try:
        return base64.b64decode(re.sub(r"[\r\n]", "", value), validate=True).decode(errors="replace")
    except ValueError:
        raise CannotCompare("the value is not base64") from None


def _is_subset(content: dict[Any, Any], value: dict[Any, Any]) -> bool:
    return all(is_equal(item, value.get(key)) for key, item in content.items())


def _equal(arguments: Json, value: Any) -> Comparison:
    value = tidied(_text(arguments, value)) if isinstance(value, str) else value
    return Comparison(is_equal(arguments["value"], value), "equal", value, arguments["value"], True)


def _match_regex(arguments: Json, value: Any) -> Comparison:
    _require(value, str, "a string")
    text = _text(arguments, value)
    return Comparison(search(arguments["pattern"], text), "match", text, arguments["pattern"])


def _contains(arguments: Json, value: Any) -> Comparison:
    _require(value, list, "a list")
    content, wanted = arguments["content"], arguments["count"]
    in_part = arguments["any"] and isinstance(content, dict)
    found = sum(
        _is_subset(content, item) if in_part and isinstance(item, dict) else is_equal(content, item)
        for item in value
    )
    times = "" if wanted is None else f" exactly {wanted} (it has {found}) of"
    return Comparison(found > 0 and wanted in (None, found), f"contain{times}", value, content)


def _subset(arguments: Json, value: Any) -> Comparison:
    _require(value, dict, "a map")
    content = arguments["content"]
    if not isinstance(content, dict):
        raise CannotCompare("its `content` must be a map")
    shown = {key: item for key, item in value.items() if key in content}
    return Comparison(_is_subset(content, value), "include", shown, content, True)


def _length(arguments: Json, value: Any) -> Comparison:
    length = len(value) if isinstance(value, list) else 0
    return Comparison(length == arguments["count"], f"be a list of {arguments['count']}", value)


def _ordered(sign: str) -> Callable[[Json, Any], Comparison]:
    def compare(arguments: Json, value: Any) -> Comparison:
        bound = arguments["value"]
        if type(bound) is not type(value) or type(bound) not in (str, int, float):
            raise CannotCompare(f"{go_type(value) or 'null'} and {go_type(bound) or 'null'} have no order")
        return Comparison(
            value >= bound if sign == "least" else value <= bound, f"be at {sign}", value, bound
        )

    return compare


COMPARISONS: dict[str, Callable[[Json, Any], Comparison]] = {
    "contains": _contains,
    "equal": _equal,
    "exists": lambda _, value: Comparison(True, "exist", value),
    "greaterOrEqual": _ordered("least"),
    "isNullOrEmpty": lambda _, value: Comparison(not value, "be null or empty", value),
    "isSubset": _subset,
    "isType": lambda given, value: Comparison(
        go_type(value) == given["type"], "have the type", go_type(value), given["type"]
    ),
    "lengthEqual": _length,
    "lessOrEqual": _ordered("most"),
    "matchRegex": _match_regex,
}
"""The assertions that test each value at a `path` by itself."""
