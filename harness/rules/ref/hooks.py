"""Finds references to objects that Helm has not created yet, or has already deleted."""

from collections.abc import Iterator

from harness.model import Finding, Manifest, Release, Severity
from harness.model.paths import dig_text
from harness.rules.index.inventory import Inventory, is_test
from harness.rules.index.references import resolved
from harness.rules.index.workloads import Workloads
from harness.rules.rule import Rule, check

HOOK_ORDER = Rule(
    "ref/hook-order",
    Severity.ERROR,
    "A pod needs an object that does not exist when it starts, because one of the two is a Helm hook.",
    "make what a pre-install hook needs a hook of lower weight; keep what lasting pods need out of hooks "
    "that Helm deletes",
    "kind: Job\nmetadata:\n  annotations: {helm.sh/hook: pre-install}\n"
    "# ...and its ServiceAccount is an ordinary object, which Helm creates after the hook",
)


@check(HOOK_ORDER)
def hook_order(release: Release) -> Iterator[Finding]:
    inventory = release.derived(Inventory)
    reported = set()
    for reference, target in release.derived(resolved):
        source = reference.source
        if not (source.hooks or target.hooks) or reference.optional or reference.often_external:
            continue
        if source not in release.derived(Workloads).by_owner or (source, target) in reported:
            continue
        identity = target.kind, reference.namespace, target.name
        versions = [
            m for m in inventory.named(target.name) if (m.kind, inventory.namespace_of(m), m.name) == identity
        ]
        causes = [_cause(source, version) for version in versions]
        exists = identity in release.derived(_declared) or inventory.provided(*identity)
        if causes and all(causes) and not exists:
            reported.add((source, target))
            yield HOOK_ORDER.finding(source, reference.path, f"{reference} {causes[0]}")


def _declared(release: Release) -> frozenset[tuple[str, str, str]]:
    return frozenset((m.kind, release.namespace_of(m), m.name) for m in release.cluster.objects)


def _cause(source: Manifest, target: Manifest) -> str | None:
    # Helm waits only for Jobs and Pods; other hooks recover once the object appears.
    if "pre-install" in source.hooks and source.kind in ("Job", "Pod"):
        if "pre-install" not in target.hooks:
            return "is created only after this pre-install hook has finished, so the install hangs"
        if _weight(target) > _weight(source):
            return "is a hook of higher weight, created only after this one has finished"
    if not source.hooks and is_test(target):
        return "is a test hook, which exists only once `helm test` has run"
    if not source.hooks and "hook-succeeded" in dig_text(target.annotations, "helm.sh/hook-delete-policy"):
        return "is a hook that Helm deletes as soon as the hooks have succeeded"
    return None


def _weight(hook: Manifest) -> int:
    try:
        return int(str(hook.annotations.get("helm.sh/hook-weight")))
    except ValueError:
        return 0
