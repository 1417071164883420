"""Reads the dotted keys of `set:` and the arguments of Helm's `--set` flags."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from harness.model import FieldPath
from harness.model.paths import merged
from harness.model.values import SetArgument

_MAX_INDEX = 65536
_MAX_DEPTH = 100
_STEP = re.compile(r"((?:\\.|[^.\[\\])+)((?:\[\d+\])*)(?:\.(?!\Z)|\Z)", re.DOTALL)
_KEY = re.compile(r"((?:\\.|[^=,\\])+)=", re.DOTALL)
_LIST = re.compile(r"\{((?:\\.|[^}\\])*)\},?", re.DOTALL)
_TEXT = re.compile(r"((?:\\.|[^,\\])*)\\?,?", re.DOTALL)
_JSON_END = re.compile(r"\s*(,|\Z)?")
_WORDS = {"true": True, "false": False, "null": None}


class Assignment(NamedTuple):
    """Holds one `key=value` of an argument. For --set-file, the value is one or more file names."""

    key: str
    """This is the key as typed, or empty for a whole JSON object."""
    path: FieldPath
    value: Any


def parse_key(key: str) -> FieldPath:
    r"""Return the steps of `a.b[0].c`, where `\.` is a dot within a name. A ValueError says what is wrong."""
    steps: list[str | int] = []
    position = 0
    while match := _STEP.match(key, position):
        steps += [_unescape(match[1]), *map(int, re.findall(r"\d+", match[2]))]
        position = match.end()
    if not steps or position < len(key):
        raise ValueError(f"{key!r} is not a key such as a.b or a.list[0].b")
    if len(steps) > _MAX_DEPTH or any(isinstance(step, int) and step > _MAX_INDEX for step in steps):
        raise ValueError(f"{key!r} is past the limit of {_MAX_DEPTH} levels or of index {_MAX_INDEX}")
    return tuple(steps)


def assign(values: Any, path: FieldPath, value: Any, *, merge: bool = False) -> Any:
    """Return a copy with the value set. An index changes one item; `merge` keeps a map's other keys."""
    if not path:
        return (
            merged(values, value) if merge and isinstance(values, dict) and isinstance(value, dict) else value
        )
    step, rest = path[0], path[1:]
    if isinstance(step, str):
        mapping = values if isinstance(values, dict) else {}
        return mapping | {step: assign(mapping.get(step), rest, value, merge=merge)}
    items = list(values) if isinstance(values, list) else []
    items += [None] * (step + 1 - len(items))
    items[step] = assign(items[step], rest, value, merge=merge)
    return items


def parse_argument(argument: SetArgument) -> list[Assignment]:
    """Return an argument's assignments, typed as Helm types them. A ValueError says what is wrong."""
    flag, text = argument
    if flag == "--set-literal":
        key, equals, value = text.partition("=")
        if not equals:
            raise ValueError("the argument is not KEY=VALUE")
        return [Assignment(key, parse_key(key.replace("\\", "\\\\")), value)]
    if flag == "--set-json" and text.lstrip().startswith("{"):
        whole, end = _json_at(text, 0, "the top level")
        if end < len(text):
            raise ValueError("the value for the top level is not JSON")
        return [Assignment("", (), whole)]
    return list(_assignments(flag, text))


def _assignments(flag: str, text: str) -> Iterator[Assignment]:
    convert = _typed if flag == "--set" else _unescape
    position = 0
    while position < len(text) or not text:
        if not (key := _KEY.match(text, position)):
            # What is left may be the rest of a password, so it is not repeated.
            part = f"the text after character {position}" if position else "the argument"
            raise ValueError(f"{part} is not KEY=VALUE; write a comma in a value as \\,")
        value: Any
        if flag == "--set-json":
            value, position = _json_at(text, key.end(), key[1])
        elif listed := _LIST.match(text, key.end()):
            items = (item[1] for item in _TEXT.finditer(f"{listed[1]},") if item[0])
            value, position = [*map(convert, items)], listed.end()
        elif not text.startswith("{", key.end()) and (plain := _TEXT.match(text, key.end())):
            value, position = convert(plain[1]), plain.end()
        else:
            raise ValueError(f"the list for {key[1]} is not closed with }}")
        yield Assignment(key[1], parse_key(key[1]), value)


def _json_at(text: str, start: int, key: str) -> tuple[Any, int]:
    """Return the JSON value that starts here, and the position after its comma. Nothing means null."""
    value, blank = None, _JSON_END.match(text, start)
    if blank and blank[1] is None:
        try:
            value, start = json.JSONDecoder().raw_decode(text, blank.end())
        except (ValueError, RecursionError):
            raise ValueError(f"the value for {key} is not JSON") from None
        blank = _JSON_END.match(text, start)
    return value, blank.end() if blank else start


def _typed(text: str) -> Any:
    text = _unescape(text)
    if re.fullmatch(r"0|(?!0)[-+]?0*\d{1,19}", text, re.ASCII) and -(2**63) <= int(text) < 2**63:
        return int(text)
    return _WORDS.get(text.lower(), text)


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text, flags=re.DOTALL)
