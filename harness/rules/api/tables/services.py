"""Checks Services. Which addresses and node ports are free depends on the cluster, and is not checked."""

from collections.abc import Iterator

from harness.gocompat import names
from harness.gocompat.urls import parse_ip
from harness.kube.defaults.computed import is_externally_accessible
from harness.rules.api import ids
from harness.rules.api.addresses import cidr, ip, routable_ip
from harness.rules.api.node import FieldFault, Node
from harness.rules.api.relations import distinct, needs, never_when, only_when, unique
from harness.rules.api.table import Condition, at, before, each, is_, of, when
from harness.rules.api.values import (
    between,
    dns_label,
    form,
    labels,
    must,
    one_of,
    port_number,
    port_number_or_name,
    protocol,
    qualified_name,
    required,
)

_BALANCER = is_("type", "LoadBalancer")
_EXTERNAL_NAME = is_("type", "ExternalName")
_HAS_ADDRESS = Condition(
    lambda spec: spec.get("clusterIP") != "None" and not _EXTERNAL_NAME.holds(spec),
    "the Service is neither headless nor an ExternalName",
)
_REACHED_FROM_OUTSIDE = Condition(
    lambda spec: is_externally_accessible(spec.value, spec.minor),
    "type is NodePort or LoadBalancer or, from 1.29, there are externalIPs",
)
_CHECKS_HEALTH = Condition(
    lambda spec: _BALANCER.holds(spec) and spec.get("externalTrafficPolicy") == "Local",
    "type is LoadBalancer and externalTrafficPolicy is Local",
)
_SOURCE_RANGES = "service.beta.kubernetes.io/load-balancer-source-ranges"
_TOPOLOGY_MODE = "service.kubernetes.io/topology-mode"
_TOPOLOGY_HINTS = "service.kubernetes.io/topology-aware-hints"


def named_if_several(ports: Node) -> Iterator[FieldFault]:
    for port in ports if len(ports.value) > 1 else ():
        if not port["name"]:
            yield port["name"].fault(ids.REQUIRED, f"{port.name} needs a name, since there are several ports")


def _cluster_ips(spec: Node) -> Iterator[FieldFault]:
    first, both = spec["clusterIP"], spec["clusterIPs"]
    if first.value == "None":
        if spec.get("type") in ("NodePort", "LoadBalancer"):
            yield first.fault(
                ids.CONFLICT, f"a {spec.get('type')} Service can't be headless (clusterIP: None)"
            )
    elif first and parse_ip(first.value) is None:
        yield first.fault(ids.INVALID_ADDRESS, f"{first} is neither an IP address nor None, with a capital N")
        return
    if not both:
        return
    if both.value[0] != first.value or (first.value == "None" and len(both.value) > 1):
        yield both.fault(ids.CONFLICT, "clusterIPs must start with clusterIP, and hold nothing after None")
    elif first.value != "None":
        yield from each(ip)(both)
        families = [f"IPv{address.version}" for address in map(parse_ip, both.value) if address]
        if len(set(families)) < len(families):
            yield both.fault(ids.CONFLICT, "clusterIPs may hold one IPv4 and one IPv6 address")
        elif any(
            actual != asked for actual, asked in zip(families, spec.get("ipFamilies", ()), strict=False)
        ):
            yield both.fault(ids.CONFLICT, "clusterIPs are not of the families that ipFamilies lists")


def _single_stack(spec: Node) -> Iterator[FieldFault]:
    policy = spec["ipFamilyPolicy"]
    if len(spec.get("ipFamilies", ())) > 1 or len(spec.get("clusterIPs", ())) > 1:
        selectorless_headless = spec.get("clusterIP") == "None" and not spec["selector"]
        if policy.value == "SingleStack" or (not policy and spec.minor >= 23 and not selectorless_headless):
            message = "with two families, ipFamilyPolicy must be PreferDualStack or RequireDualStack"
            yield policy.fault(ids.CONFLICT, message, "set ipFamilyPolicy, or keep one family")


def _padded_cidr(node: Node) -> Iterator[FieldFault]:
    return cidr(node.holding(node.value.strip()))


def _annotations(service: Node) -> Iterator[FieldFault]:
    annotations, spec = service["metadata.annotations"], service["spec"]
    ranges, mode, hints = map(annotations.entry, (_SOURCE_RANGES, _TOPOLOGY_MODE, _TOPOLOGY_HINTS))
    if ranges and not spec["loadBalancerSourceRanges"]:
        if not _BALANCER.holds(spec):
            yield ranges.fault(
                ids.INVALID_ANNOTATION, f"{_SOURCE_RANGES} may be set only when {_BALANCER.words}"
            )
        for text in ranges.value.split(",") if ranges.value.strip() else ():
            yield from _padded_cidr(ranges.holding(text))
    if service.minor >= 27 and mode and hints and mode.value != hints.value:
        yield mode.fault(ids.INVALID_ANNOTATION, f"{_TOPOLOGY_MODE} and {_TOPOLOGY_HINTS} differ")


def _one_protocol(ports: Node) -> Iterator[FieldFault]:
    if len({port.get("protocol") for port in ports}) > 1:
        yield ports.fault(ids.CONFLICT, "before 1.24, all ports of a LoadBalancer need the same protocol")


def _health_check_port(spec: Node) -> Iterator[FieldFault]:
    for node_port in spec.each("ports.*.nodePort"):
        if node_port.value == spec.get("healthCheckNodePort"):
            yield node_port.fault(ids.DUPLICATE, f"{node_port} is already used by healthCheckNodePort")


_not_kubelet = must(
    ids.FORBIDDEN,
    lambda port: port != 10250,
    "is the kubelet's, which no LoadBalancer may expose before 1.33",
)
_external_name = form(names.is_dns_subdomain, ids.INVALID_ADDRESS, lambda name: name.removesuffix("."))

TABLE = (
    of("core.Service", _annotations),
    of(
        "core.ServiceSpec",
        _cluster_ips,
        _single_stack,
        _health_check_port,
        needs("ports", _HAS_ADDRESS),
        needs("externalName", _EXTERNAL_NAME),
        when(_EXTERNAL_NAME, at("externalName", _external_name)),
        never_when(_EXTERNAL_NAME, "clusterIP", "ipFamilies", "ipFamilyPolicy"),
        never_when(is_("type", "ClusterIP"), "ports.*.nodePort"),
        only_when(
            _BALANCER, "loadBalancerSourceRanges", "allocateLoadBalancerNodePorts", "loadBalancerClass"
        ),
        only_when(_REACHED_FROM_OUTSIDE, "externalTrafficPolicy"),
        only_when(_CHECKS_HEALTH, "healthCheckNodePort"),
        when(_BALANCER, before(33, at("ports.*.port", _not_kubelet)), before(24, at("ports", _one_protocol))),
        unique("ports.*.name"),
        unique("ports.*.port", per=("protocol",)),
        unique("ports.*.nodePort", per=("protocol",)),
        type=one_of("ClusterIP", "NodePort", "LoadBalancer", "ExternalName"),
        ports=named_if_several,
        selector=labels,
        sessionAffinity=one_of("None", "ClientIP"),
        externalIPs=each(routable_ip),
        externalTrafficPolicy=one_of("Cluster", "Local"),
        internalTrafficPolicy=one_of("Cluster", "Local"),
        healthCheckNodePort=port_number,
        ipFamilies=(each(one_of("IPv4", "IPv6")), distinct),
        ipFamilyPolicy=one_of("SingleStack", "PreferDualStack", "RequireDualStack"),
        loadBalancerClass=qualified_name,
        loadBalancerSourceRanges=each(_padded_cidr),
        trafficDistribution=(
            one_of("PreferClose", "PreferSameZone", "PreferSameNode"),
            before(34, one_of("PreferClose")),
        ),
    ),
    of("core.ClientIPConfig", timeoutSeconds=between(1, 86400)),
    of("core.ServicePort", targetPort=port_number_or_name),
    of(
        "core.ServicePort core.EndpointPort",
        name=dns_label,
        port=(required, port_number),
        protocol=protocol,
        appProtocol=qualified_name,
    ),
)
