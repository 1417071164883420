"""Implements `toYaml`, `fromYaml` and their JSON forms. A field keeps its line and origin through both."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from typing import Any

import yaml

from harness.gocompat.scalars import resolve
from harness.gocompat.yaml import load
from harness.model import FieldPath
from harness.template.sourcemap.spans import field_spans
from harness.template.sourcemap.traced_values import (
    ANY_TEXT,
    HOLE,
    ONE_LINE,
    HelmObject,
    Piece,
    PieceIndex,
    SourceSite,
    Undecidable,
    Value,
    ValuesKey,
    common_origin,
    go_format,
    joined,
    pieces_of,
)

_Dumper: Any = getattr(yaml, "CDumper", yaml.Dumper)
_DATE_OR_BASE_60 = re.compile(r"\d{4}-\d\d?-\d\d?(?:[Tt ]\d\d?:.*)?|[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?")
_HOLE_AS_JSON_VALUE = re.compile(rf"(?<=[:,\[]) ?({HOLE.pattern})(?=[,\]}}\n])")
_KEY_BEFORE_HOLE = re.compile(rf"^[ -]*[^\s:]+:(?={ANY_TEXT})", re.MULTILINE)
_HTML_ESCAPES = {ord(mark): f"\\u{ord(mark):04x}" for mark in "<>&"}


def _whole(data: Any) -> Any:
    """Return a whole float as an integer, as Go's JSON prints it."""
    return int(data) if isinstance(data, float) and data.is_integer() and abs(data) < 2**63 else data


def _key_order(key: str) -> list[tuple[bool, int, int]]:
    """Return a sort key for Go's order of YAML keys: numbers by value, and letters after all else."""
    return [
        (False, int(run), len(run)) if run.isdecimal() else (run.isalpha(), 0, ord(run) - 0x110000)
        for run in re.findall(r"\d{1,18}|.", key, re.DOTALL)
    ]


def _scalar(data: Any) -> yaml.Event:
    style = None
    if not isinstance(data, str):
        data = "null" if data is None else go_format(_whole(data))
    elif HOLE.search(data):
        data = ANY_TEXT
    elif "\n" in data:
        style = "|"
    elif not isinstance(resolve(data), str) or _DATE_OR_BASE_60.fullmatch(data):
        style = '"'
    return yaml.ScalarEvent(None, None, (True, True), data, style=style)


def _events(value: Value) -> Iterator[yaml.Event]:
    data = value.data
    if isinstance(data, dict):
        yield yaml.MappingStartEvent(None, None, True)
        for key in sorted(data, key=_key_order):
            yield _scalar(key)
            yield from _events(data[key])
        yield yaml.MappingEndEvent()
    elif isinstance(data, list):
        yield yaml.SequenceStartEvent(None, None, True)
        for item in data:
            yield from _events(item)
        yield yaml.SequenceEndEvent()
    elif isinstance(data, HelmObject):
        raise Undecidable
    else:
        yield _scalar(data)


def to_yaml(value: Value) -> Value:
    """Write YAML as Helm does. Go's emitter is a port of libyaml's, so the same events give the same text."""
    start = yaml.StreamStartEvent(), yaml.DocumentStartEvent()
    events = chain(start, _events(value), (yaml.DocumentEndEvent(), yaml.StreamEndEvent()))
    try:
        text = yaml.emit(events, None, _Dumper, allow_unicode=True)
    except yaml.YAMLError:
        raise Undecidable from None
    text = text.removesuffix("...\n") if text.endswith("\n...\n") else text
    pieces = pieces_of(_traced_text(text.removesuffix("\n"), value))
    # A hole may stand for a whole block, which starts on the next line.
    return joined(
        [piece._replace(text=piece.text.replace(f": {ANY_TEXT}", f":{ANY_TEXT}")) for piece in pieces]
    )


def _to_json(value: Value, escapes: dict[int, str], indent: int | None = None) -> Value:
    def convert(item: Value) -> Any:
        if isinstance(item.data, str):
            return ONE_LINE if HOLE.search(item.data) else item.data
        if isinstance(item.data, HelmObject) or (isinstance(item.data, float) and 0 < abs(item.data) < 1e-4):
            raise Undecidable  # Go spells small numbers otherwise.
        return _whole(item.data)

    separators = (",", ": " if indent else ":")
    text = json.dumps(
        value, default=convert, ensure_ascii=False, sort_keys=True, indent=indent, separators=separators
    )
    # A hole may stand for a value of any type, so it has no quotes.
    return _traced_text(text.translate(escapes).replace(f'"{ONE_LINE}"', ONE_LINE), value)


def _traced_text(text: str, root: Value) -> Value:
    """Cut a value's YAML or JSON into one piece for each field, with that field's line and origin."""
    spans = field_spans(text) if isinstance(root.data, dict | list) else {}
    marks: list[tuple[int, SourceSite | None, ValuesKey | None]] = []

    def visit(value: Value, path: FieldPath, site: SourceSite | None) -> None:
        marks.append(
            (spans[path].start if path else 0, site, value.origin or common_origin(value.pieces or ()))
        )
        if isinstance(data := value.data, dict | list):
            # What lies inside a block of the user's values was placed by the line that placed the block.
            inherited = site if value.origin else None
            for step, item in data.items() if isinstance(data, dict) else enumerate(data):
                if (*path, step) in spans:
                    visit(item, (*path, step), item.site or inherited)

    visit(root, (), None)
    marks.sort(key=lambda mark: mark[0])
    ends = [*(start for start, _, _ in marks[1:]), len(text)]
    cuts = zip(marks, ends, strict=True)
    return joined(
        [Piece(text[start:end], site, origin) for (start, site, origin), end in cuts if start < end]
    )


def _traced_data(data: Any, text: Value, kind: type) -> Value:
    """Wrap parsed data, giving each field the line and the origin of the text that it was parsed from."""
    if not isinstance(data, kind | None):
        raise Undecidable
    spans, pieces = field_spans(text.data), PieceIndex(pieces_of(text))

    def build(item: Any, path: FieldPath) -> Value:
        if isinstance(item, dict):
            item = {key: build(child, (*path, key)) for key, child in item.items()}
        elif isinstance(item, list):
            item = [build(child, (*path, index)) for index, child in enumerate(item)]
        elif type(item) is int:
            item = float(item)
        if not path or not (span := spans.get(path)):
            return Value(item)
        _, site, origin = pieces.at(span.colon)
        if not isinstance(item, dict | list):
            origin = common_origin(pieces.between(span.colon, span.end))
        return Value(item, origin, site)

    return build(kind() if data is None else data, ())


def _from_yaml(text: Value, kind: type) -> Value:
    """Parse YAML. A hole right after a key becomes that key's value, so that the rest keeps its lines."""
    if cuts := [match.end() for match in _KEY_BEFORE_HOLE.finditer(text.data)]:
        index, space = PieceIndex(pieces_of(text)), Piece(" ", None, None)
        parts = pairwise([0, *cuts, len(text.data)])
        text = joined([piece for start, end in parts for piece in (space, *index.between(start, end))][1:])
    return _traced_data(load(text.data), text, kind)


def _from_json(text: Value, kind: type) -> Value:
    return _traced_data(json.loads(_HOLE_AS_JSON_VALUE.sub(r'"\1"', text.data)), text, kind)


ON_VALUES: dict[str, Callable[..., Value]] = {
    "toYaml": to_yaml,
    "fromYaml": lambda text: _from_yaml(text, dict),
    "fromYamlArray": lambda text: _from_yaml(text, list),
    "toJson": lambda value: _to_json(value, _HTML_ESCAPES),
    "toPrettyJson": lambda value: _to_json(value, _HTML_ESCAPES, 2),
    "toRawJson": lambda value: _to_json(value, {}),
    "fromJson": lambda text: _from_json(text, dict),
    "fromJsonArray": lambda text: _from_json(text, list),
}
