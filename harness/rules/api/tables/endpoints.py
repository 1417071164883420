"""Checks Endpoints and EndpointSlices."""

from collections.abc import Iterator

from harness.gocompat import names
from harness.gocompat.urls import parse_ip
from harness.rules.api import ids
from harness.rules.api.addresses import routable_ip
from harness.rules.api.node import FieldFault, Node
from harness.rules.api.relations import at_least_one, unique
from harness.rules.api.table import each, of
from harness.rules.api.tables.services import named_if_several
from harness.rules.api.values import (
    at_most,
    dns_label,
    dns_subdomain,
    label_value,
    labels,
    one_of,
    optional,
    protocol,
    qualified_name,
    required,
)


def _address(node: Node) -> Iterator[FieldFault]:
    family, address = node.root.get("addressType"), parse_ip(node.value)
    if family == "FQDN":
        name = node.value.removesuffix(".")
        if "." not in name or len(name) > 253 or not all(map(names.is_dns_label, name.split("."))):
            yield node.fault(ids.INVALID_ADDRESS, f"{node} is not a full domain name such as db.example.com")
    elif address and family in ("IPv4", "IPv6") and family != f"IPv{address.version}":
        yield node.fault(ids.INVALID_ADDRESS, f"{node} is not an {family} address, as addressType says")
    elif address is None or node.minor >= 21:
        yield from routable_ip(node)


TABLE = (
    of("core.EndpointSubset", at_least_one("addresses", "notReadyAddresses"), ports=named_if_several),
    of("core.EndpointAddress", ip=(required, routable_ip), hostname=dns_label, nodeName=dns_subdomain),
    of(
        "discovery.EndpointSlice",
        addressType=(required, one_of("IPv4", "IPv6", "FQDN")),
        endpoints=at_most(1000),
        ports=unique("*.name"),
    ),
    of(
        "discovery.Endpoint",
        addresses=(required, at_most(100), each(_address)),
        hostname=dns_label,
        nodeName=dns_subdomain,
        topology=(at_most(16), labels),
    ),
    of(
        "discovery.EndpointHints",
        forZones=(at_most(8), unique("*.name")),
        forNodes=(at_most(8), unique("*.name")),
    ),
    of("discovery.ForZone", name=label_value),
    of("discovery.ForNode", name=(required, dns_subdomain)),
    of("discovery.EndpointPort", name=optional(dns_label), protocol=protocol, appProtocol=qualified_name),
)
