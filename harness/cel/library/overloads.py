"""Defines an overload of a CEL function, and the helpers that tables of overloads are written with."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar

from harness.cel.types import CelType
from harness.cel.values import EvaluationError, Unsupported

T = TypeVar("T")
Implementation = Callable[..., Any]
OverloadTable = Mapping[int, Mapping[str, Implementation | None]]
"""This maps a minor version to the overloads that it adds: `.trim(string) string`. A dot marks a method."""
MAX_VALUE_SIZE = 4 * 2**20


class Overload(NamedTuple):
    types: tuple[CelType, ...]
    """These are the types of the parameters, then that of the result."""
    run: Implementation | None
    """It is None for a function that we can type but not evaluate."""
    since: int
    """This is the first minor version that accepts it in a new CRD."""


def required(value: T | None, cause: str) -> T:
    if value is None:
        raise EvaluationError(cause)
    return value


def parsers(name: str, test: str, parse: Callable[[str], Any]) -> dict[str, Implementation | None]:
    """Return the rows for a type's constructor and its test, such as `url(text)` and `isURL(text)`."""
    return {
        f"{name}(string) {name}": lambda text: required(parse(text), f"the string is not a valid {name}"),
        f"{test}(string) bool": lambda text: parse(text) is not None,
    }


def reserve(size: int) -> None:
    """Refuse, before building it, a value that would exhaust memory."""
    if size > MAX_VALUE_SIZE:
        raise Unsupported("it builds a value that is too large")
