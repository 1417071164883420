"""Gives the types of the built-in kinds, as a graph that is built as far as it is walked."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal, cast

from harness.kube.catalog import entry_for
from harness.kube.data import load

Shape = Literal[
    "object", "list", "map", "string", "boolean", "int32", "int64", "number",
    "bytes", "time", "microtime", "quantity", "int-or-string", "any",
]  # fmt: skip

# Go decodes these by hand, as one of several types.
_UNION_PREFIX = "JSONSchemaPropsOr"


@dataclass(frozen=True, eq=False)
class Type:
    """This is a Go type of the API in one minor version. Equal types are the same object."""

    shape: Shape
    minor: int
    id: str = ""
    """A named type's id is its package, version and name, such as `core.v1.PodSpec`."""
    name: str = ""
    """The name is the last part of the id, such as `PodSpec`."""
    item: "Type | None" = None
    """This is the type of a list's items or of a map's values."""
    merge_keys: tuple[str, ...] = ()
    """These fields tell a list's items apart."""

    @cached_property
    def fields(self) -> dict[str, "Type"]:
        return {name: type_for(self.minor, expression, keys) for name, expression, _, keys in self._rows()}

    @cached_property
    def required(self) -> tuple[str, ...]:
        """Return the fields that OpenAPI calls required. The server does without some of them."""
        return tuple(name for name, _, need, _ in self._rows() if need == "required")

    def child(self, step: str | int) -> "Type | None":
        """Return the type one step further along a field path."""
        return self.item or self.fields.get(str(step))

    def minors_with(self, field: str) -> list[int]:
        """Return every minor version in which this type has the field."""
        return sorted(minor for minors, row in self._history() if row[0] == field for minor in minors)

    def _rows(self) -> list[list[str]]:
        return [row for minors, row in self._history() if self.minor in minors]

    def _history(self) -> list[tuple[range, list[str]]]:
        rows = map(str.split, self._table().get(self.id, ()))
        return [(range(int(first), int(last) + 1), row) for first, last, *row in rows]

    def _table(self) -> Any:
        return load("types", self.minor)

    def __repr__(self) -> str:
        return f"<Type {self.id or self.shape}>"


def root_type(minor: int, api_version: str, kind: str) -> Type | None:
    """Return the type of a built-in kind that the version has, even if it is switched off by default."""
    entry = entry_for(minor, api_version, kind)
    return type_for(minor, entry.type_id) if entry else None


def type_for(minor: int, expression: str, merge_keys: str = "-") -> Type:
    """Return the type `core.v1.PodSpec`, `string`, `[]string` (a list) or `{}string` (a map)."""
    return _build(minor, expression, merge_keys)


@cache
def _build(minor: int, expression: str, merge_keys: str) -> Type:
    if expression.startswith(("[]", "{}")):
        keys = () if merge_keys == "-" else tuple(merge_keys.split(","))
        item = type_for(minor, expression[2:])
        return Type("list" if expression[0] == "[" else "map", minor, item=item, merge_keys=keys)
    if "." not in expression:
        return Type(cast(Shape, expression), minor)
    name = expression.rpartition(".")[2]
    return Type("any" if name.startswith(_UNION_PREFIX) else "object", minor, expression, name)
