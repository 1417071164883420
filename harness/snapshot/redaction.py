"""Keeps secret values out of the text of reports and error messages."""

import json
import re
from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from harness.model import Change, ChartSource, Finding, Json, Release
from harness.model.paths import dig, leaves
from harness.snapshot.secret_copies import CREDENTIAL_KEY, LONG_WORD_LENGTH, UNIQUE_LENGTH, SecretCopies
from harness.snapshot.secrets import CREDENTIAL_NAME, as_typed, credentials_in, secret_paths, secret_values
from harness.snapshot.sequences import common_start
from harness.snapshot.text_search import TextSearch, contained

REDACTED = "<secret>"

_NAMES_A_CREDENTIAL = re.compile(rf"(?!.*existing).*{CREDENTIAL_NAME}", re.IGNORECASE)
_CUT = re.compile(r"""\.\.\.|[…"'`]|$""")
_PREFIX_LENGTH = 12
# Where Helm's parsers quote their input. What did not parse can't be known to be harmless.
_QUOTED_INPUT = re.compile(
    r"""(anchor\ ')[^']*(?='\ (?:referenced|value\ contains\ itself))
    | (cannot\ (?:decode|unmarshal)\ !!\w+\ `)(?s:.*?)(?=`\ (?:as\ a|into)\ )
    | (invalid\ map\ key:\ )(?:map\[|\[\]).*
    | (unsupported\ map\ key\ of\ type:\ .*?,\ key:\ ).*
    | (invalid\ Yaml\ document\ separator:\ ).*
    | (failed\ parsing\ --set-json\ data\ (?:JSON:\ )?)(?s:.*)
    | (failed\ parsing\ --set[\w-]*\ data:\ key\ (?:map\ )?").*(?="\ has\ no\ value)""",
    re.VERBOSE,
)
_QUOTED_WORD = re.compile(r'(?<=["<])[^\s"<>]+(?=[">])')
_SYNTAX_RULES = ("config/syntax", "config/shell-syntax", "config/nginx", "yaml/syntax", "render/invalid-yaml")
_SECRET_KIND = re.compile(r"""^\s*kind:\s*["']?Secret\b""", re.MULTILINE)
_DATA_BLOCK = re.compile(
    r"^[ \t]*(?:string)?data:.*\n?(?:(?![A-Za-z]|---).*\n?)*", re.MULTILINE | re.IGNORECASE
)
_VALUES_PATH = re.compile(r"\.Values\.([\w.]+)")
_ASSIGNMENT = re.compile(r"((?:\\.|[^=,\\])*)=(\{(?:\\.|[^}\\])*\}|(?:\\.|[^,\\])*)", re.DOTALL)
_JSON_KEY = re.compile(r"(?:\\.|[^=\\])*=\s*", re.DOTALL)


def redactor(release: Release | None) -> Callable[[str], str]:
    """Return a function that removes the release's secret values, in any spelling, from a text."""
    return _redactor_for(release).text


def redact_finding(finding: Finding, release: Release | None) -> Finding:
    """Return the finding with no secret value in its text, and without the object that it is about."""
    redact = redactor(release)

    def redact_quote(text: str) -> str:
        # Only the name of a setting tells what is secret in a file that does not parse.
        return without_credentials(redact(text)) if finding.rule in _SYNTAX_RULES else redact(text)

    part = _redactor_for(release).copies
    changes = (Change(part(at), old and part(old), new and part(new)) for at, old, new in finding.changes)
    path, fields = finding.path or (), secret_paths(finding.manifest.body) if finding.manifest else []
    # A value that is too short to look for may still stand on the line that wrote it.
    line = None if any(path[: len(field)] == field for field in fields) else finding.source_line
    return replace(
        finding,
        message=redact_quote(finding.message),
        hint=finding.hint and redact(finding.hint),
        source_line=line and redact_quote(line),
        details=finding.details and redact(finding.details),
        path=finding.path
        and tuple(type(step)(redact(step)) if isinstance(step, str) else step for step in path),
        changes=tuple(changes),
        manifest=None,
    )


def redact_argument(flag: str, text: str, release: Release | None) -> str:
    """Return the argument of `--set` or one of its kin, with a mark in place of each secret value."""
    redact = _redactor_for(release)
    if flag == "--set-file":
        return text
    if flag == "--set-literal":
        key, equals, value = text.partition("=")
        return f"{key}{equals}{redact.value(key, value)}"
    if flag == "--set-json":
        return "".join(_json_assignments(text, redact))

    def assignment(match: re.Match[str]) -> str:
        key, written = match.groups()
        items = [written, *re.split(r"(?<!\\),", written[1:-1])] if written.startswith("{") else [written]
        values = [re.sub(r"\\(.)", r"\1", item, flags=re.DOTALL) for item in items]
        return match[0] if all(redact.value(key, value) == value for value in values) else f"{key}={REDACTED}"

    return _ASSIGNMENT.sub(assignment, text)


def without_credentials(text: str) -> str:
    """Hide what a text sets under a name like `password`, where nothing else tells what is secret."""
    return SecretCopies(credentials_in(text)).replace(text, lambda key, value: REDACTED)


class _Redactor:
    def __init__(self, release: Release | None) -> None:
        sides = (release, release.previous) if release else ()
        bodies = [manifest.body for side in sides if side for manifest in side.manifests]
        secrets = list(secret_values(bodies))
        secrets += [(key, as_typed(value)) for key, value in secrets]
        self._stored = "\0".join(dict.fromkeys(value for _, value in secrets))
        if release:
            secrets += _secret_inputs(release, self._stored)
        self._values = {value.strip() for _, value in secrets}
        self._copies = SecretCopies(secrets, bodies)
        self._long = sorted(
            text
            for text, spelling in self._copies.spellings.items()
            if len(text) >= UNIQUE_LENGTH and "\n" not in spelling.value.strip()
        )
        self._starts = TextSearch(text[:_PREFIX_LENGTH] for text in self._long)
        self._longest = max(map(len, self._long), default=0)
        # A report quotes one line of a template, which may be one line of a file in a Secret.
        self._lines = {line.strip() for value in self._values if "\n" in value for line in value.splitlines()}

    def text(self, text: str) -> str:
        if len(text.strip()) >= LONG_WORD_LENGTH and text.strip() in self._lines:
            return REDACTED
        return self.copies(text)

    def copies(self, text: str) -> str:
        seen: set[str] = set()

        def mark(key: str, value: str) -> str:
            seen.add(value)
            return REDACTED

        text = _QUOTED_INPUT.sub(lambda match: match[match.lastindex or 0] + REDACTED, text)
        text = self._without_cut_values(self._copies.replace(text, mark))
        if "error calling tpl" not in text:
            return text
        # When `tpl` can't run a value, Helm quotes the value and then the word at fault.
        words = contained(_QUOTED_WORD.findall(text), "\0".join(seen))
        return _QUOTED_WORD.sub(lambda match: REDACTED if match[0] in words else match[0], text)

    def value(self, key: str, value: Any) -> Any:
        """Redact a value that the user gave. Its key and its exact extent tell more than a text does."""
        if isinstance(value, dict):
            return {name: self.value(name, item) for name, item in value.items()}
        if isinstance(value, list):
            return [self.value(key, item) for item in value]
        text = str(value).strip()
        if text.lower() in ("", "true", "false", "null", "none"):
            return value
        is_secret = (
            _NAMES_A_CREDENTIAL.fullmatch(re.sub(r"\[\d+\]$", "", key).rpartition(".")[2])
            or text in self._values
            or (len(text) >= LONG_WORD_LENGTH and text in self._stored)
            or without_credentials(self.text(text)) != text
        )
        return REDACTED if is_secret else value

    def _without_cut_values(self, text: str) -> str:
        """Hide the start of a long value that a message has cut short."""
        parts: list[str] = []
        position = 0
        for start, _ in self._starts.occurrences(text):
            rest = text[start : start + self._longest]
            index = bisect(self._long, rest)
            end = start + max(common_start(rest, near) for near in self._long[max(index - 1, 0) : index + 1])
            if start >= position and _CUT.match(text, end):
                parts += text[position:start], REDACTED
                position = end
        return "".join([*parts, text[position:]])


def _redactor_for(release: Release | None) -> _Redactor:
    return release.derived(_Redactor) if release else _Redactor(None)


def _json_assignments(text: str, redact: _Redactor) -> Iterator[str]:
    """Yield the redacted pieces of `a=JSON,b=JSON`, or of a whole JSON object."""
    position = 0
    while position < len(text):
        named = None if text[position:].lstrip().startswith("{") else _JSON_KEY.match(text, position)
        start = named.end() if named else len(text) - len(text[position:].lstrip())
        yield (head := text[position:start])
        try:
            value, position = json.JSONDecoder().raw_decode(text, start)
            hidden = redact.value(head.rstrip("= ").lstrip(", "), value)
        except (ValueError, RecursionError):
            yield REDACTED if text[start:] else ""
            return
        yield text[start:position] if hidden == value else json.dumps(hidden, separators=(",", ":"))


def _secret_inputs(release: Release, stored: str) -> list[tuple[str, str]]:
    """Return the values that went into a Secret and, if output is missing, those that might have."""
    given = list(_credential_like(release.values)) if stored else []
    used = contained((value for _, value in given), stored)
    found = [(key, value) for key, value in given if value in used]
    if release.manifests and not release.unreadable:
        return found
    charts = list(release.source.family()) if release.source else []
    for values in (release.values, *(chart.values for chart in charts)):
        found += (entry for entry in _credential_like(values) if _NAMES_A_CREDENTIAL.fullmatch(entry[0]))
    if release.source:
        found += _read_by_secrets(release.source, [release.values])
    names = contained((value for _, value in found), " ".join(chart.name for chart in charts))
    return [(key, value) for key, value in found if value not in names]


def _read_by_secrets(chart: ChartSource, given: list[Json]) -> Iterator[tuple[str, str]]:
    """Yield the values that the data of the chart's Secret templates names."""
    given = [*given, chart.values]
    documents = (part for name in chart.templates for part in chart.text(name).split("\n---"))
    blocks = (block for part in documents if _SECRET_KIND.search(part) for block in _DATA_BLOCK.findall(part))
    for path in {tuple(name.split(".")) for block in blocks for name in _VALUES_PATH.findall(block)}:
        for values in given:
            yield from _scalars(dig(values, *path), path)
    for subchart in chart.subcharts:
        # Any section may be the subchart's, since it may go by an alias.
        sections = [section for values in given for section in values.values() if isinstance(section, dict)]
        shared = [{"global": values.get("global")} for values in given]
        yield from _read_by_secrets(subchart, [*sections, *shared])


def _credential_like(values: Json) -> Iterator[tuple[str, str]]:
    return (entry for entry in _scalars(values) if CREDENTIAL_KEY.search(entry[0]))


def _scalars(value: Any, at: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    for path, leaf in leaves(value, at):
        if path and isinstance(leaf, str | int) and not isinstance(leaf, bool):
            yield next(step for step in reversed(path) if isinstance(step, str)), str(leaf)
