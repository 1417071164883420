"""Checks an object's namespace, which the server looks at only if the kind has one."""

from collections.abc import Iterator

from harness.gocompat.names import is_dns_label
from harness.kube.catalog import entry_for
from harness.kube.crds import known_crds
from harness.model import Finding, Manifest, Release, Severity
from harness.model.paths import dig
from harness.rules.api.ids import INVALID_NAME
from harness.rules.api.node import quoted
from harness.rules.rule import check


@check(INVALID_NAME)
def namespace_names(release: Release) -> Iterator[Finding]:
    for manifest in release.manifests:
        if manifest.namespace and (problem := is_dns_label.problem(manifest.namespace)):
            namespaced = _is_namespaced(release, manifest)
            if namespaced is not False:
                message = f"namespace {quoted(manifest.namespace)} {problem}"
                severity = Severity.ERROR if namespaced else Severity.WARNING
                yield INVALID_NAME.finding(manifest, ("metadata", "namespace"), message, severity=severity)


def _is_namespaced(release: Release, manifest: Manifest) -> bool | None:
    if entry := entry_for(release.cluster.minor, manifest.api_version, manifest.kind):
        return entry.resource.namespaced
    crd = known_crds(release).get((manifest.group, manifest.kind))
    return None if crd is None else dig(crd.body, "spec", "scope") != "Cluster"
