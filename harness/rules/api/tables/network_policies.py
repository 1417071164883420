"""Checks NetworkPolicies."""

from collections.abc import Iterator

from harness.gocompat.urls import parse_cidr
from harness.rules.api import ids
from harness.rules.api.addresses import cidr
from harness.rules.api.node import FieldFault, Node
from harness.rules.api.relations import at_least_one, never_when, only_when
from harness.rules.api.table import Condition, each, has, of, when
from harness.rules.api.values import at_most, one_of, port_number, port_number_or_name, protocol, required

_NUMBERED = Condition(lambda entry: isinstance(entry.get("port"), int), "port is a number")


def _inside_block(exception: Node) -> Iterator[FieldFault]:
    block = exception.up.up["cidr"]
    outer, inner = parse_cidr(block.value or ""), parse_cidr(exception.value)
    if outer and inner and (inner.network_address not in outer or inner.prefixlen <= outer.prefixlen):
        yield exception.fault(ids.INVALID_ADDRESS, f"{exception} must be a smaller range inside {block}")


def _rising(entry: Node) -> Iterator[FieldFault]:
    if (end := entry["endPort"]) and end.value < entry.get("port"):
        yield end.fault(ids.OUT_OF_RANGE, f"{end} is less than {entry['port']}")


TABLE = (
    of("networking.NetworkPolicySpec", policyTypes=(at_most(2), each(one_of("Ingress", "Egress")))),
    of(
        "networking.NetworkPolicyPeer",
        at_least_one("podSelector", "namespaceSelector", "ipBlock"),
        never_when(has("ipBlock"), "podSelector", "namespaceSelector"),
    ),
    of(
        "networking.NetworkPolicyPort",
        only_when(_NUMBERED, "endPort"),
        when(_NUMBERED, _rising),
        protocol=protocol,
        port=port_number_or_name,
        endPort=port_number,
    ),
    of("networking.IPBlock", cidr=(required, cidr), except_=each(cidr, _inside_block)),
)
