"""Decides whether Helm may adopt an object that exists before the release has it."""

from collections.abc import Iterator

from harness.lifecycle.outcome import Fault, FaultKind
from harness.lifecycle.store import Origin, Stored
from harness.model import Json, Manifest, Release

_RELEASE_NAME, _RELEASE_NAMESPACE = "meta.helm.sh/release-name", "meta.helm.sh/release-namespace"
_MAKERS = {
    Origin.KUBERNETES: "Kubernetes makes it",
    Origin.USER: "it is the release's namespace, which must exist before the install",
    Origin.CRDS_FOLDER: "it was installed from `crds/`",
    Origin.HOOK: "the previous release made it as a hook",
    Origin.DECLARED: "the declared cluster has it",
}


def ownership_metadata(release_name: str | None, namespace: str) -> Json:
    """Return the metadata that Helm adds to a release's ordinary objects, and knows them by."""
    return {
        "labels": {"app.kubernetes.io/managed-by": "Helm"},
        "annotations": {_RELEASE_NAME: release_name, _RELEASE_NAMESPACE: namespace},
    }


def ownership_fault(manifest: Manifest, stored: Stored, release: Release) -> Iterator[Fault]:
    existing = stored.manifest
    name, namespace = (existing.annotations.get(key) for key in (_RELEASE_NAME, _RELEASE_NAMESPACE))
    # Manifests that were rendered elsewhere may be of whichever release the object names.
    owner = (release.name, release.namespace) if release.name else (name, namespace or release.namespace)
    wanted = ownership_metadata(*owner)
    is_ours = (
        wanted["labels"].items() <= existing.labels.items()
        and wanted["annotations"].items() <= existing.annotations.items()
    )
    if is_ours or stored.origin not in _MAKERS:
        return
    maker, unless = _MAKERS[stored.origin], ""
    if name and (name, namespace or release.namespace) != owner:
        maker = f"it belongs to the release {name!r}" + (f" in {namespace!r}" if namespace else "")
    elif stored.origin is Origin.DECLARED:
        # An object is often declared only so that `lookup` finds it.
        unless = "the real one has Helm's label and annotations"
    elif stored.may_expire:
        unless = "the Job has expired by then"
    message = f"{manifest.ref} already exists, and the release doesn't own it: {maker}"
    yield Fault(FaultKind.NOT_OWNED, manifest, ("metadata", "name"), message, unless)
