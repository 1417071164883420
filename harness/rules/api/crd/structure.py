"""Checks that a schema is structural: every field has a type, and combinators only constrain values."""

from harness.model import FieldPath, Json, Key
from harness.model.paths import dig, dig_map
from harness.rules.api.crd.nodes import COMBINATORS, CrdFaults, SchemaNode, SchemaTree

INT_OR_STRING = "x-kubernetes-int-or-string"
PRESERVES = "x-kubernetes-preserve-unknown-fields"
EMBEDDED = "x-kubernetes-embedded-resource"
_DESCRIBING = ("type", "title", "description", "nullable")
_RESOURCE_TYPES = {"apiVersion": "string", "kind": "string", "metadata": "object"}
_IGNORED_IN_METADATA = ("type", "properties", "default", "example", "externalDocs")
_INTEGER_OR_STRING = [{"type": "integer"}, {"type": "string"}]


def structure_faults(tree: SchemaTree) -> CrdFaults:
    extended = (keyword.startswith("x-kubernetes-") for node in tree.nodes for keyword in node.raw)
    if not (tree.prunes or any(extended)):
        return
    for node in tree.nodes:
        for path, why in _constraint(node) if node.is_constraint else _field(node):
            yield (*node.path, *path), why
    root = tree.nodes[0]
    for path, why in _root(root.raw):
        yield (*root.path, *path), why
    yield from _undeclared(root.raw, root.raw, root.path)


def _field(node: SchemaNode) -> CrdFaults:
    raw = node.raw
    kind = raw.get("type")
    if raw.get("$schema"):
        yield ("$schema",), "$schema is not supported in a CRD"
    if kind == "array" and not isinstance(raw.get("items"), dict):
        yield ("items",), "an array needs items"
    if raw.get(INT_OR_STRING) and (raw.get(PRESERVES) or raw.get(EMBEDDED)):
        yield (INT_OR_STRING,), "an int-or-string can't preserve unknown fields or embed a resource"
    if raw.get(EMBEDDED):
        if kind != "object":
            yield ("type",), "an embedded resource must have the type object"
        if not (raw.get("properties") or raw.get(PRESERVES)):
            yield ("properties",), f"an embedded resource needs properties or {PRESERVES}"
    elif not (kind or raw.get(INT_OR_STRING) or raw.get(PRESERVES)):
        yield ("type",), f"the schema needs a type, or `{PRESERVES}: true`"
    if raw.get(EMBEDDED) or node.parent is None:
        yield from _resource(raw)


def _resource(raw: Json) -> CrdFaults:
    if raw.get("additionalProperties") is not None:
        yield ("additionalProperties",), "a resource can't have additionalProperties"
    for name, kind in _RESOURCE_TYPES.items():
        if name in dig_map(raw, "properties") and dig(raw, "properties", name, "type") != kind:
            yield ("properties", Key(name), "type"), f"a resource's {name} must have the type {kind}"


def _root(raw: Json) -> CrdFaults:
    if raw.get("type") not in (None, "", "object"):
        yield ("type",), "the root of a schema must have the type object"
    metadata = dig_map(raw, "properties", "metadata")
    extra = [name for name in dig_map(metadata, "properties") if name not in ("name", "generateName")]
    extra += [keyword for keyword, value in metadata.items() if value and keyword not in _IGNORED_IN_METADATA]
    if extra:
        yield (
            ("properties", Key("metadata")),
            f"of metadata only name and generateName may be specified, not {extra[0]}",
        )


def _constraint(node: SchemaNode) -> CrdFaults:
    if _spells_int_or_string(node):
        return
    for keyword, value in node.raw.items():
        describes = value and (keyword in _DESCRIBING or keyword.startswith("x-kubernetes-"))
        if (
            describes
            or (keyword == "default" and value is not None)
            or (keyword == "additionalProperties" and value not in (None, False))
        ):
            yield (keyword,), f"{keyword} belongs outside of allOf, anyOf, oneOf and not"
    if "metadata" in dig_map(node.raw, "properties"):
        yield ("properties", Key("metadata")), "metadata can't be constrained in allOf, anyOf, oneOf or not"


def _spells_int_or_string(node: SchemaNode) -> bool:
    """Return whether the field or its first allOf has `anyOf: [{type: integer}, {type: string}]`."""
    parent = node.parent
    if parent is None or node.keyword != "anyOf" or parent.raw["anyOf"] != _INTEGER_OR_STRING:
        return False
    in_first_all_of = parent.path[-2:] == ("allOf", 0) and parent.parent and not parent.parent.is_constraint
    return not parent.is_constraint or bool(in_first_all_of)


def _undeclared(constraint: Json, declared: Json, path: FieldPath, nested: bool = False) -> CrdFaults:
    """Yield a fault for each field that only the root's combinators mention; the server looks no deeper."""
    for keyword in COMBINATORS:
        held = constraint.get(keyword)
        for index, child in enumerate(held if isinstance(held, list) else [held]):
            if isinstance(child, dict):
                at = (*path, keyword, index) if isinstance(held, list) else (*path, keyword)
                yield from _undeclared(child, declared, at, True)
    steps: list[FieldPath] = [("properties", Key(name)) for name in dig_map(constraint, "properties")]
    for step in [*steps, ("items",)] if nested else ():
        if isinstance(child := dig(constraint, *step), dict):
            if isinstance(own := dig(declared, *step), dict):
                yield from _undeclared(child, own, (*path, *step), True)
            elif not isinstance(declared.get("additionalProperties"), dict):
                yield (
                    (*path, *step),
                    f"{step[-1]} must also be declared outside of allOf, anyOf, oneOf and not",
                )
