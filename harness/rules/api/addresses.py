"""Holds the shared checks of IP addresses and ranges, which Kubernetes reads more leniently than Python."""

from collections.abc import Iterator

from harness.gocompat.urls import parse_cidr, parse_ip, without_leading_zeros
from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node
from harness.rules.api.table import in_turn
from harness.rules.api.values import must

# From here on, spellings that programs read in different ways are refused.
_STRICT_SINCE = 36
_SPECIAL_RANGES = ("0.0.0.0/32", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/24")
_SPECIAL_V6_RANGES = ("::/127", "fe80::/10", "ff02::/16")


def _is_ambiguous(text: str) -> bool:
    address = parse_ip(text)
    if address is None or address.version == 6:
        return False
    return ":" in text or without_leading_zeros(text) != text


def ip(node: Node) -> Iterator[FieldFault]:
    if parse_ip(node.value) is None:
        yield node.fault(ids.INVALID_ADDRESS, f"{node} is not an IP address such as 10.9.8.7 or 2001:db8::1")
    elif node.minor >= _STRICT_SINCE and _is_ambiguous(node.value):
        yield node.fault(ids.INVALID_ADDRESS, f"{node} is ambiguous: write {parse_ip(node.value)}")


def cidr(node: Node) -> Iterator[FieldFault]:
    network, address = parse_cidr(node.value), node.value.partition("/")[0]
    if network is None:
        yield node.fault(
            ids.INVALID_ADDRESS, f"{node} is not a CIDR range such as 10.9.8.0/24 or 10.9.8.7/32"
        )
    elif node.minor >= _STRICT_SINCE and (
        _is_ambiguous(address) or network.network_address != parse_ip(address)
    ):
        yield node.fault(
            ids.INVALID_ADDRESS, f"{node} is ambiguous: write the range's first address, {network}"
        )


def _is_ordinary(text: str) -> bool:
    address = parse_ip(text)
    networks = filter(None, map(parse_cidr, _SPECIAL_RANGES + _SPECIAL_V6_RANGES))
    return address is not None and not any(address in network for network in networks)


_ordinary = must(
    ids.INVALID_ADDRESS, _is_ordinary, "may not be an unspecified, loopback or link-local address"
)
routable_ip = in_turn(ip, _ordinary)
