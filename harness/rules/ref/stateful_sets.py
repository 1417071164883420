"""Checks a StatefulSet's governing Service, which gives each of its pods a DNS name."""

from collections.abc import Iterator

from harness.model import Finding, Release, Severity
from harness.rules.index.inventory import Inventory, kind_of
from harness.rules.index.references import references
from harness.rules.index.user_names import user_names
from harness.rules.index.workloads import Workloads, is_headless
from harness.rules.ref.missing import is_absent
from harness.rules.ref.namespaces import NAMESPACE, wrong_namespace
from harness.rules.rule import Rule, check

GOVERNING_SERVICE = Rule(
    "ref/governing-service",
    Severity.WARNING,
    "A StatefulSet's `serviceName` names no Service, so its pods get no DNS names of their own. "
    "One that no Service selects is left alone.",
    "name the headless Service that selects these pods; changing serviceName recreates the StatefulSet",
    "kind: StatefulSet\nspec:\n  serviceName: db   # rendered as my-release-db-headless",
)


@check(GOVERNING_SERVICE, NAMESPACE)
def governing_services(release: Release) -> Iterator[Finding]:
    for reference in release.derived(references):
        source, path, name = reference.source, reference.path, reference.name
        if path != ("spec", "serviceName") or not is_absent(release, reference):
            continue
        services = release.derived(Workloads).services.get(source, [])
        if namesakes := [
            other for other in release.derived(Inventory).named(name) if kind_of(other) == "Service"
        ]:
            yield from wrong_namespace(release, source, path, None, reference.namespace, namesakes[0])
        elif services and name not in release.derived(user_names):
            likeliest = max(
                services, key=lambda other: (is_headless(other), other.name.startswith(source.name))
            )
            message = (
                f"serviceName {name!r} names no Service, so the pods get no DNS names; "
                f"{likeliest.ref} selects them"
            )
            yield GOVERNING_SERVICE.finding(source, path, message)
