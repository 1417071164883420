"""Reads one YAML document as Go reads it, within limits on depth and alias expansion."""

import base64
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, cast

import yaml
from yaml.events import (
    AliasEvent,
    MappingEndEvent,
    MappingStartEvent,
    ScalarEvent,
    SequenceEndEvent,
    SequenceStartEvent,
    StreamEndEvent,
)

from harness.gocompat.scalars import as_key, resolve
from harness.model import FieldPath
from harness.model.errors import LineError
from harness.model.manifest import DuplicateKey

MAX_DEPTH = 200
MAX_ALIASED_VALUES = 1_000_000
MAX_ALIASED_BYTES = 32 * 2**20
# Go refuses a document at about half this ratio. It bounds the sum over many small embedded files.
MAX_ALIAS_RATIO = 200

Loader: Any = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
# Code points that Unicode sets aside for a program's own use.
_MARKS = range(0xFDD0, 0xFDF0)
_TAG = "tag:yaml.org,2002:"
_RESOLVED_TAGS: dict[str | None, tuple[type, ...]] = {
    None: (object,),
    _TAG + "int": (int,),
    _TAG + "float": (int, float),
    _TAG + "bool": (bool,),
    _TAG + "null": (type(None),),
}


class YamlError(LineError):
    pass


class Expansion(NamedTuple):
    """An expansion counts the values that aliases stand for, and the bytes of their keys and scalars."""

    values: int = 0
    size: int = 0

    def plus(self, other: "Expansion", line: int = 1) -> "Expansion":
        """Return the sum, or raise YamlError past a limit. The documents of one file share the limits."""
        total = Expansion(self.values + other.values, self.size + other.size)
        if total.values > MAX_ALIASED_VALUES:
            raise YamlError(f"aliases expand to more than the limit of {MAX_ALIASED_VALUES:,} values", line)
        if total.size > MAX_ALIASED_BYTES:
            raise YamlError(f"aliases expand to more than the limit of {MAX_ALIASED_BYTES >> 20} MB", line)
        return total


class Document(NamedTuple):
    value: Any
    duplicates: tuple[DuplicateKey, ...]
    aliased: Expansion = Expansion()


def load(text: str) -> Any:
    """Return the first document of `text` as JSON data with its nulls, or raise YamlError."""
    return read(text).value


def read(text: str) -> Document:
    """Return the first document with its duplicate keys, of which the last counts, or raise YamlError."""
    with syntax_errors(text):
        return DocumentBuilder(text).document()


@contextmanager
def syntax_errors(text: str) -> Iterator[None]:
    """Turn whatever the parser raises about `text` into a YamlError."""
    try:
        yield
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        line = min(mark.line + 1, text.rstrip("\n").count("\n") + 1) if mark else 1
        raise YamlError(_cause(error, text), line) from None
    except yaml.reader.ReaderError as error:
        line = text.encode(errors="replace").count(b"\n", 0, error.position) + 1
        raise YamlError(str(error.reason), line) from None
    except UnicodeError:
        raise YamlError("not valid Unicode text", 1) from None
    except RecursionError:
        raise YamlError("nested too deeply", 1) from None


def _cause(error: yaml.MarkedYAMLError, text: str) -> str:
    """Return the cause of a syntax error, naming the character at fault, which libyaml leaves out."""
    cause, mark = error.problem or "not valid YAML", error.problem_mark
    if mark is None or "cannot start any token" not in cause:
        return cause
    character = "".join(text.split("\n")[mark.line : mark.line + 1])[mark.column : mark.column + 1]
    if character == "\t":
        return "a tab can't indent YAML: use spaces"
    return f"a value can't start with {character!r} unless it is quoted" if character else cause


def _events(text: str) -> Callable[[], Any]:
    """Return a source of parser events that, like Go and unlike libyaml, takes `\\'` in double quotes."""
    if "\\'" not in text:
        return cast(Callable[[], Any], Loader(text).get_event)
    upper = text.upper()
    code = next((code for code in _MARKS if chr(code) not in text and f"{code:X}" not in upper), _MARKS[0])
    mark, escaped = chr(code), f"\\u{code:X}"
    marked = re.sub(r"\\[\\']", lambda escape: escaped + "'" if escape[0][1] == "'" else escape[0], text)
    get_event = Loader(marked).get_event

    def next_event() -> Any:
        event = get_event()
        if type(event) is ScalarEvent:
            value = event.value
            event.value = value.replace(mark, "") if event.style == '"' else value.replace(escaped, "\\")
        return event

    return next_event


class DocumentBuilder:
    """Builds values straight from parser events, which is quick and lets limits stop a document early."""

    def __init__(self, text: str) -> None:
        self.next_event = _events(text)
        self.anchors: dict[str, tuple[Any, Expansion, int]] = {}
        self.duplicates: list[DuplicateKey] = []
        self.path: list[str | int] = []
        self.nodes = 0
        self.size = 0
        self.aliases = 0
        self.aliased = Expansion()
        self.deepest = 0

    def document(self) -> Document:
        self.next_event()
        if isinstance(self.next_event(), StreamEndEvent):
            return Document(None, ())
        value = self.value(self.next_event())
        self.next_event()
        return Document(value, tuple(self.duplicates), self.aliased)

    def value(self, event: Any) -> Any:
        kind = type(event)
        if kind is AliasEvent:
            return self.alias(event)
        if event.anchor is None:
            return self.build(kind, event)
        nodes, size, deepest, self.deepest = self.nodes, self.size, self.deepest, len(self.path)
        value = self.build(kind, event)
        expansion = Expansion(self.nodes - nodes, self.size - size)
        self.anchors[event.anchor] = value, expansion, self.deepest - len(self.path)
        self.deepest = max(self.deepest, deepest)
        return value

    def build(self, kind: type, event: Any) -> Any:
        self.nodes += 1
        if kind is ScalarEvent:
            self.size += len(event.value.encode())
            return event.value if event.style and event.tag is None else _scalar(event)
        self.reach(len(self.path) + 1, event)
        return self.mapping() if kind is MappingStartEvent else self.sequence()

    def reach(self, depth: int, event: Any) -> None:
        if depth > self.deepest:
            self.deepest = depth
            if depth > MAX_DEPTH:
                raise _error(f"nested deeper than the limit of {MAX_DEPTH} levels", event)

    def alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            # The name is left out, since it may be a password that lacks its quotes.
            raise _error(
                "an unquoted value that starts with `*` is an alias, and this one has no anchor", event
            )
        value, expansion, depth = self.anchors[event.anchor]
        self.reach(len(self.path) + depth, event)
        self.nodes += expansion.values
        self.size += expansion.size
        self.aliased = self.aliased.plus(expansion, event.start_mark.line + 1)
        self.aliases += 1
        if self.aliased.values > MAX_ALIAS_RATIO * (self.nodes - self.aliased.values + self.aliases):
            raise _error(f"aliases expand to more than {MAX_ALIAS_RATIO} times what is written", event)
        return value

    def sequence(self) -> list[Any]:
        items: list[Any] = []
        path = self.path
        path.append(0)
        while type(event := self.next_event()) is not SequenceEndEvent:
            path[-1] = len(items)
            items.append(self.value(event))
        path.pop()
        return items

    def mapping(self) -> dict[str, Any]:
        result: dict[str, Any] = {}
        written: dict[str, Any] = {}
        path, next_event = self.path, self.next_event
        path.append("")
        while type(event := next_event()) is not MappingEndEvent:
            key = self.value(event)
            if type(key) is not str:
                if key is None or isinstance(key, dict | list):
                    raise _error("invalid map key: a key must be a string", event)
                key = as_key(key)
            path[-1] = key
            value = self.value(next_event())
            if key == "<<" and not getattr(event, "style", None):
                _merge(result, value, event)
                continue
            if key in written:
                lines = written[key].start_mark.line + 1, event.start_mark.line + 1
                self.duplicates.append(DuplicateKey(tuple(path), *lines))
            written[key] = event
            result[key] = value
        path.pop()
        return result


def _scalar(event: Any) -> Any:
    if event.tag in _RESOLVED_TAGS:
        value = resolve(event.value)
        if not isinstance(value, _RESOLVED_TAGS[event.tag]):
            raise _error(f"the value does not fit its tag !!{event.tag.removeprefix(_TAG)}", event)
        if type(value) is float and not math.isfinite(value):
            raise _error(f"{event.value} is a number that JSON can't hold: quote it", event)
        return value
    if event.tag == _TAG + "binary":
        try:
            return base64.b64decode(event.value).decode(errors="replace")
        except ValueError:
            raise _error("!!binary value is not base64", event) from None
    return event.value


def _merge(into: dict[str, Any], sources: Any, event: Any) -> None:
    # Unlike the YAML spec, Go lets a merge replace the keys written above it.
    for source in reversed(sources) if isinstance(sources, list) else [sources]:
        if not isinstance(source, dict):
            raise _error("a `<<` merge needs a map or a list of maps", event)
        into.update(source)


def _error(cause: str, event: Any) -> YamlError:
    return YamlError(cause, event.start_mark.line + 1)


def lines_by_path(text: str) -> dict[FieldPath, int]:
    """Return the line, from 1, of every key and list item in the first document of valid YAML."""
    lines: dict[FieldPath, int] = {}
    next_event = _events(text)

    def walk(event: Any, path: FieldPath) -> None:
        if isinstance(event, SequenceStartEvent):
            index = 0
            while not isinstance(item := next_event(), SequenceEndEvent):
                lines[*path, index] = item.start_mark.line + 1
                walk(item, (*path, index))
                index += 1
        elif isinstance(event, MappingStartEvent):
            while not isinstance(key := next_event(), MappingEndEvent):
                typed = getattr(key, "value", "")
                name = _scalar(key) if isinstance(key, ScalarEvent) and not key.style else typed
                lines[*path, typed] = lines[*path, as_key(name)] = key.start_mark.line + 1
                walk(next_event(), (*path, as_key(name)))

    next_event()
    if not isinstance(next_event(), StreamEndEvent):
        root = next_event()
        lines[()] = root.start_mark.line + 1
        walk(root, ())
    return lines


def line_of(text: str, path: FieldPath) -> int:
    """Return the line of a field in a valid document, or of its nearest parent that is written there."""
    lines = lines_by_path(text)
    return next((lines[path[:end]] for end in range(len(path), -1, -1) if path[:end] in lines), 1)
