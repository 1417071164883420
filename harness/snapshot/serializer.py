"""Writes JSON data as sorted YAML.

PyYAML's writer won't do: it gives up on a block for a tab or a trailing space, and its bytes depend on its
version and on whether libyaml is there.
"""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from harness.gocompat.scalars import resolve

_FIRST_KEYS = {"apiVersion": 0, "kind": 1, "metadata": 2, "name": 3}
# Control characters, what some parser takes for a line break, and what reorders the text around it.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_NOT_PLAIN = re.compile(
    r"""^[\s?:,\[\]{}#&*!|>'"%@`]|^-(?:\s|$)|^---|^\.\.\.|:\s|\s#|[\s:]$|[\t\n]|^(?:=|<<)$"""
    r"|^[-+]?\.?\d[\d_:.]*$|^\d{4}-\d\d?-\d\d?(?:$|[Tt ])|^[-+]?0[xXoObB]"  # numbers and dates to others
)
_LONGEST_SIMPLE_KEY = 255


def to_yaml(value: Any) -> str:
    """Return the value as one YAML document that ends in a newline."""
    if isinstance(value, dict | list) and value:
        return "".join(_lines(value, ""))
    return "".join(_after("", value, "")).removeprefix(" ")


def canonical_json(value: Any) -> str:
    """Return a text that is the same only for equal values."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def sorted_keys(mapping: dict[str, Any] | set[str]) -> list[str]:
    return sorted(mapping, key=lambda key: (_FIRST_KEYS.get(key, len(_FIRST_KEYS)), key))


def _lines(value: dict[str, Any] | list[Any], indent: str, lead: str | None = None) -> Iterator[str]:
    """Yield the lines of a map or a list. `lead` replaces the indentation of the first line."""
    lead = indent if lead is None else lead
    inner = indent + "  "
    if isinstance(value, list):
        for item in value:
            if isinstance(item, dict | list) and item:
                yield from _lines(item, inner, lead + "- ")
            else:
                yield from _after(lead + "-", item, indent)
            lead = indent
        return
    for key in sorted_keys(value):
        item, name = value[key], _one_line(key)
        head = f"{lead}{name}:" if len(name) < _LONGEST_SIMPLE_KEY else f"{lead}? {name}\n{indent}:"
        if isinstance(item, dict | list) and item:
            yield head + "\n"
            yield from _lines(item, inner)
        else:
            yield from _after(head, item, indent)
        lead = indent


def _after(head: str, value: Any, indent: str) -> Iterator[str]:
    if not isinstance(value, str):
        yield f"{head} {_other(value)}\n"
    elif "\n" not in value or not value.strip() or _UNPRINTABLE.search(value):
        yield f"{head} {_one_line(value)}\n"
    else:
        width = "2" if value[0] in " \t\n" else ""
        ending = "+" if value.endswith("\n\n") else "" if value.endswith("\n") else "-"
        yield f"{head} |{width}{ending}\n"
        yield from (f"{indent}  {line}\n" if line else "\n" for line in value.removesuffix("\n").split("\n"))


def _other(value: Any) -> str:
    text = json.dumps(value)
    # YAML 1.1 reads 1e+21 as a string.
    return text.replace("e", ".0e") if isinstance(value, float) and "." not in text else text


@lru_cache(maxsize=8192)
def _one_line(text: str) -> str:
    if isinstance(resolve(text), str) and not _NOT_PLAIN.search(text) and not _UNPRINTABLE.search(text):
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", quoted)
