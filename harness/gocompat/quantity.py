"""Parses resource quantities such as `500m` and `1.5Gi` as the API server does."""

import re
from fractions import Fraction
from functools import lru_cache

_QUANTITY = re.compile(r"([-+]?)([0-9]*)(?:\.([0-9]*))?(?:([KMGTPE]i)|([numkMGTPE])|[eE]([-+]?[0-9]{1,18}))?")
_BINARY = {f"{letter}i": 1024**power for power, letter in enumerate("KMGTPE", 1)}
_DECIMAL = {"n": -9, "u": -6, "m": -3, "k": 3, "M": 6, "G": 9, "T": 12, "P": 15, "E": 18}
_NANO = 10**9
_LARGEST_BINARY = 2**63 - 1
# Nothing real lies beyond these, and `1e999999999` must not be worked out.
_LARGEST_EXPONENT = 400
_MOST_DIGITS = 400


def parse_quantity(value: object) -> Fraction | None:
    """Return the amount in a JSON string or number, or None if the server would refuse it.

    Like the server, this rounds away from zero to whole billionths.
    """
    if isinstance(value, str):
        return _parse(value.strip(" "))
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _parse(repr(value))
    return None


def is_held_as_integer(text: str) -> bool:
    """Return whether the server holds a quantity as an integer: `2k` is one, `2000m` and `1.5Gi` are not."""
    if not (match := _QUANTITY.fullmatch(text)):
        return False
    _, whole, fraction, binary, decimal, written = match.groups("")
    digits = len(whole.lstrip("0") or "0") + len(fraction)
    if binary:
        return not fraction and digits <= 14 - 3 * (list(_BINARY).index(binary) + 1)
    return digits <= 18 and (int(written) if written else _DECIMAL.get(decimal, 0)) >= len(fraction)


@lru_cache(maxsize=1024)
def _parse(text: str) -> Fraction | None:
    match = _QUANTITY.fullmatch(text) if 0 < len(text) <= _MOST_DIGITS else None
    if not match:
        return None
    sign, whole, fraction, binary, decimal, written = match.groups("")
    exponent = int(written) if written else _DECIMAL.get(decimal, 0)
    if not whole and not fraction:
        # The server reads a bare suffix as zero, but only where the amount would fit 64 bits.
        return None if binary in ("Pi", "Ei") or exponent < -9 else Fraction(0)
    exponent = max(-2 * _LARGEST_EXPONENT, min(exponent - len(fraction), _LARGEST_EXPONENT))
    amount = int(whole + fraction) * Fraction(10) ** exponent
    if binary:
        amount = min(amount * _BINARY[binary], Fraction(_LARGEST_BINARY))
    amount = Fraction(-(-amount * _NANO // 1), _NANO)
    return -amount if sign == "-" else amount
