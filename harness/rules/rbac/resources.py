"""Finds groups and resources that don't exist, in roles and in admission webhooks."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from harness.model import FieldPath, Finding, Manifest, Release, Severity
from harness.rules.causes import once_per_cause
from harness.rules.index.grants import Grants, PolicyRule, policy_rules
from harness.rules.index.inventory import Inventory
from harness.rules.names import MAX_CANDIDATES, is_typo, listing
from harness.rules.rbac import known
from harness.rules.rbac.api_resources import ApiResources, built_in_resources, resembles
from harness.rules.rule import Rule, check

GROUP = Rule(
    "rbac/unknown-group",
    Severity.ERROR,
    "A role names an API group that is a near miss of a known one, so the rule grants nothing. It is a "
    "warning if another rule grants the same. A third-party group that resembles no known one is left alone.",
    'use the group as the resource\'s apiVersion spells it, without the version; the core group is ""',
    "- apiGroups: [storageclasses.k8s.io]   # storage.k8s.io\n  resources: [storageclasses]",
)
RESOURCE = Rule(
    "rbac/unknown-resource",
    Severity.ERROR,
    "None of a rule's API groups holds the resource or subresource, so that part grants nothing. It is an "
    "error if the right spelling or group is known, otherwise a warning. A group of CRDs may hold more "
    "kinds than the known ones, so there only a near miss counts.",
    "use the lower-case plural that `kubectl api-resources` prints, with its group",
    '- apiGroups: [""]\n  resources: [configmap]   # configmaps',
)
REMOVED = Rule(
    "rbac/removed-resource",
    Severity.WARNING,
    "A role grants a resource that the target version no longer serves in any of the rule's groups.",
    "add the group that serves it now, or render the rule only where `.Capabilities.APIVersions` has it",
    "- apiGroups: [extensions]   # networking.k8s.io, since 1.22 the only one\n  resources: [ingresses]",
)
WEBHOOK_RESOURCE = Rule(
    "ref/webhook-resource",
    Severity.ERROR,
    "An admission rule names a group or resource that doesn't exist, so it never matches.",
    "use the lower-case plural that `kubectl api-resources` prints, with its group",
    "rules:\n  - apiGroups: [apps]\n    resources: [Deployment]   # deployments",
)

_WEBHOOK_RULES = ("webhooks", "*", "rules", "*")
_POLICY_RULES = ("spec", "matchConstraints", "resourceRules", "*")
_ADMISSION = {
    "MutatingWebhookConfiguration": _WEBHOOK_RULES,
    "ValidatingWebhookConfiguration": _WEBHOOK_RULES,
    "MutatingAdmissionPolicy": _POLICY_RULES,
    "ValidatingAdmissionPolicy": _POLICY_RULES,
}


@check(GROUP, RESOURCE, REMOVED)
def role_resources(release: Release) -> Iterator[Finding]:
    for role, rules in release.derived(Grants).roles.items():
        yield from _ResourceChecker(release, role, rules, "grants nothing").findings()


@check(WEBHOOK_RESOURCE)
def webhook_resources(release: Release) -> Iterator[Finding]:
    for manifest in release.derived(Inventory).rendered(*_ADMISSION):
        rules = policy_rules(manifest, *_ADMISSION[manifest.kind])
        for finding in _ResourceChecker(release, manifest, rules, "never matches").findings():
            yield replace(finding, rule=WEBHOOK_RESOURCE.id)


@cache
def _all_subresources() -> frozenset[str]:
    resources = (resource for held in built_in_resources().values() for resource in held.values())
    return frozenset(name for resource in resources for name in resource.subresources)


class _ResourceChecker:
    def __init__(self, release: Release, manifest: Manifest, rules: list[PolicyRule], effect: str) -> None:
        self.api = release.derived(ApiResources)
        self.minor = release.cluster.minor
        self.manifest = manifest
        self.rules = rules
        self.effect = effect

    def findings(self) -> Iterator[Finding]:
        """Yield the faults. A warning stands once, however many rules and subresources repeat it."""
        return once_per_cause((finding.message, finding) for finding in self.faults())

    def faults(self) -> Iterator[Finding]:
        reported: set[FieldPath | None] = set()
        for rule in self.rules:
            if not rule.groups or "*" in rule.groups:
                continue
            for index, resource in enumerate(rule.resources):
                finding = (
                    self.check_entry(rule, resource, (*rule.path, "resources", index)) if resource else None
                )
                if finding and finding.path not in reported:
                    reported.add(finding.path)
                    yield finding

    def check_entry(self, rule: PolicyRule, resource: str, path: FieldPath) -> Finding | None:
        plural, _, subresource = resource.partition("/")
        if holders := [group for group in rule.groups if self.serves(group, plural)]:
            return self.wrong_subresource(holders, plural, subresource, path)
        foreign = [group for group in rule.groups if group not in self.api.groups]
        for group in foreign:
            right = self.group_meant(group, plural)
            if right is not None and right not in rule.groups:
                message = (
                    f"there is no API group {group!r}, so {resource!r} {self.effect}; did you mean {right!r}?"
                )
                at = (*rule.path, "apiGroups", rule.groups.index(group))
                harmless = self.also_listed(resource, [right])
                return GROUP.finding(
                    self.manifest, at, message, severity=Severity.WARNING if harmless else None
                )
        if foreign or plural == "*" or self.also_listed(resource, self.api.groups_with(plural)):
            return None
        return self.wrong_resource(rule.groups, resource, path)

    def serves(self, group: str, plural: str) -> bool:
        if plural == "*":
            return group in self.api.groups
        if built_in := built_in_resources().get(group, {}).get(plural):
            return built_in.last_minor >= self.minor
        return plural in known.VIRTUAL_RESOURCES.get(group, ()) or self.api.holds(group, plural)

    def also_listed(self, resource: str, groups: list[str]) -> bool:
        """Tell whether a rule names the resource in one of the groups, which makes a wrong entry harmless."""
        return any(
            resource in rule.resources and not set(groups).isdisjoint(rule.groups)
            for rule in self.rules[: MAX_CANDIDATES * 4]
        )

    def group_meant(self, written: str, plural: str) -> str | None:
        owners = self.api.groups_with(plural)
        unlisted = [
            group for group in sorted(self.api.groups) if plural == "*" or not self.is_fully_known(group)
        ]
        similar = [group for group in (*owners, *unlisted) if resembles(written, group)]
        # Only Kubernetes' own groups have no dot, and its resources are not repeated under k8s.io.
        bare = "." not in written.partition("/")[0]
        if owners and not similar and (bare or written.removesuffix(".k8s.io") == plural):
            return owners[0]

        def likelihood(group: str) -> tuple[bool, bool]:
            has_crd = group in owners and group in self.api.custom_kinds
            return has_crd, group.endswith(".x-k8s.io") == written.endswith(".x-k8s.io")

        return max(similar, key=likelihood, default=None)

    def is_fully_known(self, group: str) -> bool:
        """Tell whether the group is built in, or has known CRDs and is not shared between projects."""
        return group in built_in_resources() or (
            group in self.api.custom_kinds and group not in known.SHARED_GROUPS
        )

    def wrong_resource(self, groups: tuple[str, ...], resource: str, path: FieldPath) -> Finding | None:
        plural, slash, subresource = resource.partition("/")
        owners, named = self.api.groups_with(plural), " or ".join(map(repr, groups))
        moved = f"; it is in {owners[0]!r}" if owners else ""
        if past := [
            held[plural] for group in groups if plural in (held := built_in_resources().get(group, {}))
        ]:
            since = max(each.last_minor for each in past) + 1
            message = f"since Kubernetes 1.{since}, API group {named} has no {plural!r}{moved}"
            return REMOVED.finding(self.manifest, path, message)
        message = f"API group {named} has no resource {plural!r}, so that entry {self.effect}"
        if right := self.resource_meant(groups, plural):
            if self.also_listed(right + slash + subresource, list(groups)):
                return None
            return RESOURCE.finding(self.manifest, path, f"{message}; did you mean {right!r}?")
        if plural != plural.lower():
            return RESOURCE.finding(self.manifest, path, f"{message}; resources are lower-case plurals")
        if not all(map(self.is_fully_known, groups)):
            return None
        built_in = all(group in built_in_resources() for group in groups)
        if not built_in and not self.api.installed_groups.issuperset(set(groups) - set(built_in_resources())):
            return None
        if not owners and not built_in:
            # Another chart, another case or an operator may define more kinds in the group.
            if not (renamed := self.renamed_to(groups, plural)):
                return None
            moved = f"; is it now {renamed!r}, which a CRD defines and no rule here names?"
        certain = built_in and bool(owners)
        return RESOURCE.finding(
            self.manifest, path, message + moved, severity=None if certain else Severity.WARNING
        )

    def renamed_to(self, groups: tuple[str, ...], written: str) -> str | None:
        """Return a custom resource that no rule names, if one of the two names holds the other."""
        named = {resource.partition("/")[0] for rule in self.rules for resource in rule.resources}
        for group in groups:
            for plural, kind in self.api.kinds_by_plural(group).items():
                if plural not in named and (kind.lower() in written or written in plural):
                    return plural
        return None

    def resource_meant(self, groups: tuple[str, ...], written: str) -> str | None:
        for group in groups:
            for plural, kind in self.api.kinds_by_plural(group).items():
                if written.lower() in (kind.lower(), f"{kind.lower()}s", f"{plural}.{group}") or is_typo(
                    written, plural
                ):
                    return plural
        return None

    def wrong_subresource(self, groups: list[str], plural: str, name: str, path: FieldPath) -> Finding | None:
        """Check a built-in resource's subresource. `status` and `finalizers` are always allowed."""
        if name in ("", "finalizers", "status") or (name == "*" and self.manifest.kind in _ADMISSION):
            return None
        resources = [built_in_resources().get(group, {}).get(plural) for group in groups]
        if not all(resource and resource.kind for resource in resources):
            return None
        names = sorted({"finalizers"}.union(*(resource.subresources for resource in resources if resource)))
        if name in names:
            return None
        right = next((other for other in names if is_typo(name, other) or name == f"{other}s"), None)
        if right and self.also_listed(f"{plural}/{right}", groups):
            return None
        if not right and name != "*" and name not in _all_subresources():
            return None  # An authorizing proxy may ask about a subresource that it made up.
        advice = f"did you mean '{plural}/{right}'?" if right else f"it has {listing(names, 12)}"
        message = f"there is no subresource '{plural}/{name}', so that entry {self.effect}; {advice}"
        return RESOURCE.finding(self.manifest, path, message, severity=None if right else Severity.WARNING)
