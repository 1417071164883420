"""Checks cluster DNS names and listen addresses in arguments, variables and ConfigMaps."""

import re
from collections.abc import Iterator

from harness.kube.flags import command_line
from harness.kube.selectors import map_selector
from harness.model import FieldPath, Finding, Key, Manifest, Release, Severity
from harness.model.paths import dig, dig_list, dig_map, dig_text
from harness.rules.index.inventory import Inventory, kind_of
from harness.rules.index.user_names import user_names
from harness.rules.index.workloads import Workloads, container_texts, declared_ports, has_port, is_headless
from harness.rules.names import differs_by_prefix, is_typo
from harness.rules.ref.container_ports import mentions_port
from harness.rules.ref.service_ports import service_has_port, service_port_listing
from harness.rules.rule import Rule, check

ADDRESS = Rule(
    "ref/service-address",
    Severity.WARNING,
    "An argument, a variable or a ConfigMap holds the address of one of the release's Services with the "
    "wrong name, namespace or port.",
    "build the address from the helpers and values that the Service itself uses",
    "args: [--upstream=http://api.default.svc:8080]   # the Service api has only port 80",
)
LISTEN_PORT = Rule(
    "ref/listen-port",
    Severity.WARNING,
    "A container is told to listen on one port, but declares another.",
    "take the flag and `containerPort` from the same value",
    "args: [--listen-address=:9100]\nports: [{name: http, containerPort: 9101}]",
)
POD_NAME = Rule(
    "ref/pod-name",
    Severity.WARNING,
    "A selector or an address means one pod of a StatefulSet, but that is not the pod's name.",
    "the pods are named STATEFULSET-0 and so on, and resolve as STATEFULSET-0.SERVICENAME",
    "args: [--peer=db-0:9094]   # db-0.db-headless:9094",
)

_POD_NAME_SELECTOR = ("spec", "selector", Key("statefulset.kubernetes.io/pod-name"))
_LABEL = r"[a-z0-9][a-z0-9-]{0,62}+"
_ADDRESS = re.compile(
    rf"(?<![\w$}})%-])({_LABEL})\.({_LABEL})\.svc(?:\.cluster\.local\.?)?(?![\w.-])(?::(\d{{1,5}})\b)?"
    rf"|(?:(?<=//)|(?<==)|^)({_LABEL}):(\d{{1,5}})\b"
)
_POD_ADDRESS = re.compile(rf"(?<![\w.-])([a-z0-9][a-z0-9-]{{0,51}})-(\d{{1,3}})(?:\.({_LABEL})|(?=:\d))")
# A bare `--port` may be that of a server which the program connects to.
_LISTEN_FLAG = re.compile(r"(?:(?:web|http|server)[.-])?listen(?:[._-]?(?:address|addr|port))?")
_PUBLIC_PORT = re.compile(r"(?:(?:0\.0\.0\.0|\[::\])?:)?(\d{1,5})", re.ASCII)


@check(ADDRESS)
def service_addresses(release: Release) -> Iterator[Finding]:
    if not release.derived(Inventory).rendered("Service"):
        return
    for source, path, text in release.derived(_texts):
        for name, namespace, port, short_name, short_port in dict.fromkeys(_ADDRESS.findall(text)):
            place = namespace or release.namespace_of(source)
            if message := _fault(release, name or short_name, place, port or short_port, bool(namespace)):
                yield ADDRESS.finding(source, path, message)


def _texts(release: Release) -> list[tuple[Manifest, FieldPath, str]]:
    """Return the arguments, variables and lines of ConfigMaps that may hold an address."""
    texts = [
        (pod.owner, path, text)
        for pod in release.derived(Workloads).pods
        for container in pod.containers
        for path, text in container_texts(container)
        if ":" in text or ".svc" in text
    ]
    for config in release.derived(Inventory).rendered("ConfigMap"):
        for key, text in dig_map(config.body, "data").items():
            lines = (line for line in str(text).splitlines() if ".svc" in line or "//" in line)
            live = (line for line in lines if not line.lstrip().startswith("#"))
            texts.append((config, ("data", key), "\n".join(live)))
    return texts


def _fault(release: Release, name: str, namespace: str, port: str, qualified: bool) -> str | None:
    inventory = release.derived(Inventory)
    if service := inventory.find("Service", namespace, name):
        # Only a virtual IP limits the ports; other names lead straight to the pods.
        direct = is_headless(service) or dig(service.body, "spec", "type") == "ExternalName"
        if (
            port
            and not direct
            and dig_list(service.body, "spec", "ports")
            and not service_has_port(service, int(port))
        ):
            ports = service_port_listing(service)
            return f"the address {name}:{port} is no port of {service.ref}, which has {ports}"
        return None
    given = release.derived(user_names)
    if not qualified or inventory.provided("Service", namespace, name) or inventory.operator_crs:
        return None
    if name in given or any(f"{name}.{namespace}.svc{end}" in given for end in ("", ".cluster.local")):
        return None
    for other in inventory.named(name):
        if kind_of(other) == "Service" and (other.namespace or release.name):
            home = release.namespace_of(other)
            return f"the address {name}.{namespace}.svc misses {other.ref}, which is in namespace {home!r}"
    for other in inventory.neighbours("Service", namespace):
        if is_typo(name, other.name) or differs_by_prefix(name, other.name):
            return f"the address {name}.{namespace}.svc names no Service; did you mean {other.name!r}?"
    return None


@check(POD_NAME)
def pod_name_selectors(release: Release) -> Iterator[Finding]:
    for service in release.derived(Inventory).rendered("Service"):
        name = dig_text(service.body, *_POD_NAME_SELECTOR)
        selector = map_selector(dig(service.body, "spec", "selector"))
        pods = release.derived(Workloads).selected(selector, release.namespace_of(service)) if name else []
        owners = [pod.owner for pod in pods if pod.owner.kind == "StatefulSet"]
        if owners and name.rpartition("-")[0] not in (owner.name for owner in owners):
            message = f"no pod is named {name!r}; those of {owners[0].ref} are {owners[0].name}-0 and so on"
            yield POD_NAME.finding(service, _POD_NAME_SELECTOR, message)


@check(POD_NAME)
def pod_addresses(release: Release) -> Iterator[Finding]:
    inventory = release.derived(Inventory)
    if not inventory.rendered("StatefulSet"):
        return
    for source, path, text in release.derived(_texts):
        namespace = release.namespace_of(source)
        for name, ordinal, domain in dict.fromkeys(_POD_ADDRESS.findall(text)):
            owner = inventory.find("StatefulSet", namespace, name)
            governing = dig_text(owner and owner.body, "spec", "serviceName")
            if (
                owner
                and domain != governing
                and not inventory.find("Service", namespace, f"{name}-{ordinal}")
            ):
                written = f"{name}-{ordinal}.{domain}".rstrip(".")
                if domain in ("", name) or inventory.find("Service", namespace, domain):
                    message = f"{written} does not resolve: the serviceName of {owner.ref} is {governing!r}"
                    yield POD_NAME.finding(source, path, message)


@check(LISTEN_PORT)
def listen_ports(release: Release) -> Iterator[Finding]:
    for pod in release.derived(Workloads).pods:
        for container in pod.containers:
            ports = [dig(port, "containerPort") for port in dig_list(container.body, "ports")]
            if len(ports) != 1 or not isinstance(ports[0], int) or len(declared_ports(pod)) > 1:
                continue
            flags = [flag for flag in command_line(container).flags if _LISTEN_FLAG.fullmatch(flag.name)]
            match = _PUBLIC_PORT.fullmatch(flags[0].value or "") if len(flags) == 1 else None
            if match and not has_port(pod, int(match[1])) and not mentions_port(release, pod, ports[0]):
                message = f"--{flags[0].name} sets port {match[1]}, but the only containerPort is {ports[0]}"
                yield LISTEN_PORT.finding(pod.owner, flags[0].path, message)
