"""Finds out in seconds that a repository can't be reached; Helm itself would wait two minutes."""

import ipaddress
import time
from pathlib import Path
from urllib.parse import urlsplit

from harness.system.files import write_atomically

CONNECT_SECONDS = 5
_REMEMBERED_SECONDS = 60


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def unreachable(url: str, marker: Path) -> str | None:
    """Return why no connection can be made, if none can. `marker` spares other workers the same wait."""
    import socket

    if age_of(marker) < _REMEMBERED_SECONDS:
        return "timed out"
    started = time.monotonic()
    try:
        host, port = _first_hop(url)
        # An address that doesn't answer is not tried for longer because the name has several.
        addresses = len(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        socket.create_connection((host, port), max(1, CONNECT_SECONDS / addresses)).close()
    except (OSError, ValueError) as error:
        if time.monotonic() - started > CONNECT_SECONDS / 2:
            write_atomically(marker, b"")
        return (getattr(error, "strerror", None) or str(error)).lower()
    return None


def age_of(path: Path) -> float:
    """Return the seconds since a file was written, or infinity if there is none."""
    try:
        return time.time() - path.stat().st_mtime
    except OSError:
        return float("inf")


def _first_hop(url: str) -> tuple[str, int]:
    from urllib import request

    parts = urlsplit(url)
    proxies = request.getproxies_environment()
    proxy = proxies.get("http" if parts.scheme == "http" else "https")
    if proxy and not is_loopback(url) and not request.proxy_bypass(parts.netloc):
        parts = urlsplit(proxy if "://" in proxy else f"http://{proxy}")
    return parts.hostname or "", parts.port or (80 if parts.scheme == "http" else 443)
