"""Finds what Go's strict JSON decoder refuses when it reads a value into a built-in type."""

import re
from collections.abc import Callable
from enum import Enum, auto
from typing import Any, NamedTuple

from harness.gocompat.quantity import parse_quantity
from harness.gocompat.times import parse_time
from harness.kube.schemas import Type, type_for
from harness.model import FieldPath, Key


class DecodeProblem(Enum):
    UNKNOWN_FIELD = auto()
    WRONG_TYPE = auto()
    BAD_VALUE = auto()
    """The value has the right JSON type, but is out of range or not in the format."""


class Undecodable(NamedTuple):
    fault: DecodeProblem
    path: FieldPath
    value: Any
    expected: Type
    """For an unknown field, this is the type that lacks it."""


_BASE64 = re.compile(r"[A-Za-z0-9+/]*={0,2}")


def is_base64(text: str) -> bool:
    joined = text.replace("\n", "").replace("\r", "")
    return len(joined) % 4 == 0 and _BASE64.fullmatch(joined) is not None


def _is_bytes(value: str | list[Any]) -> bool:
    if isinstance(value, str):
        return is_base64(value)
    return all(item is None or (type(item) is int and 0 <= item < 256) for item in value)


def _fits(bits: int) -> Callable[[Any], bool]:
    limit = 1 << (bits - 1)
    return lambda value: isinstance(value, str) or -limit <= value < limit


# For each scalar shape, the JSON types that it takes and what it then asks of the value.
_SCALARS: dict[str, tuple[tuple[type, ...], Callable[[Any], bool] | None]] = {
    "string": ((str,), None),
    "boolean": ((bool,), None),
    "number": ((int, float), None),
    "int32": ((int,), _fits(32)),
    "int64": ((int,), _fits(64)),
    "int-or-string": ((int, str), _fits(32)),
    "quantity": ((str, int, float), lambda value: parse_quantity(value) is not None),
    "bytes": ((str, list), _is_bytes),
    "time": ((str,), lambda text: parse_time(text) is not None),
    "microtime": ((str,), lambda text: parse_time(text, fraction_digits=6) is not None),
}


def undecodable(value: Any, expected: Type, at: FieldPath = ()) -> list[Undecodable]:
    """Return every part of `value` that the decoder refuses. A null fits every type."""
    found: list[Undecodable] = []
    _decode(value, expected, at, found)
    return found


def _decode(value: Any, expected: Type, path: FieldPath, found: list[Undecodable]) -> None:
    if value is None:
        return
    shape = expected.shape
    if shape == "object" and type(value) is dict:
        fields = expected.fields
        for name, item in value.items():
            field = fields.get(name)
            if field is None:
                found.append(Undecodable(DecodeProblem.UNKNOWN_FIELD, (*path, name), item, expected))
            elif type(item) is not str or field.shape != "string":
                _decode(item, field, (*path, name), found)
    elif expected.item and type(value) is (list if shape == "list" else dict):
        of_strings = expected.item.shape == "string"
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            if not (of_strings and type(item) is str):
                _decode(item, expected.item, (*path, step if shape == "list" else Key(step)), found)
    elif shape == "any":
        if expected.id:
            _decode_union(value, expected, path, found)
    else:
        json_types, is_valid = _SCALARS.get(shape, ((), None))
        if type(value) not in json_types:
            found.append(Undecodable(DecodeProblem.WRONG_TYPE, path, value, expected))
        elif is_valid and not is_valid(value):
            found.append(Undecodable(DecodeProblem.BAD_VALUE, path, value, expected))


def _decode_union(value: Any, union: Type, path: FieldPath, found: list[Undecodable]) -> None:
    """Decode a CRD's `items`, `additionalProperties` or the like, whose own decoder is not strict."""
    schema, _, alternative = union.id.partition("Or")
    if type(value) is dict or (alternative == "Bool" and type(value) is not bool):
        expression = schema
    elif type(value) is list:
        expression = "[]string" if alternative == "StringArray" else f"[]{schema}"
    else:
        return
    inner = undecodable(value, type_for(union.minor, expression), path)
    found.extend(part for part in inner if part.fault is not DecodeProblem.UNKNOWN_FIELD)
