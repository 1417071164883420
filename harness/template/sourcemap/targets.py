"""The place in Helm's output that a finding is about."""

import re
from typing import Any, NamedTuple

import yaml

from harness.gocompat.yaml import Loader, YamlError, load
from harness.model import FieldPath, Manifest
from harness.model.paths import dig, dig_map
from harness.template.sourcemap.align import documents
from harness.template.sourcemap.origins import field_lines

_INDENT = re.compile(r"[ \t]*")
_INDENT_AND_DASHES = re.compile(r"[ \t]*(?:-[ \t]+(?=\S))*")
_KEY = re.compile(r".*?:(?=\s|$)")
# The parser notices these only later, so the place where the token began says more.
_BLAME_THE_START = ("while scanning a simple key", "while scanning a quoted scalar", "while parsing a flow")


class Target(NamedTuple):
    document: str
    """Trimmed, as `align` needs it."""
    offset: int
    end: int | None = None
    """Where the field's text ends, if it is worth asking which value filled it."""
    value: Any = None
    partner: int | None = None
    """The offset of text that this clashes or belongs with: the line to name is the one that joins them."""


def _offset(text: str, line: int, skip: re.Pattern[str] = _INDENT_AND_DASHES) -> int:
    start = len(text) - len(text.split("\n", line - 1)[-1])
    match = skip.match(text, start)
    return match.end() if match else start


def _line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


def _target(text: str, offset: int, end: int | None, value: Any, partner: int | None) -> Target | None:
    for first, last in documents(text):
        if first <= offset < last:
            other = partner - first if partner is not None and partner >= first else None
            return Target(text[first:last], offset - first, end and min(end, last) - first, value, other)
    return None


def at_line(text: str, line: int, clashing_line: int | None = None) -> Target | None:
    offset = _offset(text, line)
    return _target(
        text, offset, _line_end(text, offset), None, clashing_line and _offset(text, clashing_line)
    )


def at_field(manifest: Manifest, path: FieldPath) -> Target | None:
    """A field, or its nearest parent that is written; the `kind` stands for the whole object."""
    text, lines = manifest.text, field_lines(manifest.text)
    while path and (*manifest.prefix, *path) not in lines:
        path = path[:-1]
    field = (*manifest.prefix, *(path or ("kind",)))
    line = lines.get(field) or lines.get(manifest.prefix, 1)
    offset = _offset(text, line, _INDENT if isinstance(field[-1], int) else _INDENT_AND_DASHES)
    outside = [at for other, at in lines.items() if at >= line and other[: len(field)] != field[: len(other)]]
    # A helper that supplies only the key's name did not write the field.
    colon = key.end() - 1 if isinstance(field[-1], str) and (key := _KEY.match(text, offset)) else None
    if not path or line in outside:
        return _target(text, offset, None, None, colon)
    end = _offset(text, min(outside), _INDENT) if outside else len(text)
    # Keep the spaces after the last word: an empty value stands there.
    end = _line_end(text, len(text[:end].rstrip()))
    return _target(text, offset, end, dig(manifest.body, *path), colon)


def at_fault(output: str) -> Target | None:
    """Where the first document that Helm can't read goes wrong."""
    for start, end in documents(output):
        text = output[start:end] + "\n"
        try:
            body = load(text)
        except YamlError as error:
            offset = min(_syntax_error(text) or _offset(text, error.line), len(text) - 2)
            word = max(text.rfind(" ", 0, offset), text.rfind("\n", 0, offset), 0)
            before = len(text[:word].rstrip("- \t\r\n")) - 1
            return _target(text, offset, _line_end(text, offset), None, before if before >= 0 else None)
        if path := _unreadable_head(body):
            return at_field(Manifest(body, text), path)
        if not isinstance(body, dict | None):
            return at_line(text, field_lines(text)[()])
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
    """Helm itself decodes these few fields, and needs a scalar in each."""
    if not isinstance(dig(body, "metadata"), dict | None):
        return ("metadata",)
    if not isinstance(dig(body, "metadata", "annotations"), dict | None):
        return "metadata", "annotations"
    annotations = [("metadata", "annotations", key) for key in dig_map(body, "metadata", "annotations")]
    paths = [("apiVersion",), ("kind",), ("metadata", "name"), *annotations]
    return next((path for path in paths if isinstance(dig(body, *path), dict | list)), None)
