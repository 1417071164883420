"""Finds objects that stay in the release's namespace when all the workloads move to another."""

from collections.abc import Iterator

from harness.kube.catalog import resource_for
from harness.model import Finding, Manifest, Release, Severity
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
    for manifest in left_behind(release):
        if not manifest.namespace:
            lands = f"{manifest.ref} lands in namespace {release.namespace!r}"
            message = f"{lands}, but the workloads are in {min(release.derived(Workloads).namespaces)!r}"
            yield STRAY.finding(manifest, ("metadata", "namespace"), message)


def left_behind(release: Release) -> Iterator[Manifest]:
    """Yield the objects in the release's namespace, if all workloads are in another and no rule says more."""
    namespaces = release.derived(Workloads).namespaces
    if release.name is None or len(namespaces) != 1 or release.namespace in namespaces:
        return
    covered = _covered_by_other_rules(release)
    for manifest in release.manifests:
        resource = resource_for(release.cluster.minor, manifest.api_version, manifest.kind)
        is_namespaced = resource.namespaced if resource else bool(manifest.namespace)
        stays = release.namespace_of(manifest) == release.namespace and not manifest.hooks
        if is_namespaced and stays and (manifest.kind, manifest.name) not in covered:
            yield manifest


def _covered_by_other_rules(release: Release) -> set[tuple[str, str]]:
    """Return the kind and name of both ends of each broken reference, and of whatever has a selector."""
    whole = {id(reference) for reference, _ in release.derived(resolved)}
    broken = [reference for reference in release.derived(references) if id(reference) not in whole]
    sources = [reference.source for reference in broken] + [s.source for s in release.derived(selections)]
    return {(reference.kind, reference.name) for reference in broken} | {(m.kind, m.name) for m in sources}
