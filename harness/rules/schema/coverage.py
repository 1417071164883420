"""Which objects no schema covers."""

from harness.kube.catalog import entry_for
from harness.kube.crds import known_crds
from harness.model import Manifest, Release


def unchecked_objects(release: Release) -> list[Manifest]:
    """The objects that are neither of a built-in kind nor defined by a CRD that we have."""
    crds = known_crds(release)
    return [
        manifest
        for manifest in release.manifests
        if not entry_for(release.cluster.minor, manifest.api_version, manifest.kind)
        and (manifest.group, manifest.kind) not in crds
    ]
