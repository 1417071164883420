"""Checks a CRD apart from its schemas: names, versions, conversion, columns and subresources."""

import re
from collections.abc import Iterator

from harness.gocompat.names import is_dns1035_label, is_dns_subdomain
from harness.gocompat.urls import parse_request_uri
from harness.kube.crds import crd_versions
from harness.kube.custom.schema import Schema
from harness.model import FieldPath, Json, Manifest
from harness.model.paths import dig, dig_list, dig_map, dig_text, select
from harness.rules.api.crd.conversion import conversion_faults
from harness.rules.api.crd.nodes import CrdFaults

APPROVAL = "api-approved.kubernetes.io"
_PROTECTED_GROUP = re.compile(r"(?:.*\.)?(?:k8s|kubernetes)\.io")
_COLUMN_TYPES = ("integer", "number", "string", "boolean", "date")
_COLUMN_FORMATS = ("int32", "int64", "float", "double", "byte", "date", "date-time", "password")
_SCALE_PATHS = {
    "specReplicasPath": (".spec.",),
    "statusReplicasPath": (".status.",),
    "labelSelectorPath": (".spec.", ".status."),
}
_PER_VERSION = {
    "schema": "validation",
    "subresources": "subresources",
    "additionalPrinterColumns": "additionalPrinterColumns",
}
_LONGEST_WARNING = 256
_SELECTABLE_SINCE, _MOST_SELECTABLE = 31, 8


def spec_faults(crd: Manifest, minor: int) -> CrdFaults:
    spec, is_legacy = dig_map(crd.body, "spec"), crd.api_version.endswith("v1beta1")
    group, plural = dig_text(spec, "group"), dig_text(spec, "names", "plural")
    if crd.name and group and plural and crd.name != f"{plural}.{group}":
        yield ("metadata", "name"), f"the name must be {plural}.{group}: the plural, then the group"
    if (
        not is_legacy
        and _PROTECTED_GROUP.fullmatch(group)
        and not _is_approval(dig_text(crd.annotations, APPROVAL))
    ):
        why = f"the group {group} needs the annotation {APPROVAL}: a URL, or 'unapproved' and a reason"
        yield ("metadata", "annotations", APPROVAL), why
    parts = (
        _general(spec, is_legacy),
        _names(dig_map(spec, "names")),
        _versions(spec, is_legacy),
        conversion_faults(spec, is_legacy),
    )
    for part in (*parts, _selectable(crd.body) if minor >= _SELECTABLE_SINCE else ()):
        yield from ((("spec", *path), why) for path, why in part)


def _is_approval(text: str) -> bool:
    url = parse_request_uri(text)
    return text.startswith("unapproved") or bool(url and url.scheme and url.host)


def _general(spec: Json, is_legacy: bool) -> CrdFaults:
    group = dig_text(spec, "group")
    if not is_dns_subdomain(group) or "." not in group:
        yield ("group",), "the group must be a lower-case DNS name with at least one dot"
    if spec.get("scope") not in ("Namespaced", "Cluster") and (spec.get("scope") or not is_legacy):
        yield ("scope",), "the scope must be Namespaced or Cluster"
    if spec.get("preserveUnknownFields") is True and not is_legacy:
        yield (
            ("preserveUnknownFields",),
            "it can't be true: set x-kubernetes-preserve-unknown-fields in the schema",
        )
    if is_legacy:
        yield from _presentation(spec, (), "JSONPath")


def _names(names: Json) -> CrdFaults:
    written = [
        (("names", field), dig_text(names, field)) for field in ("plural", "singular", "kind", "listKind")
    ]
    for path, name in written:
        if not name and path[1] in ("plural", "kind"):
            yield path, f"the {path[1]} is missing"
        elif name and (why := is_dns1035_label.problem(name.lower() if "kind" in path[1].lower() else name)):
            yield path, f"{name!r} {why}"
    for field in ("shortNames", "categories"):
        for index, name in enumerate(dig_list(names, field)):
            if why := is_dns1035_label.problem(str(name or "")):
                yield ("names", field, index), f"{name!r} {why}"
    if names.get("kind") and names["kind"] == names.get("listKind"):
        yield ("names", "listKind"), "the listKind must differ from the kind"


def _versions(spec: Json, is_legacy: bool) -> CrdFaults:
    versions = [dig_map(version) for version in dig_list(spec, "versions")]
    if is_legacy:
        yield from _legacy_versions(spec, versions)
        if not versions and spec.get("version"):
            return
    names = [dig_text(version, "name") for version in versions]
    if len(set(names)) < len(names):
        yield ("versions",), "two versions have the same name"
    if (stored := sum(version.get("storage") is True for version in versions)) != 1:
        yield ("versions",), f"exactly one version must have `storage: true`, and {stored} have"
    needs_schema = not is_legacy or (
        spec.get("preserveUnknownFields") is False and not spec.get("validation")
    )
    for index, version in enumerate(versions):
        at: FieldPath = ("versions", index)
        if why := is_dns1035_label.problem(names[index]):
            yield (*at, "name"), f"{names[index]!r} {why}"
        if needs_schema and dig(version, "schema", "openAPIV3Schema") is None:
            yield (*at, "schema", "openAPIV3Schema"), "the version needs a schema"
        if isinstance(warning := version.get("deprecationWarning"), str):
            if not version.get("deprecated"):
                yield (*at, "deprecationWarning"), "only a version with `deprecated: true` can have a warning"
            elif not 0 < len(warning.encode()) <= _LONGEST_WARNING or not warning.isprintable():
                yield (*at, "deprecationWarning"), f"it must be one line of 1 to {_LONGEST_WARNING} bytes"
        yield from _presentation(version, at, "JSONPath" if is_legacy else "jsonPath")


def _legacy_versions(spec: Json, versions: list[Json]) -> CrdFaults:
    if first := dig_text(spec, "version"):
        if why := is_dns1035_label.problem(first):
            yield ("version",), f"{first!r} {why}"
        if versions and versions[0].get("name") != first:
            yield ("version",), "the version must be the first of the versions"
    if spec.get("preserveUnknownFields") is False and not versions and not spec.get("validation"):
        yield ("validation",), "a CRD that prunes unknown fields needs a schema"
    for field, shared in _PER_VERSION.items():
        own = [version.get(field) for version in versions]
        if any(own) and spec.get(shared):
            yield (shared,), f"{shared} can't be set both here and in a version"
        if any(own) and all(each == own[0] for each in own):
            yield ("versions",), f"every version has the same {field}: set spec.{shared} instead"


def _presentation(holder: Json, at: FieldPath, path_field: str) -> CrdFaults:
    for index, column in enumerate(dig_list(holder, "additionalPrinterColumns")):
        for field, why in _column(dig_map(column), path_field):
            yield (*at, "additionalPrinterColumns", index, field), why
    if isinstance(scale := dig(holder, "subresources", "scale"), dict):
        for field, starts in _SCALE_PATHS.items():
            path = dig_text(scale, field)
            if not path.startswith(starts) and (path or field != "labelSelectorPath"):
                yield (*at, "subresources", "scale", field), f"{field} must start with {' or '.join(starts)}"


def _column(column: Json, path_field: str) -> Iterator[tuple[str, str]]:
    if not column.get("name"):
        yield "name", "the column needs a name"
    if column.get("type") not in _COLUMN_TYPES:
        yield "type", f"a column's type must be one of {', '.join(_COLUMN_TYPES)}"
    if column.get("format") not in (None, "", *_COLUMN_FORMATS):
        yield "format", f"a column's format must be one of {', '.join(_COLUMN_FORMATS)}"
    if not dig_text(column, path_field).startswith("."):
        yield path_field, f"a column's {path_field} must start with a dot"


def _selectable(crd_body: Json) -> CrdFaults:
    for index, version in enumerate(crd_versions(crd_body)):
        at: FieldPath = ("versions", index, "selectableFields")
        paths = [
            dig_text(field, "jsonPath") for _, field in select(version.declaration, "selectableFields", "*")
        ]
        if len(paths) > _MOST_SELECTABLE or len(set(paths)) < len(paths):
            yield at, f"a version can have at most {_MOST_SELECTABLE} selectable fields, each once"
        for place, path in enumerate(paths):
            start, *steps = path.split(".")
            field = (
                None
                if start or steps[:1] == ["metadata"]
                else Schema(version.schema).descendant(tuple(steps))
            )
            if field is None or field.type not in ("string", "integer", "boolean"):
                yield (
                    (*at, place, "jsonPath"),
                    f"{path!r} is not a string, integer or boolean field outside metadata",
                )
