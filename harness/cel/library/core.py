"""Implements CEL's operators, conversions and optional values."""

import math
import operator
import re
from collections.abc import Callable
from itertools import permutations
from typing import Any

from harness.cel.library.overloads import Implementation, OverloadTable, required
from harness.cel.values import (
    NONE,
    NUMBERS,
    EvaluationError,
    Opaque,
    UInt,
    Unsupported,
    equal,
    some,
    type_name,
)
from harness.gocompat.scalars import BOOLEANS

ORDERED = (*NUMBERS, "bool", "string", "bytes", "duration", "timestamp")
_ORDERINGS = {"_<_": operator.lt, "_<=_": operator.le, "_>_": operator.gt, "_>=_": operator.ge}
_INTEGER = re.compile(r"[-+]?[0-9]{1,400}")
_DOUBLE = re.compile(r"[-+]?(?:(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?|inf|infinity|nan)", re.I)


def int64(number: float) -> int:
    if not -(2**63) <= number < 2**63:
        raise EvaluationError("integer overflow")
    return int(number)


def _uint64(number: float) -> UInt:
    if not 0 <= number < 2**64:
        raise EvaluationError("unsigned integer overflow")
    return UInt(number)


def divide(left: int, right: int) -> int:
    """Divide two integers, rounding toward zero as Go does."""
    if right == 0:
        raise EvaluationError("division by zero")
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def _divide_doubles(left: float, right: float) -> float:
    return left / right if right else left * math.copysign(math.inf, right)


def _integers(kind: str, fit: Callable[[float], int]) -> dict[str, Implementation]:
    def from_text(text: str) -> int:
        return fit(int(required(_INTEGER.fullmatch(text), f"the string is not of type {kind}")[0]))

    return {
        f"_+_({kind}, {kind}) {kind}": lambda left, right: fit(left + right),
        f"_-_({kind}, {kind}) {kind}": lambda left, right: fit(left - right),
        f"_*_({kind}, {kind}) {kind}": lambda left, right: fit(left * right),
        f"_/_({kind}, {kind}) {kind}": lambda left, right: fit(divide(left, right)),
        f"_%_({kind}, {kind}) {kind}": lambda left, right: fit(left - right * divide(left, right)),
        f"{kind}(string) {kind}": from_text,
        **{f"{kind}({number}) {kind}": fit for number in NUMBERS},
    }


def _double(text: str) -> float:
    if "x" in text.lower():
        raise Unsupported("it reads a hexadecimal number")
    return float(required(_DOUBLE.fullmatch(text), "the string is not of type double")[0])


def _double_text(number: float) -> str:
    if not (number == 0 or 1e-4 <= abs(number) < 1e6):
        raise Unsupported("it prints a very large or very small number")
    return repr(number).removesuffix(".0")


def _decode(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeError:
        raise EvaluationError("the bytes are not UTF-8") from None


def _type(value: Any) -> Opaque:
    return Opaque("type", type_name(value))


def _unless_zero(value: Any) -> Opaque:
    if isinstance(value, Opaque):
        raise Unsupported(f"it asks whether a {value.type} is zero")
    return some(value) if value else NONE


def _same(value: Any) -> Any:
    return value


def _value(optional: Opaque) -> Any:
    return required(optional.value or None, "there is no value")[0]


def _present(optionals: list[Opaque]) -> list[Any]:
    return [value for optional in optionals for value in optional.value]


OVERLOADS: OverloadTable = {
    0: {
        # The evaluator does these itself, since it may skip an operand.
        "_&&_(bool, bool) bool": None,
        "_||_(bool, bool) bool": None,
        "_?_:_(bool, A, A) A": None,
        "@not_strictly_false(bool) bool": None,
        "!_(bool) bool": operator.not_,
        "_==_(A, A) bool": equal,
        "_!=_(A, A) bool": lambda left, right: not equal(left, right),
        **{f"{name}({kind}, {kind}) bool": run for name, run in _ORDERINGS.items() for kind in ORDERED},
        **_integers("int", int64),
        **_integers("uint", _uint64),
        "-_(int) int": lambda number: int64(-number),
        "-_(double) double": operator.neg,
        "_+_(double, double) double": operator.add,
        "_-_(double, double) double": operator.sub,
        "_*_(double, double) double": operator.mul,
        "_/_(double, double) double": _divide_doubles,
        **{f"double({number}) double": float for number in NUMBERS},
        "double(string) double": _double,
        "bool(bool) bool": _same,
        "bool(string) bool": lambda text: required(BOOLEANS.get(text), "the string is not a boolean"),
        "bytes(bytes) bytes": _same,
        "bytes(string) bytes": str.encode,
        "string(string) string": _same,
        "string(int) string": str,
        "string(uint) string": str,
        "string(bool) string": lambda value: str(value).lower(),
        "string(double) string": _double_text,
        "string(bytes) string": _decode,
        "dyn(A) dyn": _same,
        "type(A) type": _type,
    },
    29: {
        **{
            f"{name}({left}, {right}) bool": run
            for name, run in _ORDERINGS.items()
            for left, right in permutations(NUMBERS, 2)
        },
        "optional.of(A) optional<A>": some,
        "optional.ofNonZeroValue(A) optional<A>": _unless_zero,
        "optional.none() optional<A>": lambda: NONE,
        ".hasValue(optional<A>) bool": lambda optional: bool(optional.value),
        ".value(optional<A>) A": _value,
        ".or(optional<A>, optional<A>) optional<A>": None,
        ".orValue(optional<A>, A) A": None,
    },
    33: {
        ".first(list<A>) optional<A>": lambda items: some(items[0]) if items else NONE,
        ".last(list<A>) optional<A>": lambda items: some(items[-1]) if items else NONE,
        "optional.unwrap(list<optional<A>>) list<A>": _present,
        ".unwrapOpt(list<optional<A>>) list<A>": _present,
    },
}
