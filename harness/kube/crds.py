"""Reads CustomResourceDefinitions, v1 and v1beta1, and finds the one that defines an object."""

from collections import ChainMap
from collections.abc import Iterable, Mapping, MutableMapping
from typing import NamedTuple, cast

from harness.kube.catalog import Resource
from harness.model import Json, Manifest, Release
from harness.model.paths import dig_list, dig_map, dig_text

CRD_KIND = "CustomResourceDefinition"
CRD_GROUP = "apiextensions.k8s.io"
GroupKind = tuple[str, str]


class CrdVersion(NamedTuple):
    name: str
    served: bool
    schema: Json
    """This is the version's `openAPIV3Schema`, which is empty if it has none."""
    subresources: Json
    declaration: Json
    """This is the version's item in `spec.versions`."""


def is_crd(manifest: Manifest) -> bool:
    return manifest.kind == CRD_KIND and manifest.group == CRD_GROUP


def defined_kind(crd_body: Json) -> GroupKind:
    return dig_text(crd_body, "spec", "group"), dig_text(crd_body, "spec", "names", "kind")


def crd_versions(crd_body: Json) -> list[CrdVersion]:
    """Return a CRD's versions, each with the settings that v1beta1 declares once for all of them."""
    spec = dig_map(crd_body, "spec")
    declared = dig_list(spec, "versions") or [{"name": spec.get("version"), "served": True, "storage": True}]
    return [
        CrdVersion(
            version["name"],
            version.get("served") is True,
            dig_map(version, "schema", "openAPIV3Schema") or dig_map(spec, "validation", "openAPIV3Schema"),
            dig_map(version, "subresources") or dig_map(spec, "subresources"),
            version,
        )
        for version in declared
        if dig_text(version, "name")
    ]


def crd_resources(crd_body: Json) -> tuple[Resource, ...]:
    """Return the resources that a CRD adds to a server, one for each served version."""
    group, kind = defined_kind(crd_body)
    plural = dig_text(crd_body, "spec", "names", "plural")
    if not (group and kind and plural):
        return ()
    singular = dig_text(crd_body, "spec", "names", "singular") or kind.lower()
    namespaced = dig_text(crd_body, "spec", "scope") != "Cluster"
    return tuple(
        Resource(group, version.name, kind, plural, singular, namespaced, _subresources(version))
        for version in crd_versions(crd_body)
        if version.served
    )


def _subresources(version: CrdVersion) -> tuple[str, ...]:
    return tuple(name for name in ("scale", "status") if version.subresources.get(name) is not None)


def crds_by_kind(manifests: Iterable[Manifest]) -> dict[GroupKind, Manifest]:
    return {defined_kind(manifest.body): manifest for manifest in manifests if is_crd(manifest)}


def installed_crds(release: Release) -> Mapping[GroupKind, Manifest]:
    """Return the CRDs that the cluster surely has after the install; the release's own win."""
    return release.derived(_installed)


def _installed(release: Release) -> dict[GroupKind, Manifest]:
    return crds_by_kind((*release.cluster.objects, *release.cluster.crds, *release.manifests))


def known_crds(release: Release) -> Mapping[GroupKind, Manifest]:
    """Return the installed CRDs, then those of the repository's other charts."""
    layers = installed_crds(release), release.repository_crds
    return ChainMap(*cast(tuple[MutableMapping[GroupKind, Manifest], ...], layers))
