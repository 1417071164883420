"""Keeps the values of Secrets out of snapshots and reports."""

import base64
import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from harness.model import Json, Release
from harness.model.paths import dig_text

REDACTED = "<secret>"
SECRET_FIELDS = ("data", "stringData")
MARK = re.compile(r"<(?:secret(?::[0-9a-f]+)?|varies|masked)>")
FINGERPRINT = re.compile(r"<secret:[0-9a-f]+>")

# Part of the snapshot format. A slow, short digest makes a guess costly and a match inconclusive.
_DIGEST_ROUNDS = 10_000
_DIGEST_BYTES = 3

_CREDENTIAL_KEY = re.compile(r"pass|pwd|token|secret|key|auth|credential", re.IGNORECASE)
_SHORTEST = 4
_LONG_WORD = 8
_UNMISTAKABLE = 16


def is_secret(body: Json) -> bool:
    return body.get("kind") == "Secret" and "/" not in dig_text(body, "apiVersion")


def decoded(value: Any) -> str | None:
    """What a base64 value holds; bytes that aren't UTF-8 become surrogates."""
    try:
        return base64.b64decode("".join(value.split()), validate=True).decode(errors="surrogateescape")
    except (ValueError, AttributeError):
        return None


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True)


@lru_cache(maxsize=1024)
def fingerprint(key: str, value: str) -> str:
    """Stands for a value in a snapshot: it changes when the value does."""
    salt = f"helm-harness:{key}".encode(errors="replace")
    digest = hashlib.pbkdf2_hmac("sha256", _bytes(value), salt, _DIGEST_ROUNDS, _DIGEST_BYTES)
    return f"<secret:{digest.hex()}>"


def redactor(release: Release) -> Callable[[str], str]:
    """A function that removes the release's Secret values, plain or base64, from a report's text."""
    return release.derived(_redactor)


def _redactor(release: Release) -> Callable[[str], str]:
    bodies = [manifest.body for side in (release, release.previous) if side for manifest in side.manifests]
    values = list(secret_values(bodies))
    if not values:
        return str
    replace = replacer(bodies, lambda key, value: REDACTED)
    # A report quotes one line of a template, which may be one line of a file in a Secret.
    lines = {line.strip() for _, value in values if "\n" in value.strip() for line in value.splitlines()}
    lines = {line for line in lines if len(line) >= _LONG_WORD}
    return lambda text: REDACTED if text.strip() in lines else replace(text)


def secret_values(bodies: Iterable[Json]) -> Iterator[tuple[str, str]]:
    """Each key and value of each Secret, decoded."""
    for body in filter(is_secret, bodies):
        for field in SECRET_FIELDS:
            entries = body.get(field)
            for key, value in entries.items() if isinstance(entries, dict) else [(field, entries)]:
                if value is None:
                    continue
                plain = decoded(value) if field == "data" else None
                yield key, as_text(value) if plain is None else plain


def replacer(bodies: list[Json], mark: Callable[[str, str], str]) -> Callable[[str], str]:
    """A function that puts `mark(key, value)` wherever a text holds a value of one of the Secrets."""
    names = " ".join(dig_text(body, "metadata", "name") for body in bodies)
    spellings: dict[str, tuple[re.Pattern[str] | None, str, str]] = {}
    for key, value in sorted(set(secret_values(bodies))):
        for spelling, pattern in _spellings(key, value, names):
            spellings.setdefault(spelling, (pattern, key, value))
    longest_first = sorted(spellings.items(), key=lambda item: (-len(item[0]), item[0]))

    def replace(text: str) -> str:
        for spelling, (pattern, key, value) in longest_first:
            if spelling in text:
                text = _replace(text, spelling, pattern, mark(key, value))
        return text

    return replace


def _replace(text: str, spelling: str, pattern: re.Pattern[str] | None, mark: str) -> str:
    parts = re.split(f"({MARK.pattern})", text)
    parts[::2] = [pattern.sub(mark, part) if pattern else part.replace(spelling, mark) for part in parts[::2]]
    return "".join(parts)


def _spellings(key: str, value: str, names: str) -> Iterator[tuple[str, re.Pattern[str] | None]]:
    """The texts that give a value away, each with a pattern if it counts only in some places."""
    core = value.strip()
    if len(core) < _SHORTEST:
        return
    yield base64.b64encode(_bytes(value)).decode(), None
    yield base64.b64encode(_bytes(core)).decode(), None
    # Hiding a word that is in plain sight anyway would only point at it.
    if core in names or core.lower() in (key.lower(), "true", "false", "null", "none"):
        return
    ordinary = core.isalpha() or core.isdigit()
    if len(core) >= _UNMISTAKABLE or (len(core) >= _LONG_WORD - 1 and not ordinary):
        yield from ((form, None) for form in (core, repr(core)[1:-1], json.dumps(core)[1:-1]))
    elif core.lower() in key.lower():
        return
    elif len(core) >= _LONG_WORD:
        yield core, re.compile(rf"(?<![^\W_]){re.escape(core)}(?![^\W_])")
    elif _CREDENTIAL_KEY.search(key):
        yield core, re.compile(rf"""(?:^|(?<=[=:"'`])|(?<=[:=] )){re.escape(core)}(?![^\s"'`@,;&])""")


def _bytes(value: str) -> bytes:
    try:
        return value.encode(errors="surrogateescape")
    except UnicodeError:
        return value.encode(errors="surrogatepass")
