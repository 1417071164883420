"""What counts as secret, and the mark that stands for it in a snapshot."""

import base64
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from harness.kube.crds import CRD_KIND
from harness.model import Json
from harness.model.paths import dig_text, leaves

MARK = re.compile(r"<(?:secret(?::[0-9a-f]+)?|varies|masked)>")
FINGERPRINT = re.compile(r"<secret:[0-9a-f]+>")
CREDENTIAL_NAME = (
    r"(?:pass(?:word|wd|phrase)?|pwd|token|client[_-]?secret|(?:api|access|secret|private)[_-]?key)"
)
"""How the name of a setting that holds a credential ends. A bare `secret` is more often a Secret's name."""

# Part of the snapshot format. A slow, short digest makes a guess costly and a match inconclusive.
_DIGEST_ROUNDS = 10_000
_DIGEST_BYTES = 3

_OPEN_FIELDS = ("apiVersion", "kind", "metadata", "type", "immutable")
# A value that begins like a variable, a path or a block only says where the credential is.
_SETTING = re.compile(
    rf"""({CREDENTIAL_NAME})["']?[ \t]*[:=][ \t]*["']?([^\s"'$/{{<|>][^\s"',;&]*)""", re.IGNORECASE
)
_AUTHORIZATION = re.compile(r"(?:Basic|Bearer) (\S+)")
_IN_URL = re.compile(r"://[^\s:/@]*:([^\s/@${<][^\s/@]*)@")


def is_secret(body: Json) -> bool:
    return dig_text(body, "kind").lower() == "secret"


def secret_fields(body: Json) -> list[str]:
    """Those that hold a Secret's data, be they mistyped. A custom kind of that name keeps its `spec`."""
    if not is_secret(body):
        return []
    if "." in dig_text(body, "apiVersion"):
        return [field for field in ("data", "stringData") if field in body]
    return [field for field in body if field not in _OPEN_FIELDS]


def secret_values(bodies: Iterable[Json]) -> Iterator[tuple[str, str]]:
    """Each key and value of each Secret, decoded, the credentials within those, and those of probes."""
    for body in bodies:
        if dig_text(body, "kind") != CRD_KIND:
            yield from _in_headers(body)
        for field in secret_fields(body):
            entries = body[field]
            for key, value in entries.items() if isinstance(entries, dict) else [(field, entries)]:
                if value is None:
                    continue
                plain = decoded(value) if field == "data" else None
                text = as_text(value) if plain is None else plain
                yield key, text
                yield from credentials_in(text)


def _in_headers(body: Json) -> Iterator[tuple[str, str]]:
    """A probe can't refer to a Secret, so a chart that stores only a password's hash spells it out here."""
    for path, value in leaves(body.get("spec")):
        if "httpHeaders" in path and isinstance(value, str) and (header := _AUTHORIZATION.fullmatch(value)):
            yield "authorization", header[1]


def credentials_in(text: str) -> Iterator[tuple[str, str]]:
    """The name and value of each password or token that a file, a command or a URL sets."""
    yield from _SETTING.findall(text)
    yield from (("password", value) for value in _IN_URL.findall(text))


def decoded(value: Any) -> str | None:
    """What a base64 value holds; bytes that aren't UTF-8 become surrogates."""
    try:
        return base64.b64decode("".join(value.split()), validate=True).decode(errors="surrogateescape")
    except (ValueError, AttributeError):
        return None


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True)


def raw_bytes(value: str) -> bytes:
    try:
        return value.encode(errors="surrogateescape")
    except UnicodeError:
        return value.encode(errors="surrogatepass")


@lru_cache(maxsize=1024)
def fingerprint(key: str, value: str) -> str:
    """Stands for a value in a snapshot: it changes when the value does."""
    salt = f"helm-harness:{key}".encode(errors="replace")
    digest = hashlib.pbkdf2_hmac("sha256", raw_bytes(value), salt, _DIGEST_ROUNDS, _DIGEST_BYTES)
    return f"<secret:{digest.hex()}>"
