"""Finds objects that stay in the release's namespace when all the workloads move to another."""

from collections.abc import Iterator

from harness.kube.catalog import resource_for
from harness.model import Finding, Release, Severity
from harness.rules.index.references import references, resolved
from harness.rules.index.workloads import Workloads
from harness.rules.ref.selectors import selections
from harness.rules.rule import Rule, check

STRAY = Rule(
    "ref/stray-namespace",
    Severity.WARNING,
    "An object has no namespace and so lands in the release's, while all the workloads are in another one.",
    "give it the same `metadata.namespace` as the workloads, or the release's namespace if that is meant",
    "kind: Role\nmetadata:\n  name: web   # the others have `namespace: {{ .Values.namespaceOverride }}`",
)


@check(STRAY)
def strays(release: Release) -> Iterator[Finding]:
    namespaces = release.derived(Workloads).namespaces
    if release.name is None or len(namespaces) != 1 or release.namespace in namespaces:
        return
    covered = _covered_by_other_rules(release)
    for manifest in release.manifests:
        resource = resource_for(release.cluster.minor, manifest.api_version, manifest.kind)
        unplaced = resource and resource.namespaced and not manifest.namespace and not manifest.hooks
        if unplaced and (manifest.kind, manifest.name) not in covered:
            lands = f"{manifest.ref} lands in namespace {release.namespace!r}"
            message = f"{lands}, but the workloads are in {min(namespaces)!r}"
            yield STRAY.finding(manifest, ("metadata", "namespace"), message)


def _covered_by_other_rules(release: Release) -> set[tuple[str, str]]:
    """Return the kind and name of both ends of each broken reference, and of whatever has a selector."""
    whole = {id(reference) for reference, _ in release.derived(resolved)}
    broken = [reference for reference in release.derived(references) if id(reference) not in whole]
    sources = [reference.source for reference in broken] + [s.source for s in release.derived(selections)]
    return {(reference.kind, reference.name) for reference in broken} | {(m.kind, m.name) for m in sources}
