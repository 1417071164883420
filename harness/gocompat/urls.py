"""Parses absolute URLs and paths as Go's url.ParseRequestURI does."""

import re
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
