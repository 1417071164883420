"""Implements Kubernetes' CEL functions of URLs, IP addresses and CIDRs."""

import re
from ipaddress import ip_address, ip_network
from typing import Any
from urllib.parse import parse_qs, quote, unquote_to_bytes

from harness.cel.library.overloads import OverloadTable, parsers, required
from harness.cel.values import Opaque
from harness.gocompat.urls import parse_request_uri

_PREFIX_LENGTH = re.compile(r"0|[1-9][0-9]{0,2}")
_ESCAPED_PATH = re.compile(r"[-A-Za-z0-9._~!$&'()*+,;=:@\[\]%/]*")
_BROADCAST = ip_address("255.255.255.255")


def _url(text: str) -> Opaque | None:
    parts = parse_request_uri(text) and parse_request_uri(text.partition("#")[0])
    return parts and Opaque("url", parts)


def _escaped_path(url: Opaque) -> str:
    path: str = url.value.path
    return path if _ESCAPED_PATH.fullmatch(path) else quote(unquote_to_bytes(path), safe="$&+,/:;=@")


def _ip(text: str) -> Opaque | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return None if "%" in text or getattr(address, "ipv4_mapped", None) else Opaque("ip", address)


def _cidr(text: str) -> Opaque | None:
    address, _, length = text.partition("/")
    ip = _ip(address)
    if ip and _PREFIX_LENGTH.fullmatch(length) and int(length) <= ip.value.max_prefixlen:
        return Opaque("cidr", (ip.value, int(length)))
    return None


def _network(cidr: Opaque) -> Any:
    return ip_network(cidr.value, strict=False)


def _contains_ip(cidr: Opaque, ip: Opaque | str) -> bool:
    ip = required(_ip(ip), "the string is not a valid ip") if isinstance(ip, str) else ip
    return ip.value in _network(cidr)


def _contains_cidr(cidr: Opaque, other: Opaque | str) -> bool:
    other = required(_cidr(other), "the string is not a valid cidr") if isinstance(other, str) else other
    return bool(other.value[1] >= cidr.value[1] and other.value[0] in _network(cidr))


def _is_link_local_multicast(address: Opaque) -> bool:
    packed = address.value.packed
    return bool(packed[:3] == b"\xe0\0\0" if len(packed) == 4 else packed[0] == 0xFF and packed[1] & 15 == 2)


def _is_global_unicast(address: Opaque) -> bool:
    ip = address.value
    return not (
        ip == _BROADCAST or ip.is_unspecified or ip.is_loopback or ip.is_multicast or ip.is_link_local
    )


OVERLOADS: OverloadTable = {
    0: {
        **parsers("url", "isURL", _url),
        ".getEscapedPath(url) string": _escaped_path,
        ".getScheme(url) string": lambda url: url.value.scheme,
        ".getHost(url) string": lambda url: url.value.host,
        ".getHostname(url) string": lambda url: url.value.hostname,
        ".getPort(url) string": lambda url: url.value.port,
        ".getQuery(url) map<string,list<string>>": lambda url: parse_qs(url.value.query, True),
    },
    31: {
        **parsers("ip", "isIP", _ip),
        **parsers("cidr", "isCIDR", _cidr),
        "ip.isCanonical(string) bool": lambda text: str(required(_ip(text), "not a valid ip").value) == text,
        ".containsIP(cidr, ip) bool": _contains_ip,
        ".containsIP(cidr, string) bool": _contains_ip,
        ".containsCIDR(cidr, cidr) bool": _contains_cidr,
        ".containsCIDR(cidr, string) bool": _contains_cidr,
        ".masked(cidr) cidr": lambda cidr: Opaque("cidr", (_network(cidr).network_address, cidr.value[1])),
        "string(ip) string": lambda ip: str(ip.value),
        ".family(ip) int": lambda ip: ip.value.version,
        ".isUnspecified(ip) bool": lambda ip: ip.value.is_unspecified,
        ".isLoopback(ip) bool": lambda ip: ip.value.is_loopback,
        ".isLinkLocalUnicast(ip) bool": lambda ip: ip.value.is_link_local,
        ".isLinkLocalMulticast(ip) bool": _is_link_local_multicast,
        ".isGlobalUnicast(ip) bool": _is_global_unicast,
        "string(cidr) string": lambda cidr: f"{cidr.value[0]}/{cidr.value[1]}",
        ".ip(cidr) ip": lambda cidr: Opaque("ip", cidr.value[0]),
        ".prefixLength(cidr) int": lambda cidr: cidr.value[1],
    },
}
