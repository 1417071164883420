"""Wraps a CRD's `openAPIV3Schema` so that it is safe to read whatever shape the CRD has."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from harness.model import FieldPath, Json, Key
from harness.model.paths import dig_list, dig_map, dig_text

RESOURCE_FIELDS = ("apiVersion", "kind", "metadata")


class Schema:
    def __init__(self, raw: Json, *, is_root: bool = False) -> None:
        self.raw = raw
        self.type = dig_text(raw, "type")
        self.format = dig_text(raw, "format")
        self.default = raw.get("default")
        self.nullable = raw.get("nullable") is True
        self.is_int_or_string = raw.get("x-kubernetes-int-or-string") is True
        self.preserves_unknown = raw.get("x-kubernetes-preserve-unknown-fields") is True
        self.is_embedded = raw.get("x-kubernetes-embedded-resource") is True
        self.is_resource = is_root or self.is_embedded
        """A resource has `apiVersion`, `kind` and `metadata`, whether or not its schema lists them."""
        self.list_type = dig_text(raw, "x-kubernetes-list-type")

    @cached_property
    def fields(self) -> dict[str, "Schema"]:
        properties = dig_map(self.raw, "properties")
        return {name: Schema(dig_map(properties, name)) for name in properties}

    @cached_property
    def items(self) -> "Schema | None":
        return self._nested("items")

    @cached_property
    def values(self) -> "Schema | None":
        """Return the schema of a map's values."""
        return self._nested("additionalProperties")

    def _nested(self, keyword: str) -> "Schema | None":
        nested = self.raw.get(keyword)
        return Schema(nested) if isinstance(nested, dict) else None

    def child(self, step: str | int) -> "Schema | None":
        return self.items if isinstance(step, int) else self.fields.get(step) or self.values

    def descendant(self, path: FieldPath) -> "Schema | None":
        return self if not path else (child := self.child(path[0])) and child.descendant(path[1:])

    def names(self, keyword: str) -> list[str]:
        return [name for name in dig_list(self.raw, keyword) if isinstance(name, str)]

    def number(self, keyword: str) -> Any:
        number = self.raw.get(keyword)
        return number if type(number) in (int, float) else None

    def alternatives(self, keyword: str) -> list["Schema"]:
        return [Schema(each) for each in dig_list(self.raw, keyword) if isinstance(each, dict)]

    @property
    def map_keys(self) -> list[str]:
        return self.names("x-kubernetes-list-map-keys") if self.list_type == "map" else []

    @property
    def rules(self) -> list[Json]:
        return [
            rule for rule in dig_list(self.raw, "x-kubernetes-validations") if dig_text(rule, "rule").strip()
        ]


class SchemaValue(NamedTuple):
    """This pairs a value with its schema and, in an update, with the value that it replaces."""

    schema: Schema
    path: FieldPath
    value: Any
    old: Any = None

    def children(self) -> Iterator["SchemaValue"]:
        schema, path, value, old = self
        if isinstance(value, dict):
            for name, item in value.items():
                if child := schema.child(name):
                    before = old.get(name) if isinstance(old, dict) else None
                    yield SchemaValue(
                        child, (*path, name if name in schema.fields else Key(name)), item, before
                    )
        elif isinstance(value, list) and schema.items:
            # Only the items of a list with keys can be told again after an update.
            keys = schema.map_keys
            earlier = {key_of(item, keys): item for item in old} if keys and isinstance(old, list) else {}
            for index, item in enumerate(value):
                yield SchemaValue(
                    schema.items, (*path, index), item, earlier.get(key_of(item, keys)) if earlier else None
                )

    def descendants(self) -> Iterator["SchemaValue"]:
        """Yield this value and every one below it."""
        yield self
        if isinstance(self.value, dict | list):
            for child in self.children():
                yield from child.descendants()


def key_of(item: Any, keys: list[str]) -> str:
    return repr([item.get(key) for key in keys] if isinstance(item, dict) else item)
