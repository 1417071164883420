"""Checks the peers that a NetworkPolicy admits."""

from collections.abc import Iterator
from typing import Any

from harness.kube.selectors import label_selector
from harness.model import FieldPath, Finding, Manifest, Release, Severity
from harness.model.paths import dig, dig_map, dig_text, select
from harness.rules.index.inventory import Inventory
from harness.rules.index.workloads import Workloads
from harness.rules.names import MAX_CANDIDATES
from harness.rules.rule import Rule, check

PEER = Rule(
    "ref/network-policy-peer",
    Severity.WARNING,
    "A NetworkPolicy means to admit the release's own pods or namespace, but by a label that they lack.",
    "select pods with the helper that labels them, and a namespace by `kubernetes.io/metadata.name`",
    "from:\n  - namespaceSelector: {matchLabels: {name: {{ .Release.Namespace }}}}",
)


@check(PEER)
def peers(release: Release) -> Iterator[Finding]:
    for policy in release.derived(Inventory).rendered("NetworkPolicy"):
        for direction, field in (("ingress", "from"), ("egress", "to")):
            for path, peer in select(policy.body, "spec", direction, "*", field, "*"):
                check_peer = _pods if dig(peer, "namespaceSelector") is None else _namespace
                yield from check_peer(release, policy, path, peer)


def _namespace(release: Release, policy: Manifest, path: FieldPath, peer: Any) -> Iterator[Finding]:
    """Report a peer that selects the release's namespace by `name`, a label that it may well lack."""
    field = ("namespaceSelector", "matchLabels", "name")
    name = dig_text(peer, *field)
    namespace = release.derived(Inventory).find("Namespace", "", name)
    if (
        release.name
        and name == release.namespace_of(policy)
        and not (namespace and "name" in namespace.labels)
    ):
        message = f"namespace {name!r} has no label `name` unless Helm created it, so this may match nothing"
        yield PEER.finding(policy, (*path, *field), message)


def _pods(release: Release, policy: Manifest, path: FieldPath, peer: Any) -> Iterator[Finding]:
    """Report a peer that nearly matches a workload of the release. Others may be another release's pods."""
    workloads = release.derived(Workloads)
    selector = label_selector(dig(peer, "podSelector"))
    ours = release.name in dig_map(peer, "podSelector", "matchLabels").values()
    if not ours or workloads.selected(selector, release.namespace_of(policy)):
        return
    for pod in workloads.long_running[:MAX_CANDIDATES]:
        unmet = selector.unmet(pod.labels)
        # Another value of the same label is a component that is switched off.
        if unmet and not any(requirement.key in pod.labels for requirement in unmet):
            values = set(map(str, pod.labels.values()))
            if all(values.intersection(requirement.values) for requirement in unmet):
                message = f"podSelector {selector} matches no pod; those of {pod.owner.ref} lack {unmet[0]}"
                yield PEER.finding(policy, (*path, "podSelector"), message)
                return
