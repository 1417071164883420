"""Implements the template functions for comparisons, arithmetic and versions."""

import math
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from functools import reduce
from typing import Any

from harness.gocompat.semver import satisfies, sort_key


def integer(data: Any) -> int:
    """Convert to a 64-bit integer as Sprig does. Anything that is no number gives 0."""
    if isinstance(data, str):
        return int(data.partition(".")[0]) if re.fullmatch(r"[-+]?(0|[1-9]\d{0,17})(\.0*)?", data) else 0
    return (int(data) + 2**63) % 2**64 - 2**63 if isinstance(data, int | float) else 0


def _real(data: Any) -> float:
    return float(data or 0)


def _in_decimal(operation: Callable[[Decimal, Decimal], Decimal]) -> Callable[..., float]:
    """Return a function that computes with decimals as Sprig does, so that 0.1 and 0.2 make 0.3."""
    return lambda *numbers: float(reduce(operation, (Decimal(repr(_real(number))) for number in numbers)))


def _version(text: str) -> dict[str, Any]:
    sort_key(text)
    core, _, prerelease = text.lstrip("vV").partition("+")[0].partition("-")
    major, minor, patch = (*map(int, core.split(".")), 0, 0)[:3]
    return {"Major": major, "Minor": minor, "Patch": patch, "Prerelease": prerelease, "Original": text}


ON_DATA: dict[str, Callable[..., Any]] = {
    "eq": lambda first, *others: first in others,
    "ne": operator.ne,
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
    "deepEqual": operator.eq,
    "has": lambda item, items: item in (items or ()),
    "int": integer,
    "int64": integer,
    "atoi": integer,
    "float64": _real,
    "add": lambda *terms: sum(map(integer, terms)),
    "add1": lambda term: integer(term) + 1,
    "sub": lambda first, second: integer(first) - integer(second),
    "mul": lambda *factors: integer(math.prod(map(integer, factors))),
    "div": lambda first, second: int(integer(first) / integer(second)),
    "mod": lambda first, second: int(math.fmod(integer(first), integer(second))),
    "max": lambda *numbers: max(map(integer, numbers)),
    "min": lambda *numbers: min(map(integer, numbers)),
    "addf": _in_decimal(operator.add),
    "subf": _in_decimal(operator.sub),
    "mulf": _in_decimal(operator.mul),
    "divf": _in_decimal(lambda first, second: round(first / second, 16)),
    "floor": lambda number: float(math.floor(_real(number))),
    "ceil": lambda number: float(math.ceil(_real(number))),
    "semver": _version,
    "semverCompare": lambda constraint, version: satisfies(version, constraint),
}
