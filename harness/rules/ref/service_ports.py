"""Checks the ports that a backend or a monitor expects a Service, or the pods behind it, to have."""

from collections.abc import Iterator
from typing import Any

from harness.kube.pods import Pod
from harness.model import FieldPath, Finding, Manifest, Release, Severity
from harness.model.paths import dig, dig_list, select
from harness.rules.index.inventory import Inventory
from harness.rules.index.references import Reference, resolved
from harness.rules.index.workloads import Workloads, describe_port, has_port, port_listing
from harness.rules.names import MAX_CANDIDATES, listing
from harness.rules.ref.container_ports import all_ports_known
from harness.rules.ref.selectors import SelectorMatch, selections
from harness.rules.rule import Rule, check

SERVICE_PORT = Rule(
    "ref/service-port",
    Severity.ERROR,
    "An Ingress, a route, a webhook or an APIService uses a port that its Service does not have.",
    "use the name or the `port` of one of the Service's ports, not its targetPort",
    "backend:\n  service: {name: web, port: {number: 8080}}   # the Service has port: 80, targetPort: 8080",
)
MONITOR_PORT = Rule(
    "ref/monitor-port",
    Severity.ERROR,
    "A ServiceMonitor or PodMonitor scrapes a port that its targets don't have. It is an error if that "
    "leaves nothing to scrape, otherwise a warning.",
    "in a ServiceMonitor, `port` is the name of the Service's port and `targetPort` is the container's port; "
    "in a PodMonitor, `port` is the name of the container's port",
    "endpoints:\n  - port: metrics   # the Service's port is named http",
)

_WEBHOOK_PORT = 443


def service_has_port(service: Manifest, wanted: Any) -> bool:
    field = "name" if isinstance(wanted, str) else "port"
    return any(dig(port, field) == wanted for port in dig_list(service.body, "spec", "ports"))


def service_port_listing(*services: Manifest) -> str:
    ports = (port for service in services for port in dig_list(service.body, "spec", "ports"))
    return listing(dict.fromkeys(describe_port(port, "port") for port in ports))


@check(SERVICE_PORT)
def backend_ports(release: Release) -> Iterator[Finding]:
    for reference, service in release.derived(resolved):
        if reference.kind != "Service" or not dig_list(service.body, "spec", "ports"):
            continue
        for path, port in _ports_asked(reference):
            if port in ("", "use-annotation") or dig(service.body, "spec", "type") == "ExternalName":
                continue
            if not service_has_port(service, int(port) if _is_digits(port) else port):
                message = f"{reference} has no port {port!r}; it has {service_port_listing(service)}"
                yield SERVICE_PORT.finding(reference.source, path, message)


def _is_digits(port: Any) -> bool:
    """Tell whether the port is a quoted number. The schema rules report its type."""
    return isinstance(port, str) and port.isascii() and port.isdigit() and len(port) < 6


def _ports_asked(reference: Reference) -> list[tuple[FieldPath, Any]]:
    at = reference.path[:-1]
    fields = (("port", "name"), ("port", "number"), ("port",), ("servicePort",))
    found = (item for field in fields for item in select(reference.holder, *field, at=at))
    ports = [(path, port) for path, port in found if isinstance(port, str | int)]
    if not ports and ("clientConfig" in at or reference.source.kind == "APIService"):
        return [((*at, "port"), _WEBHOOK_PORT)]
    return ports


@check(MONITOR_PORT)
def monitor_ports(release: Release) -> Iterator[Finding]:
    for selection in release.derived(selections):
        monitor = selection.source
        # A declared object may be a stub that lists no ports.
        declared = not release.derived(Inventory).declared.isdisjoint(selection.matched)
        if not monitor.kind.endswith("Monitor") or not selection.matched or declared:
            continue
        field = "endpoints" if monitor.kind == "ServiceMonitor" else "podMetricsEndpoints"
        endpoints = list(select(monitor.body, "spec", field, "*"))
        pods = _scraped_pods(release, selection)
        faults = [fault for path, endpoint in endpoints for fault in _faults(selection, pods, path, endpoint)]
        certain = len(faults) == len(endpoints) and all_ports_known(release, pods)
        for path, message in faults:
            yield MONITOR_PORT.finding(monitor, path, message, severity=None if certain else Severity.WARNING)


def _scraped_pods(release: Release, selection: SelectorMatch) -> list[Pod]:
    workloads = release.derived(Workloads)
    if selection.source.kind == "ServiceMonitor":
        return [pod for service in selection.matched for pod in workloads.behind(service)[:MAX_CANDIDATES]]
    return [workloads.by_owner[owner] for owner in selection.matched if owner in workloads.by_owner]


def _faults(
    selection: SelectorMatch, pods: list[Pod], path: FieldPath, endpoint: Any
) -> Iterator[tuple[FieldPath, str]]:
    field = next((field for field in ("port", "portNumber", "targetPort") if dig(endpoint, field)), "")
    port, targets = dig(endpoint, field), selection.matched
    if not isinstance(port, str | int) or (field == "port" and not isinstance(port, str)):
        return
    if field == "port" and selection.source.kind == "ServiceMonitor":
        if not any(service_has_port(service, port) for service in targets):
            has = service_port_listing(*targets)
            yield (*path, field), f"{targets[0].ref} has no port named {port!r}; it has {has}"
    elif pods and not any(
        has_port(pod, int(port) if _is_digits(port) and field != "port" else port) for pod in pods
    ):
        declared = port_listing(pods)
        message = f"{field} {port!r} is no container port of {pods[0].owner.ref}, which declares {declared}"
        yield (*path, field), message
