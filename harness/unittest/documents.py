"""Splits rendered text into the documents that assertions look at."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from harness.gocompat import yaml_v3
from harness.gocompat.yaml import YamlError

YAML_SUFFIXES = (".yaml", ".yml", ".tpl")
TEXT_SUFFIX = ".txt"
RAW = "raw"
"""The document for a text file has only this key."""


class RenderedDocument(NamedTuple):
    template: str
    number: int
    """This is the document's `documentIndex`."""
    body: dict[Any, Any]
    """It is shared between tests: never change it."""
    text: str


def split_documents(text: str) -> Iterator[tuple[int, str]]:
    """Yield each document with its first line. As in helm-unittest, text may directly follow a `---`."""
    line = 1
    parts = re.split(r"^---", text, flags=re.MULTILINE)
    for number, part in enumerate(parts):
        body = part.rstrip(" \t\r\n") + "\n" if number + 1 < len(parts) else part
        start = len(body) - len(body.lstrip(" \t\r\n")) if number else 0
        yield line + body.count("\n", 0, start), body[start:]
        line += part.count("\n")


@lru_cache(maxsize=64)
def documents_of(template: str, text: str) -> list[RenderedDocument]:
    """Return the documents of one template's output, without the empty ones. Raises YamlError."""
    if template.endswith(TEXT_SUFFIX):
        return [RenderedDocument(template, 0, {RAW: text}, text)]
    found: list[RenderedDocument] = []
    for line, part in split_documents(text):
        try:
            body = yaml_v3.load(part)
        except YamlError as error:
            raise YamlError(error.cause, line + error.line - 1) from None
        if not isinstance(body, dict | None):
            raise YamlError("a document must be a map", line)
        if body:
            found.append(RenderedDocument(template, len(found), body, part))
    return found
