"""Validates each custom resource of a release against its CRD, once for all the rules that ask."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from harness.gocompat.regex import RegexTooLarge
from harness.kube.catalog import builtin_groups, entry_for
from harness.kube.crds import GroupKind, installed_crds, known_crds
from harness.kube.custom.admission import Admission, Definition, admit, definition_in
from harness.kube.custom.coercion import TooManyDefaults
from harness.kube.custom.schema import Schema
from harness.lifecycle import outcome_of
from harness.model import Finding, Json, Manifest, Release, Severity

ONLY_WHEN_NEW = "this upgrade passes, but a fresh install is refused"


class CustomResource(NamedTuple):
    manifest: Manifest
    admission: Admission | None
    doubt: str | None
    """This says why the cluster's CRD may not be the one that we used."""
    obstacle: str = ""
    """If the object could not be validated against its CRD, this says why."""

    def qualified(self, finding: Finding) -> Finding:
        return softened(finding, self.doubt) if self.doubt else finding


def softened(finding: Finding, reason: str) -> Finding:
    return replace(finding, severity=Severity.WARNING, message=f"{finding.message} ({reason})")


def custom_resources(release: Release) -> list[CustomResource]:
    return release.derived(_custom_resources)


def _custom_resources(release: Release) -> list[CustomResource]:
    return list(_admitted(release))


def _admitted(release: Release) -> Iterator[CustomResource]:
    crds, minor = known_crds(release), release.cluster.minor
    before = _former_bodies(release)
    for manifest in release.manifests:
        defined = manifest.group, manifest.kind
        definition, doubt = None, None
        if schema := release.schemas.get(kind_label(manifest)):
            definition = Definition(Schema(schema, is_root=True), prunes=True, subresources={})
        elif defined in crds and not entry_for(minor, manifest.api_version, manifest.kind):
            definition = definition_in(crds[defined], manifest.api_version.rpartition("/")[2])
            doubt = None if defined in installed_crds(release) else "by the CRD that another chart here ships"
        if definition:
            try:
                yield CustomResource(
                    manifest, admit(manifest.body, definition, minor, before.get(manifest)), doubt
                )
            except (TooManyDefaults, RegexTooLarge) as error:
                yield CustomResource(manifest, None, doubt, str(error))


def _former_bodies(release: Release) -> dict[Manifest, Json]:
    if release.previous is None:
        return {}
    # We can't convert between a CRD's versions.
    writes = outcome_of(release).writes
    return {new: old.body for new, old, _ in writes if old and old.api_version == new.api_version}


def kind_label(manifest: Manifest) -> str:
    return f"{manifest.api_version} {manifest.kind}"


def undefined_objects(manifests: Iterable[Manifest], crds: Container[GroupKind]) -> list[Manifest]:
    """Return the objects whose kind only a CRD can define, and none of `crds` does."""
    custom = (each for each in manifests if each.kind and "." in each.group)
    return [
        each for each in custom if each.group not in builtin_groups() and (each.group, each.kind) not in crds
    ]


def unchecked_objects(release: Release) -> list[Manifest]:
    """Return the objects that are of no built-in kind, and that we could not check in full against a CRD."""
    checked = {
        resource.manifest
        for resource in custom_resources(release)
        if resource.admission and all(failure.is_checked for failure in resource.admission.failures)
    }
    return [
        manifest
        for manifest in release.manifests
        if manifest not in checked
        and not entry_for(release.cluster.minor, manifest.api_version, manifest.kind)
    ]
