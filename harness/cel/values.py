"""Defines the CEL values that JSON lacks, and the errors that an expression can end in."""

from dataclasses import dataclass, field
from typing import Any


class CompileError(Exception):
    """The server would not compile the expression."""


class EvaluationError(Exception):
    """The server's evaluation would end in an error too. The text holds no value from the object."""


class Unsupported(Exception):
    """We can't tell what the server would make of the expression."""


class UInt(int):
    pass


class Unordered(list[Any]):
    """A Kubernetes list of type `set` or `map` equals any list of the same items, in any order."""


@dataclass(frozen=True, order=True)
class Opaque:
    """An opaque value, such as a duration or a quantity, can be read only through functions."""

    type: str
    value: Any
    """Opaque values are compared by this."""
    text: str = field(default="", compare=False)


NONE = Opaque("optional", ())
_TYPE_NAMES = {
    bool: "bool",
    int: "int",
    UInt: "uint",
    float: "double",
    str: "string",
    bytes: "bytes",
    list: "list",
    Unordered: "list",
    dict: "map",
    type(None): "null_type",
}
NUMBERS = ("int", "uint", "double")
TYPE_VALUES = {name: Opaque("type", name) for name in (*_TYPE_NAMES.values(), "type")}


def some(value: Any) -> Opaque:
    return Opaque("optional", (value,))


def type_name(value: Any) -> str:
    return _TYPE_NAMES.get(type(value)) or str(value.type)


def equal(left: Any, right: Any) -> bool:
    kind, other = type_name(left), type_name(right)
    if kind != other:
        return kind in NUMBERS and other in NUMBERS and bool(left == right)
    if kind == "map":
        return left.keys() == right.keys() and all(equal(item, right[key]) for key, item in left.items())
    if kind == "optional":
        return equal(list(left.value), list(right.value))
    if kind != "list":
        return bool(left == right)
    if type(left) is Unordered:
        return len(left) == len(right) and set(map(identity, left)) == set(map(identity, right))
    return len(left) == len(right) and all(map(equal, left, right))


def identity(value: Any) -> Any:
    """Return a hashable stand-in that is equal for equal values."""
    if isinstance(value, dict):
        return frozenset((key, identity(item)) for key, item in value.items())
    if isinstance(value, list):
        return ("list", (frozenset if type(value) is Unordered else tuple)(map(identity, value)))
    if isinstance(value, Opaque) and value.type == "optional":
        return ("optional", identity(list(value.value)))
    return (bool, value) if isinstance(value, bool) else value
