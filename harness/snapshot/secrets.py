"""Finds the secret values in objects, and makes the mark that stands for one in a snapshot."""

import base64
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from harness.kube.crds import CRD_KIND
from harness.model import FieldPath, Json
from harness.model.paths import dig, dig_map, dig_text, leaves

MARK = re.compile(r"<(?:secret(?::[0-9a-f]+)?|varies|masked)>")
FINGERPRINT = re.compile(r"<secret:[0-9a-f]+>")
CREDENTIAL_NAME = (
    r"(?:pass(?:word|wd|phrase)?|pwd|token|client[_-]?secret|(?:api|access|secret|private)[_-]?key)"
)
"""This matches the end of a credential's name. A bare `secret` is more often a Secret's name."""

# Part of the snapshot format. A slow, short digest makes a guess costly and a match inconclusive.
_DIGEST_ROUNDS = 10_000
_DIGEST_BYTES = 3

_OPEN_FIELDS = ("apiVersion", "kind", "metadata", "type", "immutable")
_METADATA_FIELDS = (
    *("name", "generateName", "namespace", "labels", "annotations", "finalizers", "ownerReferences", "uid"),
    *("resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "managedFields", "selfLink"),
    *("deletionGracePeriodSeconds", "clusterName"),
)
_DATA_FIELD = re.compile(r"(?:string[_-]?)?data", re.IGNORECASE)
_SECRET_TYPE = re.compile(r"Opaque|(?:bootstrap\.)?kubernetes\.io/.+")
_GO_FLOAT = re.compile(r"\d(?:\.\d+)?e\+\d\d")
# A value that begins like a variable, a path or a block only says where the credential is.
_SETTING = re.compile(
    rf"""({CREDENTIAL_NAME})["']?[ \t]*[:=][ \t]*["']?([^\s"'$/{{<|>][^\s"',;&]*)""", re.IGNORECASE
)
_AUTHORIZATION = re.compile(r"(?:Basic|Bearer) (\S+)")
_IN_URL = re.compile(r"://[^\s:/@]*:([^\s/@${<][^\s/@]*)@")


def is_secret(body: Json) -> bool:
    return dig_text(body, "kind").lower() == "secret"


def secret_paths(body: Json) -> list[FieldPath]:
    """Return the fields that hold a Secret's data, even if they are misspelt, misindented or misplaced."""
    api_version, kind = dig_text(body, "apiVersion"), dig_text(body, "kind").lower()
    if kind == "secret" and "." in api_version:  # A custom kind of that name keeps its `spec`.
        return [(field,) for field in ("data", "stringData") if field in body]
    if kind == "secret":
        return [*((field,) for field in body if field not in _OPEN_FIELDS), *_misindented(body)]
    # A misspelt `kind`, or a missing `---`, leaves the data in an object that is not called a Secret.
    is_core = "/" not in api_version and kind != "configmap"
    was_secret = is_core or "stringData" in body or _SECRET_TYPE.fullmatch(dig_text(body, "type"))
    return [(field,) for field in ("data", "stringData") if was_secret and field in body]


def _misindented(body: Json) -> Iterator[FieldPath]:
    """Yield the fields that a wrong indentation has put inside a Secret's open fields."""
    for field in _OPEN_FIELDS:
        if isinstance(body.get(field), list if field == "metadata" else dict | list):
            yield (field,)
    for field, value in dig_map(body, "metadata").items():
        if field not in _METADATA_FIELDS:
            yield "metadata", field
        elif field not in ("labels", "annotations", "ownerReferences", "managedFields"):
            if any(isinstance(step, str) for path, _ in leaves(value) for step in path):
                yield "metadata", field
        elif field in ("labels", "annotations"):
            after_heading = False
            for key, item in dig_map(value).items():
                if after_heading or isinstance(item, dict | list):
                    yield "metadata", field, key
                after_heading = after_heading or (item is None and _DATA_FIELD.fullmatch(key) is not None)


def secret_values(bodies: Iterable[Json]) -> Iterator[tuple[str, str]]:
    """Yield each key and decoded value of each Secret, the credentials within those, and those of probes."""
    for body in bodies:
        if dig_text(body, "kind") != CRD_KIND:
            yield from _in_headers(body)
        for path in secret_paths(body):
            for at, value in leaves(dig(body, *path), path):
                key = next(step for step in reversed(at) if isinstance(step, str))
                yield from credentials_in(key)  # Without its space, `password:x` is all key.
                for text in _readings(value, path):
                    yield key, text
                    yield from credentials_in(text)


def _readings(value: Any, field: FieldPath) -> Iterator[str]:
    """Yield what a value in that field may stand for. A misplaced one may or may not be base64."""
    if value in (None, {}, []):
        return
    plain = None if field == ("stringData",) else decoded(value)
    if plain is not None:
        yield plain
    if plain is None or field != ("data",):
        yield as_text(value)


def as_typed(value: str) -> str:
    """Return a long number as the user gave it, where a template has printed it as 9.8765432e+07."""
    return f"{float(value):.0f}" if _GO_FLOAT.fullmatch(value) else value


def _in_headers(body: Json) -> Iterator[tuple[str, str]]:
    """Yield the credentials in a probe's headers, which charts spell out as a probe can't use a Secret."""
    for path, value in leaves(body.get("spec")):
        if "httpHeaders" in path and isinstance(value, str) and (header := _AUTHORIZATION.fullmatch(value)):
            yield "authorization", header[1]


def credentials_in(text: str) -> Iterator[tuple[str, str]]:
    """Yield the name and value of each password or token that a file, a command or a URL sets."""
    yield from _SETTING.findall(text)
    yield from (("password", value) for value in _IN_URL.findall(text))


def decoded(value: Any) -> str | None:
    """Decode base64, or return None if the value is not base64. Bytes that aren't UTF-8 become surrogates."""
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


@lru_cache(maxsize=2**16)
def fingerprint(key: str, value: str) -> str:
    """Return the mark that stands for a value in a snapshot. It changes when the value does."""
    salt = f"helm-harness:{key}".encode(errors="replace")
    digest = hashlib.pbkdf2_hmac("sha256", raw_bytes(value), salt, _DIGEST_ROUNDS, _DIGEST_BYTES)
    return f"<secret:{digest.hex()}>"
