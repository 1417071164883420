"""Resolves plain YAML scalars as Go's sigs.k8s.io/yaml does on the way to JSON."""

import math
import re
from decimal import Decimal
from functools import lru_cache

Scalar = str | int | float | bool | None


def _spellings(*words: str) -> list[str]:
    return [form for word in words for form in (word, word.capitalize(), word.upper())]


_WORDS: dict[str, Scalar] = {
    **dict.fromkeys(_spellings("y", "yes", "true", "on"), True),
    **dict.fromkeys(_spellings("n", "no", "false", "off"), False),
    **dict.fromkeys(["", "~", *_spellings("null")], None),
    **dict.fromkeys([".nan", ".NaN", ".NAN"], math.nan),
    **{f"{sign}.{word}": float(f"{sign}inf") for sign in ("", "+", "-") for word in _spellings("inf")},
}
BOOLEANS = {
    **dict.fromkeys(("1", "t", "T", "true", "True", "TRUE"), True),
    **dict.fromkeys(("0", "f", "F", "false", "False", "FALSE"), False),
}
"""Go's strconv.ParseBool accepts these words."""
_INTEGER = re.compile(r"([-+]?)(?:0[xX]([0-9a-fA-F]+)|0[bB]([01]+)|0[oO]?([0-7]+)|(0|[1-9][0-9]*))")
_BASES = (16, 2, 8, 10)
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_NUMBER_STARTS = frozenset("+-.0123456789")
# Go writes a whole float below this without an exponent, so the server reads it as an integer.
_LARGEST_PLAIN_FLOAT = 1e21


def resolve(text: str) -> Scalar:
    """Return the value of an unquoted scalar: `yes` is true, `0755` is octal, a date or `=` is a string."""
    if text in _WORDS:
        return _WORDS[text]
    return _number(text) if text[0] in _NUMBER_STARTS and len(text) < 400 else text


@lru_cache(maxsize=4096)
def _number(text: str) -> Scalar:
    digits = text if text[0] == "." else text.replace("_", "")
    if (match := _INTEGER.fullmatch(digits)) and (group := match.lastindex):
        whole = int(match[1] + match[group], _BASES[group - 2])
        if -(2**63) <= whole < 2**64:
            return whole
    if _FLOAT.fullmatch(digits) and math.isfinite(number := float(digits)):
        return int(number) if number.is_integer() and abs(number) < _LARGEST_PLAIN_FLOAT else number
    return text


def as_key(value: str | int | float | bool) -> str:
    """Return the JSON key that a scalar map key becomes."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def float_text(number: float) -> str:
    """Format a finite number as Go's `%v` does."""
    exact = Decimal(repr(number)).normalize()
    if -4 <= exact.adjusted() < 6:
        return f"{exact:f}"
    return f"{exact.scaleb(-exact.adjusted()):f}e{exact.adjusted():+03d}"
