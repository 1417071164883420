"""Reads YAML as Go's yaml.v3 does, which differs from Helm's reader.

`yes` and `on` are strings, `1.0` stays a float, a date has a type of its own, keys keep their types, and a
key that is written twice is an error.
"""

import re
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from yaml.events import MappingEndEvent, ScalarEvent

from harness.gocompat.scalars import resolve as resolve_for_json
from harness.gocompat.yaml import DocumentBuilder, YamlError, syntax_errors
from harness.model import FieldPath

_DECIMAL_FRACTION = re.compile(r"[^xX]*[.eE].*")
_TIMESTAMP = re.compile(
    r"(\d{4})-(\d\d?)-(\d\d?)(?:(?:[Tt](?=.*(?:Z|[-+]\d\d:\d\d)$)| (?=[\d:.]+$))"
    r"(\d\d?):(\d\d?):(\d\d?)(\.\d+)?(Z|[-+]\d\d:\d\d)?)?",
    re.ASCII,
)


@dataclass(frozen=True)
class Timestamp:
    """Holds an unquoted date or time, in the form that Go writes."""

    text: str

    def __str__(self) -> str:
        return self.text


class LocatedDocument(NamedTuple):
    value: Any
    lines: dict[FieldPath, int]
    """This maps the path of every key and list item to its line, from 1."""
    spellings: dict[FieldPath, str]
    """This maps the path of each scalar that is not a string to its text as written."""


def load(text: str) -> Any:
    """Return the first document of `text`, or raise YamlError."""
    with syntax_errors(text):
        return _V3Builder(text).document().value


def parse(text: str) -> LocatedDocument:
    """Return the first document of `text` with its lines, or raise YamlError."""
    with syntax_errors(text):
        builder = _LineBuilder(text)
        return LocatedDocument(builder.document().value, builder.lines, builder.spellings)


@lru_cache(maxsize=4096)
def resolve(text: str) -> Any:
    """Return the value of an unquoted scalar."""
    value = resolve_for_json(text)
    if isinstance(value, bool):
        return value if text.lower() in ("true", "false") else text
    if isinstance(value, int):
        return float(value) if _DECIMAL_FRACTION.fullmatch(text) else value
    return (_timestamp(text) or text) if isinstance(value, str) and text[4:5] == "-" else value


def _timestamp(text: str) -> Timestamp | None:
    if not (match := _TIMESTAMP.fullmatch(text)):
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
    try:
        moment = datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None
    return Timestamp(moment.isoformat() + (match[7] or "").rstrip("0").rstrip(".") + (match[8] or "Z"))


class _V3Builder(DocumentBuilder):
    def build(self, kind: type, event: Any) -> Any:
        if kind is not ScalarEvent or event.tag:
            return super().build(kind, event)
        self.nodes += 1
        self.size += len(event.value)
        return event.value if event.style else resolve(event.value)

    def mapping(self) -> dict[Any, Any]:
        own: dict[Any, Any] = {}
        inherited: dict[Any, Any] = {}
        self.path.append("")
        while type(event := self.next_event()) is not MappingEndEvent:
            key, line = self.key(event), event.start_mark.line + 1
            value = self.value(self.next_event())
            if key == "<<" and not getattr(event, "style", None):
                for source in value if isinstance(value, list) else [value]:
                    if not isinstance(source, dict):
                        raise YamlError("a `<<` merge needs a map or a list of maps", line)
                    inherited = source | inherited
            elif key in own:
                raise YamlError(f"the key {str(key)!r} is written twice", line)
            else:
                own[key] = value
        self.path.pop()
        return inherited | own if inherited else own

    def key(self, event: Any) -> Any:
        key = self.value(event)
        if isinstance(key, dict | list):
            raise YamlError("invalid map key: a key must be a scalar", event.start_mark.line + 1)
        self.path[-1] = key
        return key


class _LineBuilder(_V3Builder):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.lines: dict[FieldPath, int] = {}
        self.spellings: dict[FieldPath, str] = {}

    def key(self, event: Any) -> Any:
        self.path[-1] = ""
        key = super().key(event)
        self.lines[tuple(self.path)] = event.start_mark.line + 1
        return key

    def value(self, event: Any) -> Any:
        value, path = super().value(event), tuple(self.path)
        self.lines.setdefault(path, event.start_mark.line + 1)
        if type(event) is ScalarEvent and not isinstance(value, str):
            self.spellings[path] = event.value
        return value
