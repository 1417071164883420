"""Checks for values keys that have no effect."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from harness.model import ChartSource, FieldPath, Finding, Release, Severity, Trait
from harness.rules.names import typo_of
from harness.rules.rule import Rule, check

UNKNOWN_VALUE = Rule(
    "lint/unknown-value",
    Severity.WARNING,
    "A case sets a key that no template, subchart or schema knows, so it has no effect.",
    "correct the key or remove it",
    "# values.yaml has replicaCount\nreplicaCuont: 3",
    traits=(Trait.ABOUT_INPUT,),
)
UNUSED_VALUE = Rule(
    "lint/unused-value",
    Severity.WARNING,
    "values.yaml offers a key that nothing reads, so setting it has no effect.",
    "read the key in a template, or remove it from values.yaml",
    "# values.yaml has serviceLabels\n{{- with .Values.serviceLables }}",
)
MISSPELT_VALUE = Rule(
    "lint/misspelt-value",
    Severity.WARNING,
    "A template reads a key that is one slip away from a key of values.yaml or of `.Release`, and so "
    "gets nothing.",
    "correct the key in the template; if it is meant, add it to values.yaml",
    "# values.yaml has persistence.enabled\n{{- if .Values.persistence.enable }}",
)
UNCHECKED_VALUES = Rule(
    "lint/unchecked-values",
    Severity.WARNING,
    "The analysis of which values a chart reads was given up, so unused and unknown keys are not reported.",
    "ignore this rule for the chart, or split the chart; every other rule is still checked",
    "# templates that take millions of steps to follow",
)

_RELEASE_KEYS = ("Name", "Namespace", "IsInstall", "IsUpgrade", "Revision", "Service")
_OTHER_RELEASE_KEY = re.compile(rf"\.Release\.(?!(?:{'|'.join(_RELEASE_KEYS)})\b)(\w+)")
_OPEN_ACTION = re.compile(r"\{\{(?!-? ?/\*)[^{}]*\Z")
_LONGEST_ACTION = 300


@check(UNCHECKED_VALUES)
def unchecked_values(release: Release) -> Iterator[Finding]:
    source = release.source
    if source is None or not (source.values or release.values):
        return
    from harness.template.analysis.usage import analyse

    if reason := analyse(source).gave_up:
        message = f"the values of chart {source.name} were not checked for unused or unknown keys: {reason}"
        yield UNCHECKED_VALUES.finding(None, None, message, file=source.label_of("Chart.yaml"))


@check(UNKNOWN_VALUE)
def unknown_values(release: Release) -> Iterator[Finding]:
    if release.source is None or not release.values:
        return
    from harness.template.analysis.unused import keys_of

    keys = keys_of(release.source)
    for unused in keys.unknown(release.values, release.values_texts.values()):
        file, line = place_of(unused.paths[0], release)
        message = f"{unused.names} is set, but no template, subchart or schema knows it"
        if unused.meant:
            message += f"; did you mean {unused.meant}?"
        yield UNKNOWN_VALUE.finding(None, None, message, file=file, line=line)


def place_of(key: FieldPath, release: Release) -> tuple[str | None, int | None]:
    """Return the file and line that set a key. One that a YAML alias brings in has no line."""
    from harness.template.sourcemap.origins import OriginFinder
    from harness.template.sourcemap.traced_values import ValuesKey

    _, file, line = release.derived(OriginFinder).find(ValuesKey(None, (), key))
    if file or not release.case:
        return file, line
    for override in reversed(release.case.values.overrides):
        for path, config_file, config_line in override.places:
            if path[: len(key)] == key[: len(path)]:
                return config_file, config_line
    return release.case.declared_at or (None, None)


@check(UNUSED_VALUE)
def unused_values(release: Release) -> Iterator[Finding]:
    if release.source is None or not release.source.values:
        return
    from harness.template.analysis.unused import keys_of

    file = release.source.label_of("values.yaml")
    for unused, line in keys_of(release.source).unread:
        message = f"nothing reads {unused.names}"
        if unused.meant:
            message += f"; a template reads {unused.meant}, which values.yaml does not have"
        yield UNUSED_VALUE.finding(None, None, message, file=file, line=line)


@check(MISSPELT_VALUE)
def misspelt_values(release: Release) -> Iterable[Finding]:
    return _misspelt_reads(release.source) if release.source else ()


@lru_cache(maxsize=4)
def _misspelt_reads(source: ChartSource) -> list[Finding]:
    from harness.template.analysis.unused import keys_of

    found = []
    for path, siblings, file, line in keys_of(source).undeclared_reads if source.values else ():
        # `host` and `hosts` are usually two settings.
        if meant := typo_of(path[-1], (key for key in siblings if key.rstrip("s") != path[-1].rstrip("s"))):
            message = f"values.yaml has no {'.'.join(path)}; did you mean {'.'.join((*path[:-1], meant))}?"
            found.append(MISSPELT_VALUE.finding(None, None, message, file=file, line=line))
    for name in source.templates:
        text = source.text(name)
        for read in _OTHER_RELEASE_KEY.finditer(text):
            in_action = _OPEN_ACTION.search(text, max(read.start() - _LONGEST_ACTION, 0), read.start())
            if in_action and (meant := typo_of(read[1], _RELEASE_KEYS)):
                message = f"there is no .Release.{read[1]}; did you mean .Release.{meant}?"
                line = text.count("\n", 0, read.end()) + 1
                found.append(
                    MISSPELT_VALUE.finding(None, None, message, file=source.label_of(name), line=line)
                )
    return found
