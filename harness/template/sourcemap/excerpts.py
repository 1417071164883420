"""Quotes the line of a finding, hiding whatever may be a secret."""

import re
from base64 import b64encode
from difflib import get_close_matches
from functools import cache, cached_property
from itertools import pairwise

from harness.model import Finding, Release
from harness.model.paths import dig_map

_MAX_LENGTH = 300
_SECRET_KIND = re.compile(r"""\bkind["']?:\s*["']?Secrets?\b|\bstringData["']?:""", re.IGNORECASE)
_OPEN_FIELDS = ("apiVersion", "kind", "metadata", "type", "immutable")
_KEY = r"""\s*(?:- )?["']?(?P<key>[\w./-]+)["']?:"""
_ENTRY = re.compile(rf"{_KEY}(?:\s+(?P<value>[^#\s].*?))?(?P<comment>\s+#.*)?")
_NO_VALUE = re.compile(r"""true|false|null|~|""|''|\{\}|\[\]|[|>][-+]?|""")
# These strings name a template, a key or an error, so they are not data.
_NAME_ARGUMENT = re.compile(r'\b(?:include|template|required|fail|(?:hasKey|index|get) \S+) +"[^"]*"')
_ONLY_ACTIONS = re.compile(rf"""(?:{_KEY})?(?:[\s"':/@-]|\{{\{{[^"`{{}}]*\}}\}})*""")

_SECRET_WORDS = re.compile(
    r"pass|pwd|secre|token|key(?!cloak)|cred|auth|cert|priv|salt|seed|licen|dsn|\b(?:pin|pw|otp|code|value)\b"
)
_MISSPELT_WORDS = ("password", "secret", "token", "apikey")
_PUBLIC_WORDS = (
    *("port", "policy", "type", "replicas", "count", "tag", "repository", "registry", "image", "version"),
    *("cpu", "memory", "size", "timeout", "seconds", "interval", "protocol", "level", "mode", "enabled"),
    *("name", "namespace", "class", "schedule", "operator", "effect", "strategy", "override"),
)
_PUBLIC_VALUE = re.compile(
    r"""["']?(?:\d{1,5}(?:\.\d+){0,2}(?:[KMGT]i?|ms|[smh%])?|Always|Never|IfNotPresent)["']?"""
)
_TOKEN_OR_LOGIN = re.compile(r"[A-Za-z0-9+=_]{20}|:.*@")


class Excerpts:
    """Quotes lines from the files of one release."""

    def __init__(self, release: Release) -> None:
        self._release = release
        self._charts = list(release.source.family()) if release.source else []
        self._lines = cache(self._read_lines)
        self._secret_lines = cache(self._lines_in_secrets)
        self._secret_blocks = cache(self._lines_under_secret_keys)

    def line_of(self, finding: Finding, template: str | None) -> str | None:
        """Return the finding's line. `template` wrote the output at fault, and may be another file."""
        if not finding.file or not finding.line:
            return None
        lines, is_values = self._lines(finding.file)
        whole = lines[finding.line - 1].rstrip() if finding.line <= len(lines) else ""
        line = whole[:_MAX_LENGTH]
        if is_values:
            shown = self._values_line(line, finding.line in self._secret_blocks(finding.file), line == whole)
        else:
            shown = "" if self._in_secret(finding, template) and _holds_data(line) else line
        return (shown + "…" if shown == line != whole else shown) or None

    def _values_line(self, line: str, under_secret_key: bool, is_whole: bool) -> str:
        entry = _ENTRY.fullmatch(line)
        if entry is None:
            return ""
        value = entry["value"] or ""
        if _NO_VALUE.fullmatch(value) or (is_whole and not under_secret_key and self._is_public(entry)):
            # A comment may give an old or a real password.
            return line[: entry.start("comment")] if entry["comment"] else line
        return f"{line[: entry.start('value')]}…"

    def _is_public(self, entry: re.Match[str]) -> bool:
        """Tell whether a value is safe to show. That needs evidence: it may feed a Secret in another case."""
        value, words = entry["value"], _words(entry["key"])
        if _names_a_secret(entry["key"]) or _SECRET_WORDS.search(value.lower()):
            return False
        text = value.strip("\"'")
        if (
            _TOKEN_OR_LOGIN.search(text)
            or {text, b64encode(text.encode(errors="replace")).decode()} & self._secrets
        ):
            return False
        public_key = value[0] not in "{[" and get_close_matches(words[-1], _PUBLIC_WORDS, 1, 0.75)
        return bool(public_key or _PUBLIC_VALUE.fullmatch(value) or not self._may_write_secrets)

    @cached_property
    def _secrets(self) -> set[str]:
        bodies = [manifest.body for manifest in self._release.of_kind("Secret")]
        maps = [dig_map(body, field) for body in bodies for field in ("data", "stringData")]
        return {str(value) for entries in maps for value in entries.values()}

    @cached_property
    def _may_write_secrets(self) -> bool:
        texts = (chart.text(name) for chart in self._charts for name in chart.templates)
        return bool(self._secrets) or any(map(_SECRET_KIND.search, texts))

    def _in_secret(self, finding: Finding, template: str | None) -> bool:
        if finding.object is not None:
            return finding.object.kind == "Secret" and not (finding.path and finding.path[0] in _OPEN_FIELDS)
        lines = self._secret_lines(template) if template else set()
        return finding.line in lines if template == finding.file else bool(lines)

    def _read_lines(self, file: str) -> tuple[list[str], bool]:
        """Return a file's lines, and whether it holds values."""
        if file in self._release.values_texts:
            return self._release.values_texts[file].split("\n"), True
        for chart in self._charts:
            name = file.removeprefix(chart.label_of(""))
            if name in chart.files and chart.label_of(name) == file:
                is_values = name.startswith(("values", "ci/")) and name != "values.schema.json"
                return chart.text(name).split("\n"), is_values
        return [], False

    def _lines_in_secrets(self, template: str) -> set[int]:
        """Return the numbers of a template's lines, but for those in documents of some other kind."""
        lines = self._lines(template)[0]
        if not any(map(_SECRET_KIND.search, lines)):
            return set()
        cuts = [0, *(index for index, line in enumerate(lines) if line.startswith("---")), len(lines)]
        found: set[int] = set()
        for start, end in pairwise(cuts):
            text = "\n".join(lines[start:end])
            if _SECRET_KIND.search(text) or not re.search(r"(?m)^kind: \w", text):
                found.update(range(start + 1, end + 1))
        return found

    def _lines_under_secret_keys(self, file: str) -> set[int]:
        """Return the numbers of the lines nested in a key like `secrets`. The YAML need not be valid."""
        found, depth = set(), None
        for number, line in enumerate(self._lines(file)[0], 1):
            if not line.strip() or line.lstrip().startswith("#"):
                continue
            indent = len(line) - len(line.lstrip(" \t-"))
            if depth is not None and indent > depth:
                found.add(number)
            else:
                key = re.match(_KEY, line[:_MAX_LENGTH])
                depth = indent if key and _SECRET_WORDS.search(" ".join(_words(key["key"]))) else None
        return found


def _words(key: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", key)] or [key]


def _names_a_secret(key: str) -> bool:
    words = _words(key)
    return bool(_SECRET_WORDS.search(" ".join(words))) or any(
        get_close_matches(word, _MISSPELT_WORDS, 1, 0.75) for word in words
    )


def _holds_data(line: str) -> bool:
    """Tell whether a template's line has literal text besides a key, which a Secret could hold."""
    entry = _ENTRY.fullmatch(line)
    if entry and not entry["comment"] and _NO_VALUE.fullmatch(entry["value"] or ""):
        return False
    return not _ONLY_ACTIONS.fullmatch(_NAME_ARGUMENT.sub("", line))
