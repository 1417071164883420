"""Downloads small files, and keeps each for the rest of the day."""

import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

from harness.model import HarnessError
from harness.system.files import read_bytes, write_atomically
from harness.system.folders import writable_cache_folder
from harness.system.store import digest

MAX_DOWNLOAD_BYTES = 64 * 2**20
_SECONDS = 30
_DAY = 24 * 3600


def is_url(text: str) -> bool:
    return text.startswith(("http://", "https://"))


def shown_url(url: str) -> str:
    """Return a URL without its user, password and query, which may be secret."""
    scheme, _, rest = url.partition("?")[0].partition("://")
    host, slash, path = rest.partition("/")
    return f"{scheme}://{host.rpartition('@')[2]}{slash}{path}"


def downloads_folder() -> Path:
    return writable_cache_folder("downloads")


def today() -> int:
    """Return the number of the day, within which `download` gives one answer for a URL."""
    return int(time.time() // _DAY)


def download(url: str, *, offline: bool) -> bytes | None:
    """Return a file, empty if the server has none. Return None if it is not cached and we are offline.

    An older copy stands in when the server fails. With none, this raises HarnessError.
    """
    copy = downloads_folder() / digest(url)
    if copy.is_file() and (offline or copy.stat().st_mtime // _DAY == today()):
        return read_bytes(copy)
    if offline:
        return None
    from http.client import HTTPException

    print(f"helm-harness: downloading {ascii(shown_url(url))[1:-1]}", file=sys.stderr)
    try:
        data = _get(url)
    except (OSError, ValueError, HTTPException) as error:
        # The text of any other error may quote the URL.
        cause = getattr(error, "reason", error) if isinstance(error, OSError) else "bad URL or answer"
        if not copy.is_file():
            raise HarnessError(f"cannot download {shown_url(url)}: {cause}") from None
        print(f"helm-harness: that failed ({cause}), so an older copy is used", file=sys.stderr)
        data = read_bytes(copy)
    write_atomically(copy, data)
    return data


def _get(url: str) -> bytes:
    from base64 import b64encode
    from urllib.error import HTTPError
    from urllib.parse import unquote_to_bytes
    from urllib.request import Request, urlopen

    parts = urlsplit(url)
    user, _, host = parts.netloc.rpartition("@")
    request = Request(parts._replace(netloc=host).geturl(), headers={"User-Agent": "helm-harness"})
    if user:
        request.add_unredirected_header(
            "Authorization", f"Basic {b64encode(unquote_to_bytes(user)).decode()}"
        )
    try:
        with urlopen(request, timeout=_SECONDS) as response:
            data: bytes = response.read(MAX_DOWNLOAD_BYTES + 1)
            missing = response.length
    except HTTPError as error:
        if error.code == 404:
            return b""
        raise OSError(f"the server answers {error.code}") from None
    if len(data) > MAX_DOWNLOAD_BYTES:
        raise OSError(f"it is larger than the limit of {MAX_DOWNLOAD_BYTES >> 20} MB")
    if missing:
        raise OSError("the answer was cut short")
    return data
