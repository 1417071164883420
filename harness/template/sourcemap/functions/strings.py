"""Implements the template functions on strings. Those in `ON_VALUES` keep each piece's line and origin."""

import base64
import json
import posixpath
import re
from collections.abc import Callable
from itertools import islice
from typing import Any
from urllib.parse import quote_plus

from harness.gocompat.regex import compile_regex
from harness.template.sourcemap.traced_values import (
    ANY_TEXT,
    MAX_ITEMS,
    MAX_TEXT,
    Piece,
    PieceIndex,
    TooLarge,
    Undecidable,
    Value,
    go_format,
    joined,
    known,
    pieces_of,
    text_of,
)

_VERB = re.compile(r"(%[^a-zA-Z%]*[a-zA-Z%])")


def _literal(text: str) -> Piece:
    return Piece(text, None, None)


def _fits(size: int) -> bool:
    if size > MAX_TEXT:
        raise TooLarge
    return True


def _indent(width: Value, text: Value, lead: str = "") -> Value:
    _fits(known(width) * (text.data.count("\n") + 1))
    pad = " " * width.data
    moved = [Piece(part.replace("\n", "\n" + pad), site, origin) for part, site, origin in pieces_of(text)]
    return joined([_literal(lead + pad), *moved])


def _trim(text: Value) -> Value:
    start = len(text.data) - len(text.data.lstrip())
    return joined(PieceIndex(pieces_of(text)).between(start, start + len(text.data.strip())))


def _replace(old: Value, new: Value, text: Value) -> Value:
    _fits(text.data.count(known(old)) * len(known(new)))
    whole = text.data.replace(old.data, new.data)
    each = joined([piece._replace(text=piece.text.replace(old.data, new.data)) for piece in pieces_of(text)])
    # The two differ when a match spans pieces, whose lines are then lost.
    return each if each.data == whole else Value(whole, text.origin)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _each(write: Callable[[str], str]) -> Callable[..., Value]:
    def function(*values: Value) -> Value:
        parts = [
            Piece(write(text_of(value)), None, value.origin) for value in values if value.data is not None
        ]
        return _separated(" ", [[part] for part in parts] or [[Piece("", None, values[0].origin)]])

    return function


def _separated(separator: str, parts: list[list[Piece]]) -> Value:
    return joined([piece for part in parts for piece in (_literal(separator), *part)][1:])


def _print(*values: Value) -> Value:
    pieces: list[Piece] = []
    for index, value in enumerate(values):
        if index and not isinstance(value.data, str) and not isinstance(values[index - 1].data, str):
            pieces.append(_literal(" "))
        pieces += pieces_of(value)
    return joined(pieces)


def _printf(layout: Value, *values: Value) -> Value:
    pieces: list[Piece] = []
    left = list(reversed(values))
    for index, part in enumerate(_VERB.split(known(layout))):
        if index % 2 == 0 or part == "%%":
            pieces.append(Piece(part.replace("%%", "%"), None, layout.origin))
            continue
        value = left.pop()
        kind = type(value.data)
        if part == "%v" or (part, kind) in (("%s", str), ("%d", int), ("%t", bool), ("%g", float)):
            pieces += pieces_of(value)
        else:
            text = _quoted(value.data) if (part, kind) == ("%q", str) else ANY_TEXT
            pieces.append(Piece(text, None, value.origin))
    return joined([*pieces, _literal(ANY_TEXT)] if left else pieces)


def _join(separator: Value, items: Value) -> Value:
    listed = items.data if isinstance(known(items), list) else [items]
    _fits(len(listed) * len(separator.data))
    return _separated(separator.data, [pieces_of(item) for item in listed if item.data is not None])


def _replace_all(pattern: str, text: str, replacement: str, literal: bool = False) -> str:
    def expand(match: Any) -> str:
        def group(name: re.Match[str]) -> str:
            return match.group(int(name[1] or name[2])) or ""

        return replacement if literal else re.sub(r"\$(?:\{(\w+)\}|(\w+))", group, replacement)

    _fits(len(text) * len(replacement))
    if compile_regex(pattern).fullmatch("") and text:
        raise Undecidable  # Go and Python differ on an empty match right after another.
    return str(compile_regex(pattern).sub(expand, text))


def _find(pattern: str, text: str) -> str:
    match = compile_regex(pattern).search(text)
    return match.group() if match else ""


def _find_all(pattern: str, text: str, limit: int) -> list[str]:
    return [match.group() for match in _matches(pattern, text, limit)]


def _regex_split(pattern: str, text: str, parts: int) -> list[str]:
    cuts = [
        0,
        *(offset for match in _matches(pattern, text, parts - 1) for offset in match.span()),
        len(text),
    ]
    return [text[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True)] if parts else []


def _matches(pattern: str, text: str, limit: int) -> list[Any]:
    """Return the first `limit` matches, or all if it is negative."""
    matches = list(islice(compile_regex(pattern).finditer(text), MAX_ITEMS if limit < 0 else limit))
    if len(matches) >= MAX_ITEMS:
        raise TooLarge
    if any(not match.group() for match in matches):
        raise Undecidable  # Go and Python differ on empty matches.
    return matches


def _split_list(separator: str, text: str, parts: int = -1) -> list[str]:
    if parts < 0 and text.count(separator) > MAX_ITEMS:
        raise TooLarge
    return text.split(separator, min(max(parts - 1, -1), MAX_ITEMS))


def _split(separator: str, text: str, parts: int = -1) -> dict[str, str]:
    return {f"_{index}": part for index, part in enumerate(_split_list(separator, text, parts))}


ON_VALUES: dict[str, Callable[..., Value]] = {
    "indent": _indent,
    "nindent": lambda width, text: _indent(width, text, "\n"),
    "trim": _trim,
    "replace": _replace,
    "toString": lambda value: joined(pieces_of(value)),
    "quote": _each(_quoted),
    "squote": _each(lambda text: f"'{text}'"),
    "cat": _each(str),
    "print": _print,
    "println": lambda *values: _print(_separated(" ", [pieces_of(each) for each in values]), Value("\n")),
    "printf": _printf,
    "join": _join,
}

ON_DATA: dict[str, Callable[..., Any]] = {
    "lower": str.lower,
    "upper": str.upper,
    "title": lambda text: re.sub(r"\b\w", lambda letter: letter[0].upper(), text),
    "untitle": lambda text: re.sub(r"(?<!\S)\S", lambda letter: letter[0].lower(), text),
    "nospace": lambda text: "".join(text.split()),
    "trunc": lambda count, text: text[count:] if count < 0 else text[:count],
    "substr": lambda start, end, text: text[max(start, 0) : None if end < 0 else end],
    "trimAll": lambda marks, text: text.strip(marks),
    "trimPrefix": lambda prefix, text: text.removeprefix(prefix),
    "trimSuffix": lambda suffix, text: text.removesuffix(suffix),
    "contains": lambda part, text: part in text,
    "hasPrefix": lambda prefix, text: text.startswith(prefix),
    "hasSuffix": lambda suffix, text: text.endswith(suffix),
    "repeat": lambda count, text: _fits(count * len(text)) and text * count,
    "split": _split,
    "splitn": lambda separator, parts, text: _split(separator, text, parts),
    "splitList": _split_list,
    "toStrings": lambda items: [go_format(item) for item in items],
    "base": posixpath.basename,
    "dir": lambda path: posixpath.dirname(path) or ".",
    "clean": lambda path: posixpath.normpath(re.sub("^/+", "/", path)),
    "ext": lambda path: posixpath.splitext(path)[1],
    "b64enc": lambda text: base64.b64encode(text.encode()).decode(),
    "b64dec": lambda text: base64.b64decode(text, validate=True).decode(),
    "regexMatch": lambda pattern, text: bool(compile_regex(pattern).search(text)),
    "regexFind": _find,
    "regexFindAll": _find_all,
    "regexSplit": _regex_split,
    "regexQuoteMeta": lambda text: re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text),
    "urlquery": quote_plus,
    "regexReplaceAll": _replace_all,
    "regexReplaceAllLiteral": lambda pattern, text, new: _replace_all(pattern, text, new, literal=True),
}
