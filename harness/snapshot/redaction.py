"""Keeps secret values out of the text of reports."""

import re
from collections.abc import Callable, Iterator

from harness.model import Json, Release
from harness.model.paths import leaves
from harness.snapshot.changes import shared_start
from harness.snapshot.copies import CREDENTIAL_KEY, LONG_WORD, UNMISTAKABLE, replaced, spellings
from harness.snapshot.secrets import CREDENTIAL_NAME, credentials_in, secret_values

REDACTED = "<secret>"

_NAMES_A_CREDENTIAL = re.compile(rf"(?!.*existing).*{CREDENTIAL_NAME}", re.IGNORECASE)
_CUT = re.compile(r"""\.\.\.|[…"'`]|$""")
_TELLING_START = 12


def redactor(release: Release) -> Callable[[str], str]:
    """A function that removes the release's secret values, in any spelling, from a report's text."""
    return release.derived(_redactor)


def without_credentials(command: str) -> str:
    """For a case that has no release, so that only the name of a setting tells what is secret."""
    return replaced(command, spellings(credentials_in(command)), lambda key, value: REDACTED)


def _redactor(release: Release) -> Callable[[str], str]:
    bodies = [manifest.body for side in (release, release.previous) if side for manifest in side.manifests]
    secrets = list(secret_values(bodies))
    secrets += list(_secret_inputs(release, [value for _, value in secrets]))
    if not secrets:
        return str
    known = spellings(secrets, bodies)
    long = [each.text for each in known if len(each.text) >= UNMISTAKABLE and "\n" not in each.value.strip()]
    # A report quotes one line of a template, which may be one line of a file in a Secret.
    lines = {line.strip() for _, value in secrets if "\n" in value.strip() for line in value.splitlines()}

    def redact(text: str) -> str:
        if len(text.strip()) >= LONG_WORD and text.strip() in lines:
            return REDACTED
        text = replaced(text, known, lambda key, value: REDACTED)
        for secret in long:
            text = _without_start(text, secret)
        return text

    return redact


def _secret_inputs(release: Release, secrets: list[str]) -> Iterator[tuple[str, str]]:
    """The values that went into a Secret; after a failed render, those whose name says that they might."""
    if release.manifests:
        given = _credential_like(release.values) if secrets else ()
        yield from ((key, value) for key, value in given if any(value in text for text in secrets))
        return
    charts = list(release.source.family()) if release.source else []
    for values in (release.values, *(chart.values for chart in charts)):
        for key, value in _credential_like(values):
            if _NAMES_A_CREDENTIAL.fullmatch(key) and not any(value in chart.name for chart in charts):
                yield key, value


def _credential_like(values: Json) -> Iterator[tuple[str, str]]:
    for path, value in leaves(values):
        if path and isinstance(value, str | int) and CREDENTIAL_KEY.search(key := str(path[-1])):
            yield key, str(value)


def _without_start(text: str, secret: str) -> str:
    """A message cuts a long value short, and what is left of it is secret too."""
    start = text.find(secret[:_TELLING_START])
    while start >= 0:
        end = start + shared_start(text[start:], secret)
        if _CUT.match(text, end):
            text = text[:start] + REDACTED + text[end:]
        start = text.find(secret[:_TELLING_START], start + 1)
    return text
