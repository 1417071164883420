"""Finds keys that are written twice in one map, in the output and in values files."""

from collections.abc import Iterator
from functools import lru_cache

from harness.gocompat.yaml import YamlError, read
from harness.model import Finding, Release, Severity, Trait, format_path
from harness.model.manifest import DuplicateKey
from harness.rules.causes import once_per_cause
from harness.rules.rule import Rule, check

DUPLICATE_KEY = Rule(
    "lint/duplicate-key",
    Severity.WARNING,
    "A key is written twice in one map. Helm keeps the last value and drops the first without a word.",
    "merge the two entries into one",
    "annotations: {a: one}\nlabels: {app: web}\nannotations: {b: two}",
    traits=(Trait.DUPLICATE,),
)


@check(DUPLICATE_KEY)
def duplicate_keys(release: Release) -> Iterator[Finding]:
    yield from once_per_cause(_in_objects(release))
    texts = dict(release.values_texts)
    if source := release.source:
        texts[source.label_of("values.yaml")] = source.text("values.yaml")
    for file, text in texts.items():
        for path, first, last in _duplicates_in(text):
            message = _message(format_path(path), first, last, "")
            yield DUPLICATE_KEY.finding(None, None, message, file=file, line=last)


def _in_objects(release: Release) -> Iterator[tuple[object, Finding]]:
    where = " of the output" if release.source else ""
    for manifest in release.manifests:
        for path, first, last in manifest.duplicates:
            first, last = first + manifest.line - 1, last + manifest.line - 1
            message = _message(str(path[-1]), first, last, where)
            # One helper or value labels all of a chart's objects.
            shared = release.source and path[-2:-1] in (("labels",), ("matchLabels",), ("annotations",))
            cause = path[-1] if shared else (manifest, path, last)
            yield cause, DUPLICATE_KEY.finding(manifest, path, message, output_line=last)


def _message(key: str, first: int, last: int, where: str) -> str:
    return f"{key!r} is written twice, on lines {first} and {last}{where}; only the last counts"


@lru_cache(maxsize=16)
def _duplicates_in(text: str) -> tuple[DuplicateKey, ...]:
    try:
        return read(text).duplicates
    except YamlError:
        return ()  # Helm reports a values file that doesn't parse
