"""Which objects no schema covers."""

from harness.kube.catalog import entry_for
from harness.model import Manifest, Release
from harness.rules.schema.admissions import custom_resources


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
