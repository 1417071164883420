"""Takes a custom resource through the server's steps, in the server's order."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from harness.gocompat.names import generated_name
from harness.kube.crds import crd_versions
from harness.kube.custom.coercion import defaulted, unknown_fields
from harness.kube.custom.constraints import Violation, violations
from harness.kube.custom.schema import RESOURCE_FIELDS, Schema, SchemaValue
from harness.model import FieldPath, Json, Manifest
from harness.model.paths import dig, dig_text

if TYPE_CHECKING:
    from harness.kube.custom.cel_rules import RuleFailure

CEL_SINCE = 25
RATCHETING_SINCE = 30
_NULLS_DROPPED_SINCE = 20
# After one of these the server evaluates no CEL rule, since the rule's types or cost would not hold.
_BLOCKING = frozenset({"type", "required", "enum", "format", "maxLength", "maxItems", "maxProperties"})


class Definition(NamedTuple):
    """A definition holds what admission needs from one version of a CRD."""

    schema: Schema
    prunes: bool
    subresources: Json


@dataclass(frozen=True)
class Admission:
    root: SchemaValue
    """This is the object as it is validated, with its defaults and its previous version."""
    unknown: list[FieldPath]
    violations: list[Violation]
    failures: "list[RuleFailure]"
    embedded: list[SchemaValue]
    unchanged: list[FieldPath]
    """An update leaves these paths as they were. The server lets old faults there pass (ratcheting)."""

    def is_excused(self, place: SchemaValue) -> bool:
        return any(place.path[: len(path)] == path for path in self.unchanged)


@lru_cache(maxsize=16)
def definition_in(crd: Manifest, version_name: str) -> Definition | None:
    """Return one version of a CRD, or None if the CRD does not serve it."""
    for version in crd_versions(crd.body):
        if version.name == version_name and version.served:
            preserves = dig(crd.body, "spec", "preserveUnknownFields")
            prunes = preserves is False or (preserves is None and not crd.api_version.endswith("v1beta1"))
            return Definition(
                Schema(version.schema, is_root=True), prunes and bool(version.schema), version.subresources
            )
    return None


def admit(body: Json, definition: Definition, minor: int, old_body: Json | None = None) -> Admission:
    """Prune, default and validate a custom resource. Raise TooManyDefaults or RegexTooLarge at a limit."""
    schema = definition.schema
    old = old_body and _prepared(old_body, definition, minor)
    root = SchemaValue(schema, (), _prepared(body, definition, minor), old)
    places = [place for place in root.descendants() if place.value is not None]
    ratchets = old_body is not None and minor >= RATCHETING_SINCE
    admission = Admission(
        root,
        unknown=list(unknown_fields(body, schema)) if definition.prunes else [],
        violations=[*violations(root, minor), *_scale(root, definition.subresources)],
        failures=[],
        embedded=[place for place in places if place.schema.is_embedded and isinstance(place.value, dict)],
        unchanged=[place.path for place in places if ratchets and place.value == place.old],
    )
    blocked = any(
        each.keyword in _BLOCKING and not admission.is_excused(each.place) for each in admission.violations
    )
    if minor >= CEL_SINCE and not blocked and (ruled := [place for place in places if place.schema.rules]):
        from harness.kube.custom.cel_rules import failed_rules

        admission.failures.extend(failed_rules(ruled))
    return admission


def _prepared(body: Json, definition: Definition, minor: int) -> Json:
    drop_nulls = definition.prunes and minor >= _NULLS_DROPPED_SINCE
    value: Json = defaulted(body, definition.schema, drop_nulls=drop_nulls)
    value.update({name: body[name] for name in RESOURCE_FIELDS if body.get(name) is not None})
    if (prefix := dig_text(body, "metadata", "generateName")) and not dig(body, "metadata", "name"):
        value["metadata"] = {**body["metadata"], "name": generated_name(prefix)}
    if definition.subresources.get("status") is not None:
        value.pop("status", None)
    return value


def _scale(root: SchemaValue, subresources: Json) -> Iterator[Violation]:
    path = tuple(dig_text(subresources, "scale", "specReplicasPath").split(".")[1:])
    replicas: Any = dig(root.value, *path) if path else None
    if type(replicas) is int and not 0 <= replicas < 2**31:
        yield Violation("scale", root, f"{replicas} is no number of replicas for the scale subresource", path)
