"""Finds where documents and fields start and end in YAML or JSON text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import yaml

from harness.gocompat.scalars import as_key, resolve
from harness.gocompat.yaml import Loader
from harness.model import FieldPath

_SEPARATOR = re.compile(r"^---", re.MULTILINE)


class FieldSpan(NamedTuple):
    start: int
    """The field starts at its key, or at the dash of a list item."""
    colon: int
    """The key ends here. For a list item, this equals `start`."""
    end: int


def document_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each document, as Helm splits and trims them."""
    cuts = [0, *(offset for match in _SEPARATOR.finditer(text) for offset in match.span()), len(text)]
    for start, end in zip(cuts[::2], cuts[1::2], strict=True):
        if kept := text[start:end].strip():
            first = text.index(kept[0], start)
            yield first, first + len(kept)


def _plain_key(text: str) -> str:
    key = resolve(text)
    return text if key is None else as_key(key)


def field_spans(text: str) -> dict[FieldPath, FieldSpan]:
    """Return the span of each key and list item of the first document, up to any syntax error."""
    spans: dict[FieldPath, FieldSpan] = {}
    # Go accepts the escape \' and libyaml doesn't. The substitute has the same length.
    next_event = Loader(text.replace("\\'", "_'")).get_event

    def visit(event: Any, path: FieldPath, start: int, colon: int) -> int:
        end: int = event.end_mark.index
        if isinstance(event, yaml.CollectionStartEvent):
            index = 0
            while not isinstance(child := next_event(), yaml.CollectionEndEvent):
                first = child.start_mark.index
                if isinstance(event, yaml.MappingStartEvent):
                    key = getattr(child, "value", "")
                    key = key if getattr(child, "style", None) else _plain_key(key)
                    end = visit(next_event(), (*path, key), first, child.end_mark.index)
                else:
                    dash = -1 if event.flow_style else text.rfind("-", max(end - 1, 0), first)
                    first = first if dash < 0 else dash
                    end = visit(child, (*path, index), first, first)
                index += 1
            if event.flow_style:
                end = child.end_mark.index  # type: ignore[union-attr]
        spans[path] = FieldSpan(start, colon, end)
        return end

    with suppress(yaml.YAMLError, ValueError):
        next_event()
        if isinstance(next_event(), yaml.DocumentStartEvent):
            root = next_event()
            visit(root, (), root.start_mark.index, root.start_mark.index)
    return spans
