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
from harness.snapshot.text_search import SHORTEST, TextSearch, contained

CREDENTIAL_KEY = re.compile(r"pass|pwd|token|secret|key|auth|credential", re.IGNORECASE)
LONG_WORD_LENGTH = 8
UNIQUE_LENGTH = 16
_SHORTEST_IN_BASE64 = 6
_KEY_LINE = re.compile(r"^[^\S\n]*([A-Za-z0-9+/]{40,}+=*)[^\S\n]*$", re.MULTILINE)
# What may stand before and after a copy that could as well be an ordinary word.
_AS_WORD = re.compile(r"(?<![^\W_])\Z"), re.compile(r"(?![^\W_])")
_AS_SETTING = re.compile(r"""(?:^|[=:"'`]|[:=] )\Z"""), re.compile(r"""(?![^\s"'`@,;&])""")

_Borders = tuple[re.Pattern[str], re.Pattern[str]]


class Spelling(NamedTuple):
    """A spelling is one way to write the value that a Secret holds under a key."""

    key: str
    value: str
    borders: _Borders | None


class SecretCopies:
    """Finds and replaces every spelling of some secret values, but for the names of `bodies`."""

    def __init__(self, secrets: Iterable[tuple[str, str]], bodies: Iterable[Json] = ()) -> None:
        entries = sorted(set(secrets))
        names = " ".join(dig_text(body, "metadata", "name") for body in bodies)
        public = contained((value.strip() for _, value in entries), names)
        self.spellings: dict[str, Spelling] = {}
        for key, value in entries:
            for text, borders in _forms(key, value, public):
                self.spellings.setdefault(text, Spelling(key, value, borders))
        self._search = TextSearch(self.spellings)

    def replace(self, text: str, mark: Callable[[str, str], str]) -> str:
        """Put `mark(key, value)` in place of each copy. Where copies overlap, the longest counts."""
        if not (found := list(self._search.occurrences(text))):
            return text
        taken = bytearray(len(text) + 1)
        for old in MARK.finditer(text):
            taken[old.start() : old.end()] = b"\1" * len(old[0])
        characters = list(text)
        for start, copy in sorted(found, key=lambda each: (-len(each[1]), each[1], each[0])):
            end, (key, value, borders) = start + len(copy), self.spellings[copy]
            if taken.find(1, start, end) < 0 and (
                not borders or _is_between(borders, text, taken, start, end)
            ):
                taken[start:end] = b"\1" * len(copy)
                characters[start:end] = [mark(key, value), *[""] * (len(copy) - 1)]
        return "".join(characters)


def _is_between(borders: _Borders, text: str, taken: bytearray, start: int, end: int) -> bool:
    """Tell whether the characters around a copy fit the borders. A mark counts as the end of the text."""
    near = max(start - 2, 0)
    before = text[max(near, taken.rfind(1, near, start) + 1) : start]
    return bool(borders[0].search(before) and borders[1].match("" if taken[end] else text[end : end + 1]))


def _forms(key: str, value: str, public: set[str]) -> Iterator[tuple[str, _Borders | None]]:
    core = value.strip()
    if len(core) < SHORTEST:
        return
    yield from ((base64.b64encode(raw_bytes(text)).decode(), None) for text in (value, core))
    # Hiding a word that is in plain sight anyway would only point at it.
    if core in public or core.lower() in (key.lower(), "true", "false", "null", "none"):
        return
    if len(core) >= _SHORTEST_IN_BASE64:
        yield from ((form, None) for form in _within_base64(raw_bytes(core)))
    ordinary = core.isalpha() or core.isdigit()
    if len(core) >= UNIQUE_LENGTH or (len(core) >= LONG_WORD_LENGTH - 1 and not ordinary):
        yield from ((form, None) for form in _escaped(core))
        if "PRIVATE KEY-----" in core:  # A copy in a config file is indented.
            yield from ((line, None) for line in _KEY_LINE.findall(core))
    elif core.lower() in key.lower():
        return
    elif len(core) >= LONG_WORD_LENGTH:
        yield core, _AS_WORD
    elif CREDENTIAL_KEY.search(key):
        yield core, _AS_SETTING


def _escaped(text: str) -> Iterator[str]:
    """Yield the text as it is, and as Python, JSON, Go's JSON, YAML, a shell and a URL write it."""
    in_json = json.dumps(text, ensure_ascii=False)[1:-1]
    yield from (text, repr(text)[1:-1], in_json, json.dumps(text)[1:-1])
    yield re.sub("[<>&]", lambda match: f"\\u{ord(match[0]):04x}", in_json)
    yield from (text.replace("'", "''"), text.replace("'", "'\"'\"'"))
    if "\n" not in text:
        yield from (quote(raw_bytes(text), safe=""), quote_plus(raw_bytes(text)))


def _within_base64(data: bytes) -> Iterator[str]:
    """Yield the characters that these bytes give inside longer base64, at each of the three offsets."""
    for offset in range(3):
        text = base64.b64encode(bytes(offset) + data).decode()
        yield text[(offset * 8 + 5) // 6 : (offset + len(data)) * 8 // 6]
