"""Parses URLs as Go's url.ParseRequestURI does, and IP addresses and ranges as Kubernetes does."""

import re
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import NamedTuple

_SCHEME = re.compile(r"([A-Za-z][-+.A-Za-z0-9]*):")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_BAD_ESCAPE = re.compile(r"%(?![0-9A-Fa-f]{2})")
_USER = re.compile(r"[-A-Za-z0-9._:~!$&'()*+,;=%@]*")
_HOST = re.compile(r"""(?:[-A-Za-z0-9._~!$&'()*+,;=:\[\]<>"\x80-\U0010ffff]|%25|%[89A-Fa-f][0-9A-Fa-f])*""")


class Url(NamedTuple):
    scheme: str
    host: str
    """The host includes the port."""
    hostname: str
    port: str
    path: str
    query: str


def parse_request_uri(text: str) -> Url | None:
    """Return the parts of a URL, or None if Go refuses it. A `#` starts no fragment here."""
    if _CONTROL.search(text):
        return None
    match = _SCHEME.match(text)
    scheme = match[1].lower() if match else ""
    rest, _, query = text[match.end() if match else 0 :].partition("?")
    if not rest.startswith("/"):
        return Url(scheme, "", "", "", "", query) if scheme or text == "*" else None
    authority, path = "", rest
    if scheme and rest.startswith("//"):
        authority, slash, path = rest[2:].partition("/")
        path = slash + path
    user, _, host = authority.rpartition("@")
    if _BAD_ESCAPE.search(path) or _BAD_ESCAPE.search(user) or not _USER.fullmatch(user):
        return None
    pattern = r"\[(.*)\](?::([0-9]*))?" if host.startswith("[") else r"([^:]*|.*(?=:))(?::([0-9]*))?"
    if not _HOST.fullmatch(host) or not (parts := re.fullmatch(pattern, host)):
        return None
    return Url(scheme, host, parts[1], parts[2] or "", path, query)


def parse_ip(text: str, *, padded: bool = True) -> IPv4Address | IPv6Address | None:
    """Return an IP address or None. `padded` allows leading zeros, and IPv4 mapped into IPv6 is IPv4."""
    try:
        address = ip_address(without_leading_zeros(text) if padded else text)
    except ValueError:
        return None
    return None if "%" in text else getattr(address, "ipv4_mapped", None) or address


def parse_cidr(text: str) -> IPv4Network | IPv6Network | None:
    address, _, length = text.partition("/")
    if parse_ip(address) is None or not re.fullmatch("[0-9]{1,9}", length):
        return None
    try:
        return ip_network(f"{without_leading_zeros(address)}/{int(length)}", strict=False)
    except ValueError:
        return None


def without_leading_zeros(text: str) -> str:
    return re.sub(r"(?<![^.:])0+(?=[0-9a-fA-F])", "", text)
