"""Finds `resourceNames` that miss the object which the release renders."""

from collections.abc import Iterator

from harness.model import Finding, Manifest, Release, Severity
from harness.rules.index.grants import Grants, PolicyRule
from harness.rules.index.inventory import Inventory, kind_of
from harness.rules.index.references import references
from harness.rules.index.user_names import user_names
from harness.rules.names import MAX_CANDIDATES, is_variant
from harness.rules.rbac.api_resources import built_in_resources
from harness.rules.rule import Rule, check

RESOURCE_NAME = Rule(
    "rbac/resource-name",
    Severity.WARNING,
    "A rule's `resourceNames` match nothing, while the release has an object of that kind with a similar "
    "name; or they hold a `*`, which is no wildcard there.",
    "take the name from the helper that names the object; to allow every name, leave resourceNames out",
    "- resources: [statefulsets]\n  resourceNames: [web]   # rendered as my-release-web",
)


@check(RESOURCE_NAME)
def resource_names(release: Release) -> Iterator[Finding]:
    for role, rules in release.derived(Grants).roles.items():
        for rule in rules:
            if rule.names and (message := _fault(release, rule)):
                yield RESOURCE_NAME.finding(role, (*rule.path, "resourceNames", 0), message)


def _fault(release: Release, rule: PolicyRule) -> str | None:
    if all(name == "*" for name in rule.names):
        return "'*' in resourceNames is a name like any other, so the rule matches no object"
    groups = ("policy",) if "podsecuritypolicies" in rule.resources else rule.groups
    held = [built_in_resources().get(group, {}) for group in groups]
    kinds = {resources[plural].kind for resources in held for plural in rule.resources if plural in resources}
    inventory, grants = release.derived(Inventory), release.derived(Grants)
    if any(kind_of(other) in kinds for name in rule.names for other in inventory.named(name)):
        return None
    candidates: list[Manifest] = [
        m for kind in sorted(kinds) for m in inventory.rendered(kind)[:MAX_CANDIDATES]
    ]
    # Programs create their locks and certificates themselves.
    if not candidates or any(grants.anyone_may("create", plural) for plural in rule.resources):
        return None
    if any(
        name in release.derived(_accounted_for) or name in release.derived(user_names) for name in rule.names
    ):
        return None
    for name in rule.names[:MAX_CANDIDATES]:
        for other in candidates:
            if is_variant(name, other.name) or other.kind == "PodSecurityPolicy":
                return f"resourceNames has {name!r}, but the release's {other.kind} is named {other.name!r}"
    return None


def _accounted_for(release: Release) -> frozenset[str]:
    """Return the names that the release uses elsewhere, or that the cluster has."""
    used = (ref.name for ref in release.derived(references) if ref.kind in ("ConfigMap", "Secret"))
    declared = (manifest.name for manifest in release.cluster.objects)
    return frozenset((*used, *declared, *(name for _, name in release.derived(Inventory).creators)))
