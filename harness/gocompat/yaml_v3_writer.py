"""Writes YAML byte for byte as Go's yaml.v3 does with an indent of two."""

import math
import re
from collections.abc import Iterator
from functools import cmp_to_key
from os.path import commonprefix
from typing import Any

from harness.gocompat.scalars import float_text
from harness.gocompat.scalars import resolve as resolve_for_json
from harness.gocompat.yaml_v3 import resolve

_LONGEST_SIMPLE_KEY = 128
_SPECIAL = "\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe-\U0010ffff"
_NOT_LITERAL = re.compile(rf"[{_SPECIAL}]| \n| \Z")
_NEEDS_ESCAPES = re.compile(f"[\t\n{_SPECIAL}]")
_ESCAPED = re.compile(f'["\\\\\t\n{_SPECIAL}]')
_ESCAPES = dict(zip('\0\a\b\t\n\v\f\r\x1b"\\\x85\u2028\u2029', '0abtnvfre"\\NLP', strict=True))
_NOT_PLAIN = re.compile(r"""^(?:[ #,\[\]{}&*!|>'"%@`]|---|\.\.\.|[-?](?: |$))|:(?: |$)| #| $""")
_BASE_60 = re.compile(r"[-+]?[0-9][0-9_]*(?::[0-5]?[0-9])+(?:\.[0-9_]*)?")


def dump(value: Any) -> str:
    """Return one document, without `---`."""
    return "\n".join(_lines(value) if _is_block(value) else _entry("", value)) + "\n"


def scalar_text(value: Any) -> str:
    """Return a scalar as it is written, but a string without quotes."""
    if value is None or isinstance(value, bool):
        return "null" if value is None else str(value).lower()
    return _float(value) if isinstance(value, float) else str(value)


def sorted_keys(mapping: dict[Any, Any]) -> list[Any]:
    """Return the keys in the order in which they are written: numbers, then strings in natural order."""
    numbers = sorted(key for key in mapping if isinstance(key, int | float))
    others = (key for key in mapping if not isinstance(key, int | float))
    return numbers + sorted(others, key=cmp_to_key(lambda one, other: _compare(str(one), str(other))))


def _compare(one: str, other: str) -> int:
    shared = commonprefix([one, other])  # noqa: RUF071 - these are keys, not paths
    left, right = one[len(shared) :], other[len(shared) :]
    if not left or not right:
        return len(left) - len(right)
    if left[0].isalpha() != right[0].isalpha():
        # A letter comes last, except right after a digit.
        return -1 if left[0].isalpha() == shared[-1:].isdecimal() else 1
    in_number = "0" in (left[0], right[0]) and re.search(r"[1-9]0*$", shared)

    def rank(rest: str) -> tuple[int, int, str]:
        digits = re.split(r"[^0-9]", rest, maxsplit=1)[0][:18]
        return int(("1" if in_number else "0") + digits), len(digits), rest[0]

    return -1 if rank(left) < rank(right) else 1


def _is_block(value: Any) -> bool:
    return isinstance(value, dict | list) and bool(value)


def _lines(block: Any) -> Iterator[str]:
    if isinstance(block, list):
        for item in block:
            yield from _entry("- ", item)
        return
    for key in sorted_keys(block):
        value, text = block[key], scalar_text(key)
        if "\n" in text or len(text.encode(errors="replace")) > _LONGEST_SIMPLE_KEY:
            yield from _entry("? ", key)
            yield from _entry(": ", value)
        elif _is_block(value):
            yield f"{_scalar(key)[0]}:"
            yield from map(_indented, _lines(value))
        else:
            yield from _entry(f"{_scalar(key)[0]}: ", value)


def _entry(lead: str, value: Any) -> Iterator[str]:
    first, *rest = _lines(value) if _is_block(value) else _scalar(value)
    yield lead + first
    yield from map(_indented, rest)


def _indented(line: str) -> str:
    return line and f"  {line}"


def _scalar(value: Any) -> list[str]:
    if not isinstance(value, str):
        return [scalar_text(value)]
    if "\n" in value and not _NOT_LITERAL.search(value):
        chomping = "+" if value == "\n" or value.endswith("\n\n") else "" if value.endswith("\n") else "-"
        indent = "2" if value[0] in " \n" else ""
        return [f"|{indent}{chomping}", *value.removesuffix("\n").split("\n")]
    is_text = resolve(value) == value == resolve_for_json(value) and not _BASE_60.fullmatch(value)
    if not is_text or _NEEDS_ESCAPES.search(value):
        return ['"' + _ESCAPED.sub(_escape, value) + '"']
    return ["'" + value.replace("'", "''") + "'" if _NOT_PLAIN.search(value) else value]


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    numbered = f"x{code:02X}" if code < 0x100 else f"u{code:04X}" if code < 0x10000 else f"U{code:08X}"
    return "\\" + _ESCAPES.get(match[0], numbered)


def _float(number: float) -> str:
    if not math.isfinite(number):
        return ".nan" if math.isnan(number) else "-.inf" if number < 0 else ".inf"
    return float_text(number)
