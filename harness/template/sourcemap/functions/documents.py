"""`toYaml`, `fromYaml` and their kin. Each line of YAML keeps the origin of its value, and the reverse."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import yaml

from harness.gocompat.scalars import resolve
from harness.gocompat.yaml import lines_by_path, load
from harness.model import FieldPath
from harness.template.sourcemap.values import (
    ANY_TEXT,
    HOLE,
    Piece,
    Struct,
    Unknown,
    Value,
    by_line,
    joined,
    pieces_of,
    shown,
    within_limits,
)

_Dumper: Any = getattr(yaml, "CDumper", yaml.Dumper)
_DATE_OR_BASE_60 = re.compile(r"\d{4}-\d\d?-\d\d?(?:[Tt ]\d\d?:.*)?|[-+]?\d[\d_]*(?::[0-5]?\d)+(?:\.[\d_]*)?")
_HTML_ESCAPES = {ord(mark): f"\\u{ord(mark):04x}" for mark in "<>&"}


def _whole(data: Any) -> Any:
    """On the way through JSON, whole floats become integers."""
    if isinstance(data, dict):
        return {key: _whole(item) for key, item in data.items()}
    if isinstance(data, list):
        return [_whole(item) for item in data]
    return int(data) if isinstance(data, float) and data.is_integer() and abs(data) < 2**63 else data


def _key_order(key: str) -> list[tuple[bool, int, int]]:
    """Go sorts numbers within keys by value, and letters after all else."""
    return [
        (False, int(run), len(run)) if run.isdecimal() else (run.isalpha(), 0, ord(run) - 0x110000)
        for run in re.findall(r"\d{1,18}|.", key, re.DOTALL)
    ]


def _scalar(data: Any) -> yaml.Event:
    style = None
    if not isinstance(data, str):
        data = "null" if data is None else shown(_whole(data))
    elif HOLE.search(data):
        data = ANY_TEXT
    elif "\n" in data:
        style = "|"
    elif not isinstance(resolve(data), str) or _DATE_OR_BASE_60.fullmatch(data):
        style = '"'
    return yaml.ScalarEvent(None, None, (True, True), data, style=style)


def _events(value: Value, path: FieldPath, values: dict[FieldPath, Value]) -> Iterator[yaml.Event]:
    values[path] = value
    data = value.data
    if isinstance(data, dict):
        yield yaml.MappingStartEvent(None, None, True)
        for key in sorted(data, key=_key_order):
            yield _scalar(key)
            yield from _events(data[key], (*path, key), values)
        yield yaml.MappingEndEvent()
    elif isinstance(data, list):
        yield yaml.SequenceStartEvent(None, None, True)
        for index, item in enumerate(data):
            yield from _events(item, (*path, index), values)
        yield yaml.SequenceEndEvent()
    elif isinstance(data, Struct):
        raise Unknown
    else:
        yield _scalar(data)


def to_yaml(value: Value) -> Value:
    """Go's emitter is a port of libyaml's, so the same events give the same text."""
    values: dict[FieldPath, Value] = {}
    events = [yaml.StreamStartEvent(), yaml.DocumentStartEvent(), *_events(within_limits(value), (), values)]
    try:
        text = yaml.emit(
            [*events, yaml.DocumentEndEvent(), yaml.StreamEndEvent()], None, _Dumper, allow_unicode=True
        )
        starts = {line: values[path] for path, line in lines_by_path(text).items() if path in values}
    except yaml.YAMLError:
        raise Unknown from None
    pieces = []
    text = text.removesuffix("...\n") if text.endswith("\n...\n") else text
    for number, line in enumerate(text.removesuffix("\n").split("\n"), 1):
        value = starts.get(number, value)
        pieces.append(Piece(line if number == 1 else "\n" + line, value.site, value.origin))
    return joined(pieces)


def _from_yaml(text: Value, kind: type) -> Value:
    data = load(text.data)
    if data is None:
        return Value(kind())
    if not isinstance(data, kind):
        raise Unknown
    lines, writers = lines_by_path(text.data), by_line(pieces_of(text))

    def build(item: Any, path: FieldPath) -> Value:
        if isinstance(item, dict):
            item = {key: build(child, (*path, key)) for key, child in item.items()}
        elif isinstance(item, list):
            item = [build(child, (*path, index)) for index, child in enumerate(item)]
        elif type(item) is int:
            item = float(item)
        writer = writers[lines[path] - 1] if path and path in lines else None
        return Value(item, writer.origin, writer.site) if writer else Value(item)

    return build(data, ())


def _json(data: Any, indent: int | None = None) -> str:
    separators = (",", ": " if indent else ":")
    text = json.dumps(_whole(data), ensure_ascii=False, sort_keys=True, indent=indent, separators=separators)
    if re.search(r"\de-0\d", text):
        raise Unknown  # Go spells small numbers otherwise.
    return text


ON_VALUES: dict[str, Callable[..., Value]] = {
    "toYaml": to_yaml,
    "fromYaml": lambda text: _from_yaml(text, dict),
    "fromYamlArray": lambda text: _from_yaml(text, list),
}

ON_DATA: dict[str, Callable[..., Any]] = {
    "toJson": lambda data: _json(data).translate(_HTML_ESCAPES),
    "toPrettyJson": lambda data: _json(data, 2).translate(_HTML_ESCAPES),
    "toRawJson": _json,
    "fromJson": lambda text: json.loads(text, parse_int=float),
    "fromJsonArray": lambda text: json.loads(text, parse_int=float),
}
