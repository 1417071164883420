"""Splits a YAML or JSON stream into objects."""

import json
import re
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple, TypeVar

from harness.gocompat.yaml import Expansion, YamlError, line_of, read
from harness.model import FieldPath, Manifest, Unreadable
from harness.system.memoize import memoize

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

_SEPARATOR = re.compile(r"\n---(?=\s|\Z)(?:[ \t]*(?:#.*)?$)?", re.MULTILINE)
_OPENING_BRACE = re.compile(r"\s*\{")
_ESCAPES = re.compile(r"\\\\|(\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})")
# The cases of a chart mostly render the same documents.
_read = memoize(8 * 2**20, size=len)(read)


class Parsed(NamedTuple):
    manifests: tuple[Manifest, ...]
    unreadable: tuple[Unreadable, ...]

    @classmethod
    def joined(cls, parts: list["Parsed"]) -> "Parsed":
        return cls(
            tuple(manifest for part in parts for manifest in part.manifests),
            tuple(document for part in parts for document in part.unreadable),
        )


def split_documents(text: str) -> Iterator[tuple[int, str]]:
    """Yield each document's text, with the line that it starts on."""
    text = "\n" + text
    start, line = 1, 1
    for separator in _SEPARATOR.finditer(text):
        yield line, text[start : separator.start() + 1]
        end = separator.end() + text.startswith("\n", separator.end())
        line += text.count("\n", start, end)
        start = end
    yield line, text[start:]


def _with_json_apart(documents: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Split JSON objects that follow one another with no `---`, and join their surrogate escapes."""
    for line, text in documents:
        start = 0
        while (opening := _OPENING_BRACE.match(text, start)) and (
            end := _end_of_json(text, opening.end() - 1)
        ):
            yield line, _ESCAPES.sub(_join_halves, text[start:end])
            line, start = line + text.count("\n", start, end), end
        yield line, text[start:]


def _end_of_json(text: str, start: int) -> int | None:
    try:
        return json.JSONDecoder().raw_decode(text, start)[1]
    except (ValueError, RecursionError):
        return None


def _join_halves(escape: re.Match[str]) -> str:
    return "\\U" + format(ord(json.loads(f'"{escape[1]}"')), "08x") if escape[1] else escape[0]


def parse_manifests(text: str, file: str | None = None) -> Parsed:
    """Return the objects in a stream, with `kind: List` unwrapped, and the documents that are not objects."""
    manifests: list[Manifest] = []
    unreadable: list[Unreadable] = []
    aliased = Expansion()
    for line, part in _with_json_apart(split_documents(text)):
        if not part or part.isspace():
            continue
        try:
            document = _read(part)
            aliased = aliased.plus(document.aliased)
        except YamlError as error:
            unreadable.append(Unreadable(error.cause, file, line + error.line - 1))
            continue
        for prefix, body in _objects(document.value, ()):
            if not isinstance(body, dict):
                cause = f"expected an object, found {'a list' if isinstance(body, list) else 'a scalar'}"
                unreadable.append(Unreadable(cause, file, line + line_of(part, prefix) - 1))
                continue
            duplicates = tuple(
                duplicate._replace(path=duplicate.path[len(prefix) :])
                for duplicate in document.duplicates
                if duplicate.path[: len(prefix)] == prefix
            )
            manifests.append(Manifest(body, part, file, line, prefix, duplicates))
    return Parsed(tuple(manifests), tuple(unreadable))


def memoize_by_content(function: Callable[[Manifest, K], T]) -> Callable[[Manifest, K], T]:
    """Cache a function of an object and one more argument, for all objects read from the same text."""
    return memoize(
        8 * 2**20,
        key=lambda manifest, other: (manifest.content, other),
        size=lambda manifest, _: len(manifest.text) + 1,
    )(function)


def output_line(manifest: Manifest, path: FieldPath) -> int:
    """Return the line of a field in the manifest's file, or in its template's output."""
    return manifest.line + line_of(manifest.text, (*manifest.prefix, *path)) - 1


def _objects(value: Any, prefix: FieldPath) -> Iterator[tuple[FieldPath, Any]]:
    if value is None or value == {}:
        return
    if isinstance(value, dict) and str(value.get("kind")).endswith("List") and "items" in value:
        items = value["items"] or []
        if isinstance(items, list):
            for index, item in enumerate(items):
                yield from _objects(_typed_by_list(item, value), (*prefix, "items", index))
            return
    yield prefix, value


def _typed_by_list(item: Any, parent: dict[str, Any]) -> Any:
    """Give an item the type of its list, such as ConfigMapList, if it leaves its own out."""
    kind = parent["kind"].removesuffix("List")
    if kind and isinstance(item, dict) and not item.get("kind") and not item.get("apiVersion"):
        return {**item, "apiVersion": parent.get("apiVersion"), "kind": kind}
    return item
