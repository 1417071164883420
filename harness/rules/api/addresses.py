"""Holds the shared checks of IP addresses and ranges, which Kubernetes reads more leniently than Python."""

import re
from collections.abc import Iterator
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node
from harness.rules.api.table import first_faults
from harness.rules.api.values import must

# From here on, spellings that programs read in different ways are refused.
_STRICT_SINCE = 36
_SPECIAL_RANGES = ("0.0.0.0/32", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/24")
_SPECIAL_V6_RANGES = ("::/127", "fe80::/10", "ff02::/16")


def parse_ip(text: str) -> IPv4Address | IPv6Address | None:
    """Parse an address as Kubernetes does: leading zeros are allowed, and IPv4 mapped into IPv6 is IPv4."""
    try:
        address = ip_address(_without_leading_zeros(text))
    except ValueError:
        return None
    return None if "%" in text else getattr(address, "ipv4_mapped", None) or address


def parse_cidr(text: str) -> IPv4Network | IPv6Network | None:
    address, _, length = text.partition("/")
    if parse_ip(address) is None or not re.fullmatch("[0-9]{1,9}", length):
        return None
    try:
        return ip_network(f"{_without_leading_zeros(address)}/{int(length)}", strict=False)
    except ValueError:
        return None


def _without_leading_zeros(text: str) -> str:
    return re.sub(r"(?<![^.:])0+(?=[0-9a-fA-F])", "", text)


def _is_ambiguous(text: str) -> bool:
    address = parse_ip(text)
    if address is None or address.version == 6:
        return False
    return ":" in text or _without_leading_zeros(text) != text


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


def routable_ip(node: Node) -> list[FieldFault]:
    return first_faults(node, (ip, _ordinary))
