"""Reads the fields of a suite's maps by type, and remembers the keys that nobody asked for."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from harness.gocompat.scalars import resolve
from harness.gocompat.yaml_v3 import LocatedDocument
from harness.gocompat.yaml_v3_writer import scalar_text
from harness.model import FieldPath, HarnessError
from harness.plan.yaml_document import YamlDocument

_TYPE_NAMES = {dict: "a map", list: "a list", int: "a whole number", bool: "true or false", str: "a string"}


class UnknownKey(NamedTuple):
    path: FieldPath
    line: int
    known: list[str]
    """The suite format allows these keys in that place."""


class Fields:
    """Reads the fields of one map of a suite. A field that is null counts as absent."""

    def __init__(self, parsed: LocatedDocument, file: str, data: Any, path: FieldPath = ()) -> None:
        self._parsed, self._path = parsed, path
        self._document = YamlDocument(parsed.value, file, parsed.lines)
        if not isinstance(data, dict | None):
            raise self.error(f"{_name_of(path)} must be a map")
        self.data: dict[Any, Any] = data or {}
        self._asked: set[str] = set()
        self._below: dict[FieldPath, Fields] = {}

    def line(self, *keys: str | int) -> int:
        return self._document.line(*self._path, *keys)

    def error(self, cause: str, *keys: str | int) -> HarnessError:
        return self._document.error(cause, *self._path, *keys)

    def get(self, key: str, wanted: type = object) -> Any:
        self._asked.add(key)
        value = self.data.get(key)
        if wanted is bool and isinstance(value, str):
            value = resolve(value)
        if value is not None and wanted not in (object, type(value)):
            raise self.error(f"`{key}` must be {_TYPE_NAMES[wanted]}", key)
        return value

    def allow(self, *keys: str) -> None:
        """Count the keys as known, although they may go unread."""
        self._asked.update(keys)

    def text(self, key: str) -> str:
        """Return a scalar as it was written, so that `1.10` stays that."""
        return self._spelling(self.get(key), key)

    def texts(self, key: str) -> list[str]:
        return [self._spelling(item, key, index) for index, item in enumerate(self.get(key, list) or ())]

    def section(self, key: str) -> "Fields":
        return self._child(self.get(key), key)

    def sections(self, key: str) -> list["Fields"]:
        items = enumerate(self.get(key, list) or ())
        return [self._child(item, key, index) for index, item in items if item is not None]

    def unknown_keys(self, skipping: str = "") -> Iterator[UnknownKey]:
        """Yield each key that was not asked for, here or in a section other than `skipping`."""
        for key in self.data:
            if key not in self._asked:
                yield UnknownKey((*self._path, scalar_text(key)), self.line(key), sorted(self._asked))
        for keys, fields in self._below.items():
            if keys[0] != skipping:
                yield from fields.unknown_keys()

    def _child(self, data: Any, *keys: str | int) -> "Fields":
        if keys not in self._below:
            self._below[keys] = Fields(self._parsed, self._document.file, data, (*self._path, *keys))
        return self._below[keys]

    def _spelling(self, value: Any, *keys: str | int) -> str:
        if isinstance(value, dict | list):
            raise self.error(f"{_name_of(keys)} must be a string", *keys)
        if value is None or isinstance(value, str):
            return value or ""
        return self._parsed.spellings.get((*self._path, *keys), scalar_text(value))


def _name_of(path: FieldPath) -> str:
    if not path:
        return "a suite"
    return f"an item of `{path[-2]}`" if isinstance(path[-1], int) and path[1:] else f"`{path[-1]}`"
