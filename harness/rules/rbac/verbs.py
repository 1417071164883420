"""Finds verbs in roles that no request has."""

from collections.abc import Iterator

from harness.kube.catalog import ALL_VERBS
from harness.model import Finding, Manifest, Release, Severity
from harness.rules.index.grants import Grants, PolicyRule
from harness.rules.names import listing, typo_of
from harness.rules.rbac.api_resources import built_in_resources
from harness.rules.rbac.known import MISTAKEN_VERBS, SPECIAL_VERBS
from harness.rules.rule import Rule, check

VERB = Rule(
    "rbac/unknown-verb",
    Severity.ERROR,
    "A role names a verb that no request has, so it grants nothing. It is an error if the verb is a slip "
    "for a real one that the rule lacks, otherwise a warning.",
    f"choose from {', '.join(ALL_VERBS)}",
    "- apiGroups: [apps]\n  resources: [deployments]\n  verbs: [read]   # get, list and watch",
)

_VERBS = (*ALL_VERBS, *SPECIAL_VERBS, "*", "")


@check(VERB)
def verbs(release: Release) -> Iterator[Finding]:
    for role, rules in release.derived(Grants).roles.items():
        for rule in rules:
            if rule.resources:
                yield from _unknown_verbs(role, rule)
                yield from _unsupported_verbs(role, rule)


def _unknown_verbs(role: Manifest, rule: PolicyRule) -> Iterator[Finding]:
    # Other projects' authorizers invent verbs for their own resources, and Kubernetes now has `a:b` ones.
    built_in = all(group in built_in_resources() for group in rule.groups)
    for index, verb in enumerate(rule.verbs):
        if verb in _VERBS or ":" in verb:
            continue
        meant = typo_of(verb, _VERBS) or (MISTAKEN_VERBS.get(verb.lower()) if built_in else None)
        if meant in rule.verbs or "*" in rule.verbs or not (meant or built_in):
            continue
        message = f"no request has the verb {verb!r}" + (f"; did you mean {meant}?" if meant else "")
        severity = None if meant else Severity.WARNING
        yield VERB.finding(role, (*rule.path, "verbs", index), message, severity=severity)


def _unsupported_verbs(role: Manifest, rule: PolicyRule) -> Iterator[Finding]:
    """Report verbs that a resource doesn't serve. Reviews and bindings, for example, can only be created."""
    if len(rule.groups) != 1 or not rule.verbs or not set(rule.verbs) <= set(ALL_VERBS):
        return
    held = built_in_resources().get(rule.groups[0], {})
    resources = [held.get(plural) for plural in rule.resources]
    if all(resource and resource.verbs and resource.verbs.isdisjoint(rule.verbs) for resource in resources):
        supported = sorted(held[rule.resources[0]].verbs)
        message = f"{rule.resources[0]} supports none of these verbs, only {listing(supported)}"
        yield VERB.finding(role, (*rule.path, "verbs"), message, severity=Severity.WARNING)
