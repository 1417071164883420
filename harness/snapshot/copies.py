"""Finds the copies of a secret value in other text, however they are spelled."""

import base64
import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote, quote_plus

from harness.model import Json
from harness.model.paths import dig_text
from harness.snapshot.secrets import MARK, raw_bytes

CREDENTIAL_KEY = re.compile(r"pass|pwd|token|secret|key|auth|credential", re.IGNORECASE)
LONG_WORD = 8
UNMISTAKABLE = 16
_SHORTEST = 4
_SHORTEST_IN_BASE64 = 6
_KEY_LINE = re.compile(r"^\s*([A-Za-z0-9+/]{40,}+=*)\s*$", re.MULTILINE)
_MARKS = re.compile(f"({MARK.pattern})")


class Spelling(NamedTuple):
    text: str
    only_where: re.Pattern[str] | None
    """For a text that may as well be an ordinary word."""
    key: str
    value: str


def spellings(secrets: Iterable[tuple[str, str]], bodies: Iterable[Json] = ()) -> list[Spelling]:
    """The texts that give these values away, the longest first. The names of `bodies` are no secret."""
    names = " ".join(dig_text(body, "metadata", "name") for body in bodies)
    found: dict[str, Spelling] = {}
    for key, value in sorted(set(secrets)):
        for text, only_where in _forms(key, value, names):
            found.setdefault(text, Spelling(text, only_where, key, value))
    return sorted(found.values(), key=lambda spelling: (-len(spelling.text), spelling.text))


def replaced(text: str, known: list[Spelling], mark: Callable[[str, str], str]) -> str:
    """With `mark(key, value)` in place of each copy."""
    for copy, only_where, key, value in known:
        if copy in text:
            parts, new = _MARKS.split(text), mark(key, value)
            parts[::2] = [only_where.sub(new, p) if only_where else p.replace(copy, new) for p in parts[::2]]
            text = "".join(parts)
    return text


def _forms(key: str, value: str, names: str) -> Iterator[tuple[str, re.Pattern[str] | None]]:
    core = value.strip()
    if len(core) < _SHORTEST:
        return
    yield from ((base64.b64encode(raw_bytes(text)).decode(), None) for text in (value, core))
    # Hiding a word that is in plain sight anyway would only point at it.
    if core in names or core.lower() in (key.lower(), "true", "false", "null", "none"):
        return
    if len(core) >= _SHORTEST_IN_BASE64:
        yield from ((form, None) for form in _within_base64(raw_bytes(core)))
    ordinary = core.isalpha() or core.isdigit()
    if len(core) >= UNMISTAKABLE or (len(core) >= LONG_WORD - 1 and not ordinary):
        yield from ((form, None) for form in _escaped(core))
        if "PRIVATE KEY-----" in core:  # A copy in a config file is indented.
            yield from ((line, None) for line in _KEY_LINE.findall(core))
    elif core.lower() in key.lower():
        return
    elif len(core) >= LONG_WORD:
        yield core, re.compile(rf"(?<![^\W_]){re.escape(core)}(?![^\W_])")
    elif CREDENTIAL_KEY.search(key):
        yield core, re.compile(rf"""(?:^|(?<=[=:"'`])|(?<=[:=] )){re.escape(core)}(?![^\s"'`@,;&])""")


def _escaped(text: str) -> Iterator[str]:
    """As it is, and as Python, JSON, Go's JSON, YAML, a shell and a URL write it."""
    in_json = json.dumps(text, ensure_ascii=False)[1:-1]
    yield from (text, repr(text)[1:-1], in_json, json.dumps(text)[1:-1])
    yield re.sub("[<>&]", lambda match: f"\\u{ord(match[0]):04x}", in_json)
    yield from (text.replace("'", "''"), text.replace("'", "'\"'\"'"))
    if "\n" not in text:
        yield from (quote(raw_bytes(text), safe=""), quote_plus(raw_bytes(text)))


def _within_base64(data: bytes) -> Iterator[str]:
    """As in a Basic header: the characters that depend on these bytes alone, at each of three offsets."""
    for offset in range(3):
        text = base64.b64encode(bytes(offset) + data).decode()
        yield text[(offset * 8 + 5) // 6 : (offset + len(data)) * 8 // 6]
