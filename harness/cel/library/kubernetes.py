"""Implements Kubernetes' CEL functions of quantities, named formats and semantic versions."""

import re
from collections.abc import Callable
from functools import partial

from harness.cel.library.overloads import Implementation, OverloadTable, parsers, required
from harness.cel.values import NONE, EvaluationError, Opaque, some
from harness.gocompat import names
from harness.gocompat.formats import has_format
from harness.gocompat.quantity import is_held_as_integer, parse_quantity

_INTEGER = "integer"
_NUMBER = r"(?:0|[1-9][0-9]{0,18})"
_SEMVER = re.compile(rf"({_NUMBER})\.({_NUMBER})\.({_NUMBER})(?:-([-0-9A-Za-z.]+))?(?:\+([-0-9A-Za-z.]+))?")


def _quantity(text: str) -> Opaque | None:
    amount = parse_quantity(text) if text == text.strip() else None
    return (
        None if amount is None else Opaque("quantity", amount, _INTEGER if is_held_as_integer(text) else "")
    )


def _is_integer(quantity: Opaque) -> bool:
    return quantity.text == _INTEGER and abs(quantity.value) < 2**63


def _as_integer(quantity: Opaque) -> int:
    if not _is_integer(quantity):
        raise EvaluationError("the quantity is not an integer")
    return int(quantity.value)


def _adding(sign: int) -> Implementation:
    def add(left: Opaque, right: Opaque | int) -> Opaque:
        right = Opaque("quantity", right, _INTEGER) if isinstance(right, int) else right
        whole = all(side.text or not side.value for side in (left, right))
        return Opaque("quantity", left.value + sign * right.value, _INTEGER if whole else "")

    return add


def _comparisons(kind: str) -> dict[str, Implementation]:
    return {
        f".isGreaterThan({kind}, {kind}) bool": lambda left, right: left > right,
        f".isLessThan({kind}, {kind}) bool": lambda left, right: left < right,
        f".compareTo({kind}, {kind}) int": lambda left, right: (left > right) - (left < right),
    }


def _semver(text: str, normalize: bool = False) -> Opaque | None:
    if normalize and (short := re.fullmatch(r"v?([0-9]{1,19}(?:\.[0-9]{1,19}){0,2})([-+].*)?", text)):
        numbers = [str(int(number)) for number in short[1].split(".")]
        if len(numbers) == 3 or not short[2]:
            text = ".".join([*numbers, "0", "0"][:3]) + (short[2] or "")
    if not (match := _SEMVER.fullmatch(text)):
        return None
    early, build = (part.split(".") if part else [] for part in match.groups()[3:])
    if "" in early + build or any(part.isdigit() and not re.fullmatch(_NUMBER, part) for part in early):
        return None
    order = tuple((0, int(part), "") if part.isdigit() else (1, 0, part) for part in early)
    return Opaque("semver", (*map(int, match.groups()[:3]), not early, order))


def _prefix_of(syntax: names.Syntax) -> Callable[[str], bool]:
    return lambda text: syntax(names.as_prefix(text))


_FORMATS: dict[str, Callable[[str], bool]] = {
    "dns1123Label": names.is_dns_label,
    "dns1123Subdomain": names.is_dns_subdomain,
    "dns1035Label": names.is_dns1035_label,
    "qualifiedName": names.is_qualified_name,
    "labelValue": names.is_label_value,
    "dns1123LabelPrefix": _prefix_of(names.is_dns_label),
    "dns1123SubdomainPrefix": _prefix_of(names.is_dns_subdomain),
    "dns1035LabelPrefix": _prefix_of(names.is_dns1035_label),
    **{name: partial(has_format, name) for name in ("uri", "uuid", "byte", "date", "datetime")},
}


def _validate(named: Opaque, text: str) -> Opaque:
    return NONE if _FORMATS[named.value](text) else some([f"is not in the format {named.value}"])


OVERLOADS: OverloadTable = {
    29: {
        **parsers("quantity", "isQuantity", _quantity),
        **_comparisons("quantity"),
        "sign(quantity) int": lambda quantity: (quantity.value > 0) - (quantity.value < 0),
        ".isInteger(quantity) bool": _is_integer,
        ".asInteger(quantity) int": _as_integer,
        ".asApproximateFloat(quantity) double": lambda quantity: float(quantity.value),
        **{f".add(quantity, {kind}) quantity": _adding(1) for kind in ("quantity", "int")},
        **{f".sub(quantity, {kind}) quantity": _adding(-1) for kind in ("quantity", "int")},
    },
    32: {
        **{f"format.{name}() format": partial(Opaque, "format", name) for name in _FORMATS},
        "format.named(string) optional<format>": (
            lambda name: some(Opaque("format", name)) if name in _FORMATS else NONE
        ),
        ".validate(format, string) optional<list<string>>": _validate,
    },
    34: {
        **parsers("semver", "isSemver", _semver),
        **_comparisons("semver"),
        "semver(string, bool) semver": lambda *given: required(_semver(*given), "not a valid semver"),
        "isSemver(string, bool) bool": lambda *given: _semver(*given) is not None,
        ".major(semver) int": lambda version: version.value[0],
        ".minor(semver) int": lambda version: version.value[1],
        ".patch(semver) int": lambda version: version.value[2],
    },
}
