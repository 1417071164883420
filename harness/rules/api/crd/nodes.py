"""Finds a CRD's schemas, and lists the nodes of each."""

from collections.abc import Iterator
from typing import NamedTuple

from harness.kube.custom.schema import Schema
from harness.model import FieldPath, Json, Key, Manifest
from harness.model.paths import dig, dig_map, select

CrdFaults = Iterator[tuple[FieldPath, str]]
COMBINATORS = ("allOf", "anyOf", "oneOf", "not")
_PLAIN = frozenset({"type", "description", "format"})
_SCALARS = ("string", "integer", "boolean", "number")


class SchemaNode(NamedTuple):
    raw: Json
    path: FieldPath
    parent: "SchemaNode | None" = None
    keyword: str = ""
    """The parent holds this node under `properties`, `items`, `additionalProperties` or a combinator."""
    is_constraint: bool = False
    """A constraint lies within a combinator, where a schema may only restrict values."""

    def ancestry(self) -> Iterator[tuple["SchemaNode", "SchemaNode"]]:
        """Yield each parent with its child, from this node up."""
        node = self
        while node.parent:
            yield node.parent, node
            node = node.parent

    def as_schema(self) -> Schema:
        return Schema(self.raw, is_root=self.parent is None)


class SchemaTree(NamedTuple):
    nodes: list[SchemaNode]
    """The root comes first. Bare scalars, which have nothing to check, are left out."""
    minor: int
    is_legacy: bool
    """A legacy schema belongs to a v1beta1 CRD."""
    prunes: bool
    has_status: bool


def schemas_of(crd: Manifest, minor: int) -> Iterator[SchemaTree]:
    spec, is_legacy = dig_map(crd.body, "spec"), crd.api_version.endswith("v1beta1")
    prunes = not is_legacy or spec.get("preserveUnknownFields") is False
    holders = [(path, version, "schema") for path, version in select(spec, "versions", "*", at=("spec",))]
    if is_legacy:
        holders.append((("spec",), spec, "validation"))
    for path, holder, field in holders:
        if isinstance(raw := dig(holder, field, "openAPIV3Schema"), dict):
            nodes: list[SchemaNode] = []
            _collect(SchemaNode(raw, (*path, field, "openAPIV3Schema")), nodes)
            subresources = dig_map(holder, "subresources") or dig_map(spec, "subresources")
            yield SchemaTree(nodes, minor, is_legacy, prunes, subresources.get("status") is not None)


def _collect(node: SchemaNode, nodes: list[SchemaNode]) -> None:
    nodes.append(node)
    raw, path, _, _, is_constraint = node
    for keyword, held in raw.items():
        if keyword == "properties" and isinstance(held, dict):
            for name, child in held.items():
                if not isinstance(child, dict):
                    child = {}
                if is_constraint or not (child.get("type") in _SCALARS and child.keys() <= _PLAIN):
                    _collect(
                        SchemaNode(child, (*path, keyword, Key(name)), node, keyword, is_constraint), nodes
                    )
        elif isinstance(held, dict) and keyword in ("items", "additionalProperties", "not"):
            _collect(
                SchemaNode(held, (*path, keyword), node, keyword, is_constraint or keyword == "not"), nodes
            )
        elif isinstance(held, list) and keyword in COMBINATORS:
            for index, child in enumerate(held):
                if isinstance(child, dict):
                    _collect(SchemaNode(child, (*path, keyword, index), node, keyword, True), nodes)
