"""Finds traces of Go's formatting, and of templates that were never rendered, in any field."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from harness.kube.crds import is_crd
from harness.kube.embedded import files_of
from harness.model import FieldPath, Finding, Manifest, Release, Severity
from harness.model.chart import NOTES_FILE
from harness.model.paths import dig_text, leaves
from harness.rules.rule import Rule, check, unversioned_check

GO_LEAK = Rule(
    "flag/go-leak",
    Severity.ERROR,
    "A field holds what Go prints for a missing value, a wrong `printf` argument, a map or a list. It is a "
    "warning where the text could be meant, as with a large number written `1e+06`.",
    "guard the value with `required`, `default` or `with`; write maps and lists with `toYaml` or `join`, "
    "and numbers with `int64`",
    'value: {{ printf "%s:5432" .Values.host }}   # host is unset: %!s(<nil>):5432',
)
UNRENDERED = Rule(
    "flag/unrendered-template",
    Severity.WARNING,
    "A field still holds a Helm action: a value with a template in it was not passed through `tpl`.",
    "render the value with `tpl VALUE $`",
    'host: {{ .Values.host }}   # the value is "{{ .Release.Name }}.example.com"',
)


class _Leak(NamedTuple):
    pattern: re.Pattern[str]
    """Group 1, if there is one, is all that a message shows: the rest may be secret."""
    cause: str
    certain: bool = True


_LEAKS = (
    _Leak(re.compile(r"%![a-zA-Z]\((?:<nil>|MISSING)\)"), "printf was given no value"),
    _Leak(
        re.compile(r"%![a-zA-Z]?\((?:EXTRA )?[\w.\[\] {}*<>]{1,40}[=)]"),
        "printf was given the wrong argument",
    ),
    _Leak(re.compile(r"<no value>"), "a value is missing"),
    _Leak(re.compile(r"(?:^|(?<=[=:/@.-])|(?<=[:=] )|(?<=[:=] \"))<nil>"), "a value is missing"),
    _Leak(re.compile(r"(?<![\w.$\]])(map\[)(?:\](?![\w\[])|[\w./-]{1,253}:)"), "a map was printed as it is"),
    _Leak(re.compile(r"\A--?[\w.-]+(=\[)[\w./:-]+(?: [\w./:-]+)+\]\Z"), "a list was printed as it is", False),
    _Leak(
        re.compile(r"(?:\A|=|= )(\d(?:\.\d+)?e\+(?:0[6-9]|1\d))(?:[a-zA-Z]{0,2}$|,)", re.MULTILINE),
        "a large number was printed as a float, which most programs don't read as an integer",
        False,
    ),
)
_HELM_ACTION = re.compile(r"\{\{-?\s*(?:tpl |toYaml )?\(?(\$?\.(?:Values|Release|Chart)\.|include \")")
_MARKS = ("%!", "<n", "map[", "=[", "e+", "{{")
_CODE = re.compile(r"\b(?:if|eq|ne|grep|sed|test|replace)\b|[=!]=|\|[=~]|[=!]~|^\s*(?:#|//)")
# A longer line is a whole document, such as a dashboard, in which any text may be meant.
_LONGEST_VALUE = 500
# Quantities may have an exponent.
_QUANTITIES = ("resources", "hard", "limits", "sizeLimit", "averageValue", "target", "capacity")


@unversioned_check(GO_LEAK, UNRENDERED)
def leaks(manifest: Manifest) -> Iterator[Finding]:
    if is_crd(manifest):
        return
    for path, text in _texts(manifest):
        if not any(mark in text for mark in _MARKS):
            continue
        yield from _go_leak(manifest, path, text)
        # Custom resources, such as an Argo CD Application, may carry values for another chart.
        if "." not in manifest.group.removesuffix(".k8s.io") and (match := _HELM_ACTION.search(text)):
            message = f"holds an unrendered Helm action with `{match[1].strip()}`"
            yield UNRENDERED.finding(manifest, path, message)


@check(GO_LEAK)
def leaks_in_notes(release: Release) -> Iterator[Finding]:
    """Warn of a leak in NOTES.txt, where it misleads the reader and breaks nothing."""
    if not release.source or not release.notes_text:
        return
    template = release.source.text(NOTES_FILE)
    for pattern, cause, certain in _LEAKS:
        match = pattern.search(release.notes_text)
        if certain and match and match[0] not in template:
            message = f"NOTES.txt prints `{match[match.lastindex or 0]}`: {cause}"
            file = release.source.label_of(NOTES_FILE)
            yield GO_LEAK.finding(None, None, message, severity=Severity.WARNING, file=file)
            return


def _texts(manifest: Manifest) -> Iterator[tuple[FieldPath, str]]:
    if manifest.kind == "Secret":
        yield from ((file.path, file.text) for file in files_of(manifest) if file.path[0] == "data")
    if not manifest.text or any(mark in manifest.text for mark in (*_MARKS, "\\u")):
        yield from ((path, value) for path, value in leaves(manifest.body) if isinstance(value, str))


def _go_leak(manifest: Manifest, path: FieldPath, text: str) -> Iterator[Finding]:
    for leak in _LEAKS:
        match = leak.pattern.search(text)
        if not match or (not leak.certain and any(step in _QUANTITIES for step in path)):
            continue
        start = text.rfind("\n", 0, match.start()) + 1
        # Scripts, queries and alert templates test for these very strings.
        if _CODE.search(text[start : match.start()]) and "%!" not in match[0]:
            continue
        shown = match[match.lastindex or 0]
        certain = leak.certain and (
            "%!" in shown or ("\n" not in text.strip() and len(text) < _LONGEST_VALUE)
        )
        message = f"{_name(manifest, path)} holds `{shown}`: {leak.cause}"
        yield GO_LEAK.finding(manifest, path, message, severity=None if certain else Severity.WARNING)
        return


def _name(manifest: Manifest, path: FieldPath) -> str:
    """Return what a reader calls the field: a variable's name, a flag's name, or else its key."""
    value = dig_text(manifest.body, *path)
    if manifest.kind != "Secret" and (flag := re.match(r"--?[\w.-]+(?==)", value)):
        return flag[0]
    sibling = dig_text(manifest.body, *path[:-1], "name") if path[-1] == "value" else ""
    return sibling or next(step for step in reversed(path) if isinstance(step, str))
