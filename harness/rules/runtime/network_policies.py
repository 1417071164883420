"""Finds NetworkPolicies that shut out the release's own traffic."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from harness.kube.pods import Pod
from harness.kube.selectors import label_selector
from harness.model import Finding, Manifest, Release, Severity
from harness.model.paths import dig, dig_list, dig_map, dig_text, select
from harness.rules.causes import once_per_cause
from harness.rules.index.calls import calls_of
from harness.rules.index.inventory import Inventory, is_test, kind_of
from harness.rules.index.scaling import replicas_of
from harness.rules.index.workloads import Workloads, declared_ports, is_headless, target_of
from harness.rules.names import MAX_CANDIDATES, listing
from harness.rules.ref.container_ports import gets_sidecar, network_policy_ports
from harness.rules.ref.selectors import selections
from harness.rules.rule import Rule, check

BLOCKED_PORT = Rule(
    "runtime/blocked-port",
    Severity.WARNING,
    "The NetworkPolicies of a pod shut a port that the release's own Service, monitor or client uses.",
    "allow the container's port in the policy, under the same condition that adds it to the Service",
    "ingress:\n  - ports: [{port: 9092}]   # the Service and its monitor also use 5556",
)
BLOCKED_DNS = Rule(
    "runtime/blocked-dns",
    Severity.WARNING,
    "The NetworkPolicies of a pod limit its egress and leave out DNS, so it resolves no name.",
    "add an egress rule for port 53, UDP and TCP, to any namespace",
    "policyTypes: [Egress]\negress:\n  - ports: [{port: 5432}]",
)


class Port(NamedTuple):
    number: int
    protocol: str = "TCP"
    name: str = ""

    def __str__(self) -> str:
        number = f"{self.number}{'' if self.protocol == 'TCP' else '/' + self.protocol}"
        return f"{self.name} ({number})" if self.name else number


class Isolation(NamedTuple):
    """Holds the policies that limit one direction of a pod's traffic, and all their rules."""

    policies: list[Manifest]
    rules: list[Any]

    def allows(self, port: Port) -> bool:
        return any(_opens(rule, port) for rule in self.rules)


# OpenShift's DNS pods listen on 5353, and a policy sees the port after the Service has translated it.
_DNS_PORTS = (Port(53, "UDP", "dns"), Port(5353, "UDP", "dns"))
# A policy may well shut these on purpose, although a Service lists them.
_PRIVATE = re.compile(r"jmx|debug|pprof")
_OTHER_POLICIES = ("cilium.io", "projectcalico.org", "policy.networking.k8s.io", "antrea.io")


def _opens(rule: Any, port: Port) -> bool:
    entries = dig_list(rule, "ports")
    return not entries or any(_covers(entry, port) for entry in entries)


def _covers(entry: Any, port: Port) -> bool:
    first, last = dig(entry, "port"), dig(entry, "endPort")
    if (dig_text(entry, "protocol") or "TCP") != port.protocol:
        return False
    if isinstance(first, int) and isinstance(last, int):
        return first <= port.number <= last
    return first in (None, port.number, str(port.number), port.name)


def _isolated(release: Release, direction: str) -> Iterator[tuple[Pod, Isolation]]:
    """Yield each pod whose `ingress` or `egress` a policy of the release limits."""
    inventory, workloads = release.derived(Inventory), release.derived(Workloads)
    everything = (*release.manifests, *release.cluster.objects)
    if not inventory.rendered("NetworkPolicy") or any(m.group.endswith(_OTHER_POLICIES) for m in everything):
        return
    found: dict[Manifest, Isolation] = {}
    for policy in (manifest for manifest in everything if kind_of(manifest) == "NetworkPolicy"):
        spec = dig_map(policy.body, "spec")
        types = dig_list(spec, "policyTypes") or ["Ingress", *(["Egress"] if spec.get("egress") else [])]
        if direction.title() in types:
            selector = label_selector(spec.get("podSelector"))
            for pod in workloads.selected(selector, release.namespace_of(policy))[:MAX_CANDIDATES]:
                isolation = found.setdefault(pod.owner, Isolation([], []))
                isolation.rules.extend(dig_list(spec, direction))
                if policy not in inventory.declared and not policy.hooks:
                    isolation.policies.append(policy)
    for pod in workloads.pods:
        if pod.owner in found and found[pod.owner].policies and pod.spec.get("hostNetwork") is not True:
            yield pod, found[pod.owner]


def _resolve(pod: Pod, target: Any, protocol: str = "TCP") -> Port | None:
    """Return the port of the pod that has this name or number, if the pod declares it."""
    for port in declared_ports(pod):
        number, name = port.get("containerPort"), dig_text(port, "name")
        if target and target in (number, name) and (port.get("protocol") or "TCP") == protocol:
            return Port(number, protocol, name) if isinstance(number, int) else None
    return None


def _behind(pod: Pod, service_port: Any) -> Port | None:
    """Return the port of the pod that a Service's port leads to."""
    target, protocol = target_of(service_port), dig_text(service_port, "protocol") or "TCP"
    undeclared = isinstance(target, int) and not declared_ports(pod)
    return Port(target, protocol) if undeclared else _resolve(pod, target, protocol)


def _used_ports(release: Release, pod: Pod) -> dict[Port, Manifest]:
    """Return each port of the pod that a monitor or a Service leads to, with that object."""
    services = release.derived(Workloads).services.get(pod.owner, [])
    used: list[tuple[Port | None, Manifest]] = []
    for monitor, _, _, _, matched in release.derived(selections):
        if monitor.kind == "PodMonitor" and pod.owner in matched:
            for _, endpoint in select(monitor.body, "spec", "podMetricsEndpoints", "*"):
                target = dig(endpoint, "port") or dig(endpoint, "portNumber") or dig(endpoint, "targetPort")
                used.append((_resolve(pod, target), monitor))
        elif monitor.kind == "ServiceMonitor" and (scraped := [s for s in services if s in matched]):
            for _, endpoint in select(monitor.body, "spec", "endpoints", "*"):
                ports = (port for service in scraped for port in dig_list(service.body, "spec", "ports"))
                named = [port for port in ports if dig(port, "name") == (dig(endpoint, "port") or False)]
                port = _behind(pod, named[0]) if named else _resolve(pod, dig(endpoint, "targetPort"))
                used.append((port, monitor))
    for service in services:
        # A headless Service may list ports that nobody calls from outside the pod.
        if not is_headless(service) or replicas_of(release, pod.owner).most > 1:
            listed = (_behind(pod, port) for port in dig_list(service.body, "spec", "ports"))
            used += [(port, service) for port in listed if port and not _PRIVATE.search(port.name)]
    users: dict[Port, Manifest] = {}
    for port, user in used:
        if port:
            users.setdefault(port, user)
    return users


@check(BLOCKED_PORT)
def blocked_ingress(release: Release) -> Iterator[Finding]:
    return once_per_cause(_blocked_ingress(release))


def _blocked_ingress(release: Release) -> Iterator[tuple[object, Finding]]:
    for pod, isolation in _isolated(release, "ingress"):
        if pod.owner.hooks or "Job" in pod.owner.kind or gets_sidecar(pod):
            continue
        policy = _most_specific(isolation)
        # A policy that shuts the whole namespace is a base that others add to.
        if not isolation.rules and not dig_map(policy.body, "spec", "podSelector"):
            continue
        shut = {port: user for port, user in _used_ports(release, pod).items() if not isolation.allows(port)}
        if shut and release.derived(_with_wrong_port).isdisjoint(isolation.policies):
            message = (
                f"no rule admits traffic to port {listing(shut)} of {pod.owner.ref}, which "
                f"{next(iter(shut.values())).ref} uses"
            )
            yield (policy, *shut), BLOCKED_PORT.finding(policy, ("spec", "ingress"), message)


def _with_wrong_port(release: Release) -> set[Manifest | None]:
    """Return the policies for which `ref/network-policy-port` already names the cause."""
    return {finding.manifest for finding in network_policy_ports.run(release)}


def _most_specific(isolation: Isolation) -> Manifest:
    def demands(policy: Manifest) -> int:
        return len(label_selector(dig(policy.body, "spec", "podSelector")).requirements)

    return max(isolation.policies, key=demands)


@check(BLOCKED_DNS, BLOCKED_PORT)
def blocked_egress(release: Release) -> Iterator[Finding]:
    return once_per_cause(_blocked_egress(release))


def _blocked_egress(release: Release) -> Iterator[tuple[object, Finding]]:
    for pod, isolation in _isolated(release, "egress"):
        if is_test(pod.owner) or not all(dig(rule, "ports") or dig(rule, "to") for rule in isolation.rules):
            continue
        policy, calls = _most_specific(isolation), calls_of(release, pod)
        namespace = release.namespace_of(pod.owner)
        uses_dns = pod.spec.get("dnsPolicy") not in ("None", "Default")
        if uses_dns and not any(_reaches_dns(rule, namespace) for rule in isolation.rules):
            if calls or any(map(_is_for_named_hosts, isolation.rules)):
                name = calls[0].host if calls else "any name"
                message = f"no rule lets {pod.owner.ref} reach DNS on UDP port 53, so it can't resolve {name}"
                yield policy, BLOCKED_DNS.finding(policy, ("spec", "egress"), message)
            continue
        for call in calls:
            if call.service and (port := _shut_target(release, pod, call.service, call.port, isolation)):
                message = f"{pod.owner.ref} calls {call.service.ref}, but no rule lets it reach port {port}"
                yield (call.service, port), BLOCKED_PORT.finding(policy, ("spec", "egress"), message)


def _reaches_dns(rule: Any, namespace: str) -> bool:
    peers = dig_list(rule, "to")
    # A peer with only a pod selector is in the policy's own namespace.
    leaves = any(dig(peer, field) is not None for peer in peers for field in ("namespaceSelector", "ipBlock"))
    return any(_opens(rule, port) for port in _DNS_PORTS) and (
        not peers or leaves or namespace == "kube-system"
    )


def _is_for_named_hosts(rule: Any) -> bool:
    """Tell whether a rule is for more than fixed addresses and the API server, which need no name."""
    peers = dig_list(rule, "to")
    if peers and all(dig_text(peer, "ipBlock", "cidr") not in ("", "0.0.0.0/0", "::/0") for peer in peers):
        return False
    ports = [dig(entry, "port") for entry in dig_list(rule, "ports")]
    return not ports or any(port not in (443, 6443, 8443) for port in ports)


def _shut_target(
    release: Release, caller: Pod, service: Manifest, number: int | None, isolation: Isolation
) -> Port | None:
    """Return the port that a call leads to, if the caller's policies open neither it nor an alternative."""
    pods = release.derived(Workloads).behind(service)
    if not pods or any(pod.owner is caller.owner for pod in pods):
        return None
    entries = [
        port for port in dig_list(service.body, "spec", "ports") if number in (None, dig(port, "port"))
    ]
    ports = [_behind(pods[0], entry) for entry in entries]
    return ports[0] if ports and all(port and not isolation.allows(port) for port in ports) else None
