"""Implements CEL's functions of strings and regular expressions."""

import operator
import re
from itertools import islice
from typing import Any

from harness.cel.cost import CALL_LIMIT, match_cost
from harness.cel.library.overloads import OverloadTable, reserve
from harness.cel.values import EvaluationError, Unsupported, type_name
from harness.gocompat.regex import BadRegex, RegexTooLarge, affordable_regex

_QUOTED = str.maketrans(
    dict(zip('\a\b\f\n\r\t\v\\"', (f"\\{letter}" for letter in 'abfnrtv\\"'), strict=True))
)


def _regex(text: str, pattern: str, passes: int = 1) -> Any:
    if match_cost(len(text), len(pattern)) > CALL_LIMIT:
        raise EvaluationError(f"its regular expression costs more than the server's limit of {CALL_LIMIT:,}")
    try:
        return affordable_regex(pattern, len(text) * passes)
    except BadRegex:
        raise EvaluationError("not a valid regular expression") from None
    except RegexTooLarge as error:
        raise Unsupported(str(error)) from None


def _matches(text: str, pattern: str) -> bool:
    return _regex(text, pattern).search(text) is not None


def _find(text: str, pattern: str) -> str:
    match = _regex(text, pattern).search(text)
    return match[0] if match else ""


def _find_all(text: str, pattern: str, limit: int = -1) -> list[str]:
    found, end = [], -1
    for match in _regex(text, pattern, passes=len(text) // 100 + 1).finditer(text):
        if match.end() > end:  # Go skips an empty match that touches the one before it
            found.append(match[0])
        end = match.end()
    return list(islice(found, limit if limit >= 0 else None))


def _substring(text: str, start: int, end: int | None = None) -> str:
    if not 0 <= start <= (len(text) if end is None else end) <= len(text):
        raise EvaluationError("index out of range")
    return text[start:end]


def _offset(text: str, offset: int) -> int:
    if offset < 0:
        raise EvaluationError("index out of range")
    if offset >= len(text):
        raise Unsupported("it searches from the end of a string, where versions differ")
    return offset


def _split(text: str, separator: str, limit: int = -1) -> list[str]:
    if limit == 0:
        return []
    if separator:
        return text.split(separator, limit - 1 if limit > 0 else -1)
    return [*text[: limit - 1], text[limit - 1 :]] if 0 < limit < len(text) else list(text)


def _replace(text: str, old: str, new: str, limit: int = -1) -> str:
    reserve(text.count(old) * len(new))
    return text.replace(old, new, max(limit, -1))


def _join(items: list[str], separator: str = "") -> str:
    reserve(sum(map(len, items)) + len(items) * len(separator))
    return separator.join(items)


def _format(template: str, arguments: list[Any]) -> str:
    remaining = iter(arguments)

    def clause(match: re.Match[str]) -> str:
        if match[1] == "%":
            return "%"
        value = next(remaining, None)
        match match[1], type_name(value):
            case ("s", "string" | "int") | ("d", "int"):
                return str(value)
            case "s", "bool":
                return str(value).lower()
        raise Unsupported("it formats something other than strings, integers and booleans")

    return re.sub(r"%(.?)", clause, template)


def _quote(text: str) -> str:
    return '"' + text.translate(_QUOTED) + '"'


OVERLOADS: OverloadTable = {
    0: {
        "_+_(string, string) string": operator.add,
        "_+_(bytes, bytes) bytes": operator.add,
        ".contains(string, string) bool": operator.contains,
        ".startsWith(string, string) bool": str.startswith,
        ".endsWith(string, string) bool": str.endswith,
        ".matches(string, string) bool": _matches,
        "matches(string, string) bool": _matches,
        ".find(string, string) string": _find,
        ".findAll(string, string) list<string>": _find_all,
        ".findAll(string, string, int) list<string>": _find_all,
        ".charAt(string, int) string": lambda text, at: _substring(text, at)[:1],
        ".indexOf(string, string) int": str.find,
        ".indexOf(string, string, int) int": lambda text, part, at: text.find(part, _offset(text, at)),
        ".lastIndexOf(string, string) int": str.rfind,
        ".lastIndexOf(string, string, int) int": (
            lambda text, part, at: text.rfind(part, 0, _offset(text, at) + len(part))
        ),
        ".lowerAscii(string) string": lambda text: text.encode().lower().decode(),
        ".upperAscii(string) string": lambda text: text.encode().upper().decode(),
        ".replace(string, string, string) string": _replace,
        ".replace(string, string, string, int) string": _replace,
        ".split(string, string) list<string>": _split,
        ".split(string, string, int) list<string>": _split,
        ".substring(string, int) string": _substring,
        ".substring(string, int, int) string": _substring,
        ".trim(string) string": str.strip,
        ".join(list<string>) string": _join,
        ".join(list<string>, string) string": _join,
    },
    30: {".format(string, list) string": _format, "strings.quote(string) string": _quote},
}
