"""Finds references to objects that Helm has not created yet, or has already deleted."""

from collections.abc import Iterator

from harness.lifecycle import Outcome, install_of
from harness.model import Finding, Release, Severity
from harness.rules.index.inventory import Inventory, is_test
from harness.rules.index.references import resolved
from harness.rules.index.workloads import Workloads
from harness.rules.install.missing import is_hook_order, missing_objects
from harness.rules.install.verdicts import failing
from harness.rules.rule import Rule, check

HOOK_ORDER = Rule(
    "ref/hook-order",
    Severity.ERROR,
    "On an install, a pod needs an object that does not exist when it starts, because one of the two is a "
    "Helm hook.",
    "make what a pre-install hook needs a hook of lower weight; keep what lasting pods need out of hooks "
    "that Helm deletes",
    "kind: Job\nmetadata:\n  annotations: {helm.sh/hook: pre-install}\n"
    "# ...and its ServiceAccount is an ordinary object, which Helm creates after the hook",
)


@check(HOOK_ORDER)
def hook_order(release: Release) -> Iterator[Finding]:
    is_upgrade = release.previous and release.helm_major
    if is_upgrade or not any(manifest.hooks for manifest in release.manifests):
        return
    outcome = install_of(release)
    reported: set[tuple[object, object]] = set()
    for fault in missing_objects(release, outcome):
        if is_hook_order(release, outcome, fault) and (fault.manifest, fault.missing) not in reported:
            reported.add((fault.manifest, fault.missing))
            message, severity = failing(outcome, fault.message, fault.unless)
            yield HOOK_ORDER.finding(fault.manifest, fault.path, message, severity=severity)
    yield from _lasting_pods(release, outcome, reported)


def _lasting_pods(
    release: Release, outcome: Outcome, reported: set[tuple[object, object]]
) -> Iterator[Finding]:
    """Yield the references of ordinary workloads to hooks that are not there after the install."""
    for reference, target in release.derived(resolved):
        source, identity = reference.source, outcome.store.identity(target)
        if source.hooks or not target.hooks or reference.optional or reference.often_external:
            continue
        if source not in release.derived(Workloads).by_owner or (source, identity) in reported:
            continue
        if not outcome.store.get(identity) and not release.derived(Inventory).provided(*identity[1:]):
            reported.add((source, identity))
            if is_test(target):
                cause = "is a test hook, which exists only once `helm test` has run"
            elif any(write.new is target for write in outcome.writes):
                cause = "is a hook that Helm deletes as soon as the hooks have succeeded"
            else:
                cause = f"is a {','.join(target.hooks)} hook, which an install does not create"
            yield HOOK_ORDER.finding(source, reference.path, f"{reference} {cause}")
