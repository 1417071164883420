"""The valid manifests that mutations start from, fitted to a version."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from harness.kube.catalog import resource_for
from harness.kube.crds import crd_versions, crds_by_kind
from harness.kube.manifests import parse_manifests
from harness.kube.schemas import Type, root_type, type_for
from harness.model import Json, Manifest

_SHAPES = {"integer": "int64", "array": "list"}


@dataclass(eq=False)
class CustomType:
    """A CRD's schema, in the terms of a built-in `Type`."""

    shape: str
    id: str = ""
    fields: dict[str, "AnyType"] = field(default_factory=dict)
    item: "CustomType | None" = None
    required: tuple[str, ...] = ()
    examples: tuple[Any, ...] = ()
    """Values at and just beyond the schema's bounds."""


AnyType = Type | CustomType


class Seed(NamedTuple):
    body: Json
    type: AnyType
    crds: tuple[Manifest, ...] = ()


def load_seeds(minor: int) -> list[Seed]:
    """Every seed whose kind the version serves, without the fields that the version lacks."""
    files = sorted(Path(__file__).with_name("manifests").glob("*.yaml"))
    manifests = [manifest for file in files for manifest in parse_manifests(file.read_text()).manifests]
    crds = crds_by_kind(manifests)
    seeds = []
    for manifest in manifests:
        if crd := crds.get((manifest.group, manifest.kind)):
            custom = _custom_type(crd_versions(crd.body)[-1].schema)
            custom.fields["metadata"] = type_for(minor, "meta.v1.ObjectMeta")
            seeds.append(Seed(manifest.body, custom, (crd,)))
        elif resource_for(minor, manifest.api_version, manifest.kind):
            root = root_type(minor, manifest.api_version, manifest.kind)
            assert root
            seeds.append(Seed(_known_part(manifest.body, root), root))
    return seeds


def _known_part(value: Any, of: Type) -> Any:
    if of.shape == "list":
        return [_known_part(item, of.item or of) for item in value]
    if of.shape in ("object", "map"):
        return {key: _known_part(item, child) for key, item in value.items() if (child := of.child(key))}
    return value


def _custom_type(schema: Json) -> CustomType:
    shape = _SHAPES.get(schema.get("type", ""), schema.get("type", "int-or-string"))
    item = schema.get("items") or schema.get("additionalProperties")
    if shape == "object" and "properties" not in schema:
        shape = "map"
    examples = list(schema.get("enum", ()))
    for step in (-1, 0, 1):
        examples += [schema[bound] + step for bound in ("minimum", "maximum") if bound in schema]
        examples += ["a" * (schema[bound] + step) for bound in ("minLength", "maxLength") if bound in schema]
    return CustomType(
        shape,
        fields={name: _custom_type(child) for name, child in schema.get("properties", {}).items()},
        item=_custom_type(item) if item else CustomType("any") if shape == "map" else None,
        required=tuple(schema.get("required", ())),
        examples=tuple(examples),
    )
