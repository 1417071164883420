"""Finds the range of Helm's output that a finding is about."""

import re
from bisect import bisect_right
from functools import cached_property
from typing import Any, NamedTuple

import yaml

from harness.gocompat.yaml import Loader, YamlError, lines_by_path, load
from harness.model import FieldPath
from harness.model.paths import dig, dig_map
from harness.template.sourcemap.spans import FieldSpan, document_spans, field_spans

_INDENT_AND_DASHES = re.compile(r"[ \t]*(?:-[ \t]+(?=\S))*")
_SPACES = re.compile(" *")
# The parser notices these only later, so the place where the token began says more.
_BLAME_THE_START = ("while scanning a simple key", "while scanning a quoted scalar", "while parsing a flow")


class OutputRange(NamedTuple):
    document: str
    """The document is trimmed, as the aligner needs it."""
    offset: int
    end: int | None = None
    """The field's text ends here. It is None for a whole object, which no single value filled."""
    value: Any = None
    partner: int | None = None
    """This is the offset of related text, such as a duplicate key. The line that joins the two is blamed."""
    neighbours: tuple[int, ...] = ()
    """For a key that an upgrade removes, these are the offsets of the keys that stood on either side."""


class OutputText:
    """Finds lines and fields in text that Helm wrote. It is indexed once, however many findings it has."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._documents = [(start, text[start:end]) for start, end in document_spans(text)]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self._text))]

    @cached_property
    def _fields(self) -> dict[FieldPath, FieldSpan]:
        return field_spans(self._text)

    def offset_of(self, line: int) -> int:
        """Return the offset of a line's first word."""
        start = self._line_starts[min(line, len(self._line_starts)) - 1]
        match = _INDENT_AND_DASHES.match(self._text, start)
        return match.end() if match else start

    def at_line(self, line: int, clashing_line: int | None = None) -> OutputRange | None:
        return self.at_offset(self.offset_of(line), clashing_line and self.offset_of(clashing_line))

    def at_offset(self, offset: int, partner: int | None) -> OutputRange | None:
        return self._target(offset, self._line_end(offset), None, partner)

    def at_field(self, body: Any, path: FieldPath, prefix: FieldPath = ()) -> OutputRange | None:
        """Return a field, or its nearest parent that is written. The `kind` stands for the whole object."""
        while path and (*prefix, *path) not in self._fields:
            path = path[:-1]
        span = self._fields.get((*prefix, *(path or ("kind",)))) or self._fields.get(prefix)
        if span is None:
            return None
        # A helper that supplies only the key's name did not write the field, so the colon counts too.
        if not path:
            return self._target(span.start, None, None, span.colon)
        value = dig(body, *path)
        # An empty value stands in the spaces after the colon, and a block of text ends with a line break.
        end = span.start + len(self._text[span.start : span.end].rstrip())
        spaces = _SPACES.match(self._text, end)
        return self._target(span.start, spaces.end() if spaces else end, value, span.colon)

    def at_removed_field(
        self, body: Any, old_body: Any, path: FieldPath, prefix: FieldPath
    ) -> OutputRange | None:
        """Return the parent of a key that `old_body` has and `body` lacks, with the key's old neighbours."""
        kept = dig_map(body, *path[:-1])
        keys = [key for key in dig_map(old_body, *path[:-1]) if key in kept or key == path[-1]]
        index = keys.index(str(path[-1]))
        beside = (*keys[:index][-1:], *keys[index + 1 : index + 2])
        found = [self.at_field(body, (*path[:-1], key), prefix) for key in beside]
        parent = self.at_field(body, path, prefix)
        return parent and parent._replace(neighbours=tuple(each.offset for each in found if each))

    def _line_end(self, offset: int) -> int:
        end = self._text.find("\n", offset)
        return len(self._text) if end < 0 else end

    def _target(self, offset: int, end: int | None, value: Any, partner: int | None) -> OutputRange | None:
        index = bisect_right(self._documents, offset, key=lambda document: document[0]) - 1
        first, document = self._documents[index] if index >= 0 else (0, "")
        if offset >= first + len(document):
            return None
        other = partner - first if partner is not None and 0 <= partner - first < len(document) else None
        return OutputRange(document, offset - first, end and min(end - first, len(document)), value, other)


def at_yaml_error(output: str) -> OutputRange | None:
    """Return the place where the first document that Helm can't read goes wrong."""
    for start, end in document_spans(output):
        text = output[start:end] + "\n"
        document = OutputText(text)
        try:
            body = load(text)
        except YamlError as error:
            offset = min(_syntax_error(text) or document.offset_of(error.line), len(text) - 2)
            word = max(text.rfind(" ", 0, offset), text.rfind("\n", 0, offset), 0)
            return document.at_offset(offset, len(text[:word].rstrip("- \t\r\n")) - 1)
        if path := _unreadable_head(body):
            return document.at_field(body, path)
        if not isinstance(body, dict | None):
            return document.at_line(lines_by_path(text)[()])
    return None


def _syntax_error(text: str) -> int | None:
    try:
        for _ in yaml.parse(text, Loader):
            pass
    except yaml.MarkedYAMLError as error:
        mark = (
            error.context_mark if (error.context or "").startswith(_BLAME_THE_START) else error.problem_mark
        )
        return None if mark is None else mark.index
    except yaml.YAMLError:
        pass
    return None


def _unreadable_head(body: object) -> FieldPath | None:
    """Return the first field that Helm itself decodes and that has the wrong type, if any."""
    if not isinstance(dig(body, "metadata"), dict | None):
        return ("metadata",)
    if not isinstance(dig(body, "metadata", "annotations"), dict | None):
        return "metadata", "annotations"
    annotations = [("metadata", "annotations", key) for key in dig_map(body, "metadata", "annotations")]
    paths = [("apiVersion",), ("kind",), ("metadata", "name"), *annotations]
    return next((path for path in paths if isinstance(dig(body, *path), dict | list)), None)
