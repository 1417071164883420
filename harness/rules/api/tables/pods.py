"""Checks a pod's own settings: names, restarts, host ports and DNS."""

import json
import re
from collections.abc import Iterator

from harness.gocompat import names
from harness.gocompat.names import Syntax
from harness.rules.api import ids
from harness.rules.api.addresses import ip
from harness.rules.api.node import FieldFault, Node
from harness.rules.api.relations import needs, never_when, unique
from harness.rules.api.table import at, each, has, in_pods, is_, of, since, when
from harness.rules.api.values import (
    MAX_INT32,
    at_most,
    between,
    dns_label,
    dns_subdomain,
    forbidden,
    form,
    labels,
    one_of,
    qualified_name,
    required,
)

_SEARCH_PART = "_?(?![-_])[-_a-z0-9]+(?<![-_])"
_RELAXED_SEARCH = Syntax(
    "a search domain",
    rf"{_SEARCH_PART}(?:\.{_SEARCH_PART})*",
    "use lower-case letters, digits, '-', '_' and '.'",
    253,
)
_DELETION_COST = "controller.kubernetes.io/pod-deletion-cost"
_MIRROR = "kubernetes.io/config.mirror"
_TOLERATIONS = "scheduler.alpha.kubernetes.io/tolerations"
_HOST_NETWORK = is_("hostNetwork", True)
_SOCKET = ("protocol", "hostIP")

preemption_policy = one_of("PreemptLowerPriority", "Never")


def _host_port_is_container_port(port: Node) -> Iterator[FieldFault]:
    if port["hostPort"] and port.get("hostPort") != port.get("containerPort"):
        message = f"{port['hostPort']} must equal {port['containerPort']} when hostNetwork is true"
        yield port["hostPort"].fault(ids.CONFLICT, message, "remove hostPort")


def _searches(searches: Node) -> Iterator[FieldFault]:
    most, longest = (32, 2048) if searches.minor >= 26 else (6, 256)
    yield from at_most(most)(searches)
    yield from at_most(longest)(searches.holding(" ".join(searches.value)))
    relaxed = searches.minor >= 33
    syntax = _RELAXED_SEARCH if relaxed else names.is_dns_subdomain
    for search in searches:
        if not (relaxed and search.value == "."):
            yield from form(syntax, ids.INVALID_ADDRESS, lambda text: text.removesuffix("."))(search)


def _is_json_list_of_maps(text: str) -> bool:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return False
    return value is None or (isinstance(value, list) and all(isinstance(item, dict | None) for item in value))


def _annotations(pod: Node) -> Iterator[FieldFault]:
    annotations = pod["metadata.annotations"]
    if not annotations:
        return
    cost, tolerations = annotations.entry(_DELETION_COST), annotations.entry(_TOLERATIONS)
    if cost and pod.minor >= 22:
        whole = re.fullmatch("0|[1-9][0-9]{0,9}|-[0-9]{1,10}", cost.value)
        if not whole or not -MAX_INT32 - 1 <= int(cost.value) <= MAX_INT32:
            yield cost.fault(ids.INVALID_ANNOTATION, f"{cost} is not a 32-bit integer")
    if tolerations.value and not _is_json_list_of_maps(tolerations.value):
        yield tolerations.fault(ids.INVALID_ANNOTATION, f"{_TOLERATIONS} is not a JSON list of tolerations")
    if (mirror := annotations.entry(_MIRROR)) and not pod["spec.nodeName"]:
        yield mirror.fault(ids.INVALID_ANNOTATION, f"a pod with {_MIRROR} needs a nodeName")


TABLE = (
    of("core.Pod core.PodTemplateSpec", _annotations),
    of(
        "core.PodSpec",
        unique("containers.*.name", "initContainers.*.name"),
        unique("containers.*.ports.*.hostPort", per=_SOCKET),
        when(
            _HOST_NETWORK,
            at("containers.*.ports.*", _host_port_is_container_port),
            since(28, in_pods(unique("containers.*.ports.*.containerPort", per=_SOCKET))),
        ),
        needs("dnsConfig.nameservers", is_("dnsPolicy", "None")),
        in_pods(never_when(has("schedulingGates"), "nodeName")),
        never_when(_HOST_NETWORK, "hostnameOverride"),
        never_when(is_("setHostnameAsFQDN", True), "hostnameOverride"),
        containers=required,
        ephemeralContainers=forbidden("in a manifest: such containers are added to a running pod"),
        restartPolicy=one_of("Always", "OnFailure", "Never"),
        dnsPolicy=one_of("ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"),
        activeDeadlineSeconds=between(1, MAX_INT32),
        serviceAccountName=dns_subdomain,
        nodeName=dns_subdomain,
        nodeSelector=labels,
        hostname=dns_label,
        hostnameOverride=(dns_subdomain, at_most(64)),
        subdomain=dns_label,
        priorityClassName=dns_subdomain,
        runtimeClassName=form(names.is_dns_subdomain, hint="leave the field out if there is no class"),
        preemptionPolicy=preemption_policy,
        schedulingGates=unique("*.name"),
    ),
    of("core.PodDNSConfig", nameservers=(at_most(3), each(ip)), searches=_searches),
    of("core.PodDNSConfigOption", name=required),
    of("core.HostAlias", ip=(required, ip), hostnames=each(dns_subdomain)),
    of("core.PodReadinessGate", conditionType=(required, qualified_name)),
    of("core.PodSchedulingGate", name=(required, qualified_name)),
)
