"""Checks the ports that a Service, a probe or a NetworkPolicy expects a container to have."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from harness.kube.pods import Container, Pod
from harness.model import FieldPath, Finding, Manifest, Release, Severity
from harness.model.paths import dig, dig_list, dig_map, dig_text, select
from harness.rules.index.inventory import Inventory, is_test
from harness.rules.index.user_names import user_names
from harness.rules.index.workloads import (
    HANDLERS,
    Workloads,
    container_texts,
    declared_ports,
    has_port,
    is_headless,
    is_long_running,
    port_listing,
    target_of,
)
from harness.rules.names import MAX_CANDIDATES, listing
from harness.rules.ref.selectors import selections
from harness.rules.rule import Rule, check

TARGET_PORT = Rule(
    "ref/target-port",
    Severity.ERROR,
    "A Service's `targetPort` is no port of the pods that it selects. It is an error if that leaves the "
    "Service with no endpoints, otherwise a warning.",
    "use the name of one of the containers' ports, with the same protocol",
    "ports:\n  - {port: 80, targetPort: http}   # the container's port is named web",
)
PROBE_PORT = Rule(
    "ref/probe-port",
    Severity.ERROR,
    "A probe or a lifecycle hook uses a port name that its own container doesn't declare, or (a warning) "
    "the Service's port number in place of the container's.",
    "use the name or the number of one of this container's ports",
    "ports: [{name: web, containerPort: 8080}]\nreadinessProbe: {httpGet: {port: http}}",
)
POLICY_PORT = Rule(
    "ref/network-policy-port",
    Severity.WARNING,
    "A NetworkPolicy admits traffic on a port name that its pods don't have, or on the Service's port "
    "number in place of the container's.",
    "use the container's port: policies apply after a Service has translated the port",
    "ingress:\n  - ports: [{port: 80}]   # the Service maps 80 to the container's 8080",
)

_NUMBER = re.compile(r"\d+")
# Admission webhooks add these containers, with their ports.
_INJECTED = re.compile(r"inject|dapr\.io/enabled")


def _is_name(port: Any) -> bool:
    return isinstance(port, str) and bool(port) and not port.isdigit()


def gets_sidecar(pod: Pod) -> bool:
    marks = {**dig_map(pod.owner.body, *pod.path, "metadata", "annotations"), **pod.labels}
    return any(_INJECTED.search(key) and value not in ("false", "disabled") for key, value in marks.items())


def all_ports_known(release: Release, pods: list[Pod]) -> bool:
    """Tell whether no webhook may add ports to these pods, and no operator may start others like them."""
    if any(map(gets_sidecar, pods)):
        return False
    return not release.derived(Inventory).operator_crs or any(map(is_long_running, pods))


@check(TARGET_PORT)
def target_ports(release: Release) -> Iterator[Finding]:
    workloads = release.derived(Workloads)
    for service in release.derived(Inventory).rendered("Service"):
        pods = [pod for pod in workloads.behind(service)[:MAX_CANDIDATES] if not is_test(pod.owner)]
        pods.sort(key=is_long_running, reverse=True)
        ports = list(select(service.body, "spec", "ports", "*")) if pods else []
        dead = [
            (path, port)
            for path, port in ports
            if not any(has_port(pod, target_of(port), dig_text(port, "protocol") or "TCP") for pod in pods)
        ]
        for path, port in dead:
            # Clients of a headless Service pick the port themselves, so only a monitor misses a spare one.
            spare = is_headless(service) and len(dead) < len(ports)
            if spare and dig_text(port, "name") not in release.derived(_scraped_ports):
                continue
            target, protocol = target_of(port), dig_text(port, "protocol") or "TCP"
            message = (
                f"targetPort {target!r} ({protocol}) is no port of {pods[0].owner.ref}, "
                f"which declares {port_listing(pods)}"
            )
            if _is_name(target):
                certain = all(_is_name(target_of(other)) for _, other in dead) and len(dead) == len(ports)
                severity = None if certain and all_ports_known(release, pods) else Severity.WARNING
                yield TARGET_PORT.finding(service, (*path, "targetPort"), message, severity=severity)
            elif isinstance(target, int) and _looks_wrong(
                release, service, pods, target, len(dead) == len(ports)
            ):
                yield TARGET_PORT.finding(service, (*path, "targetPort"), message, severity=Severity.WARNING)


def _scraped_ports(release: Release) -> frozenset[str]:
    monitors = release.derived(Inventory).rendered("ServiceMonitor")
    ports = (port for each in monitors for _, port in select(each.body, "spec", "endpoints", "*", "port"))
    return frozenset(map(str, ports))


def _looks_wrong(release: Release, service: Manifest, pods: list[Pod], number: int, all_dead: bool) -> bool:
    """Tell whether a numeric target port is likely wrong. A container may listen on undeclared ports."""
    names = {
        dig_text(port, "name")
        for port in dig_list(service.body, "spec", "ports")
        if target_of(port) == number
    }
    declared = [port for pod in pods for port in declared_ports(pod)]
    namesake = any(dig_text(port, "name") in names - {""} for port in declared)
    if not declared or not (all_dead or namesake) or any(has_port(pod, number) for pod in pods):
        return False
    return not any(gets_sidecar(pod) or mentions_port(release, pod, number) for pod in pods)


def mentions_port(release: Release, pod: Pod, number: int) -> bool:
    """Tell whether the pod's arguments or environment, or any ConfigMap or Secret, hold the number."""
    texts = (text for container in pod.containers for _, text in container_texts(container))
    return str(number) in release.derived(_configured_numbers) or any(
        str(number) in _NUMBER.findall(text) for text in texts
    )


def _configured_numbers(release: Release) -> frozenset[str]:
    sources = release.derived(Inventory).rendered("ConfigMap", "Secret")
    texts = (
        text
        for item in sources
        for field in ("data", "stringData")
        for text in dig_map(item.body, field).values()
    )
    return frozenset(number for text in texts for number in _NUMBER.findall(str(text)))


@check(PROBE_PORT)
def probe_ports(release: Release) -> Iterator[Finding]:
    for pod in release.derived(Workloads).pods:
        for container in pod.containers:
            names = [dig_text(port, "name") for port in dig_list(container.body, "ports")]
            for path, port in _probed(container):
                if _is_name(port) and port not in names:
                    message = (
                        f"container {dig_text(container.body, 'name')!r} has no port named {port!r}; "
                        f"its named ports: {listing(filter(None, names))}"
                    )
                    yield PROBE_PORT.finding(pod.owner, path, message)
                elif mistake := _service_port_mistake(release, [pod], port):
                    yield PROBE_PORT.finding(pod.owner, path, mistake, severity=Severity.WARNING)


def _probed(container: Container) -> Iterator[tuple[FieldPath, Any]]:
    for handler in HANDLERS:
        if handler[0] in container.body:
            for action in ("httpGet", "tcpSocket", "grpc"):
                yield from select(container.body, *handler, action, "port", at=container.path)


@check(POLICY_PORT)
def network_policy_ports(release: Release) -> Iterator[Finding]:
    by_owner = release.derived(Workloads).by_owner
    for selection in release.derived(selections):
        policy = selection.source
        pods = [by_owner[owner] for owner in selection.matched if owner in by_owner]
        if policy.kind != "NetworkPolicy" or not pods or any(map(gets_sidecar, pods)):
            continue
        admitted = list(select(policy.body, "spec", "ingress", "*", "ports", "*", "port"))
        open_ports = [port for _, port in admitted]
        if any(map(declared_ports, pods)) and _covers_all(pods, open_ports):
            continue
        for path, port in admitted:
            if _is_name(port) and not any(has_port(pod, port) for pod in pods):
                if port not in release.derived(user_names):
                    message = (
                        f"{pods[0].owner.ref} has no port named {port!r}; it declares {port_listing(pods)}"
                    )
                    yield POLICY_PORT.finding(policy, path, message)
            elif mistake := _service_port_mistake(release, pods, port, open_ports):
                yield POLICY_PORT.finding(policy, path, mistake)


def _covers_all(pods: list[Pod], ports: list[Any]) -> bool:
    """Tell whether every declared port is admitted, which makes a surplus one harmless."""
    declared = (port for pod in pods for port in declared_ports(pod))
    return all(port.get("name") in ports or port.get("containerPort") in ports for port in declared)


def _service_port_mistake(
    release: Release, pods: list[Pod], number: Any, also_open: Sequence[Any] = ()
) -> str | None:
    """Return a message if the number is no port of the pods, but one that a Service maps to a closed one."""
    if not isinstance(number, int) or any(has_port(pod, number) for pod in pods):
        return None
    pod = pods[0]
    for service in release.derived(Workloads).services.get(pod.owner, [])[:MAX_CANDIDATES]:
        for port in dig_list(service.body, "spec", "ports"):
            if dig(port, "port") == number and has_port(pod, target_of(port)):
                spellings = ((each.get("name"), each.get("containerPort")) for each in declared_ports(pod))
                target = next(pair for pair in spellings if target_of(port) in pair)
                if any(each in also_open for each in target) or mentions_port(release, pod, number):
                    return None
                return f"{number} is the port of {service.ref}; the container's is {target_of(port)!r}"
    return None
