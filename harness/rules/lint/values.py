"""Values keys that have no effect."""

from collections.abc import Iterator

from harness.model import Finding, Release, Severity
from harness.rules.rule import Rule, check

UNKNOWN_VALUE = Rule(
    "lint/unknown-value",
    Severity.WARNING,
    "A case sets a key that no template, subchart or schema knows, so it has no effect.",
    "correct the key or remove it",
    "# values.yaml has replicaCount\nreplicaCuont: 3",
)
UNUSED_VALUE = Rule(
    "lint/unused-value",
    Severity.WARNING,
    "values.yaml offers a key that nothing reads, so setting it has no effect.",
    "read the key in a template, or remove it from values.yaml",
    "# values.yaml has serviceLabels\n{{- with .Values.serviceLables }}",
)


@check(UNKNOWN_VALUE)
def unknown_values(release: Release) -> Iterator[Finding]:
    if release.source is None or not release.values:
        return
    from harness.template.strays import keys_of, place_of

    keys = keys_of(release.source)
    for stray in keys.unknown(release.values, release.values_texts.values()):
        file, line = place_of(stray.paths[0], release.values_texts)
        if file is None and release.case and release.case.declared_at:
            file, line = release.case.declared_at
        message = f"{stray.names} is set, but no template, subchart or schema knows it"
        if stray.meant:
            message += f"; did you mean {stray.meant}?"
        yield UNKNOWN_VALUE.finding(None, None, message, file=file, line=line)


@check(UNUSED_VALUE)
def unused_values(release: Release) -> Iterator[Finding]:
    if release.source is None or not release.source.values:
        return
    from harness.template.strays import keys_of

    file = release.source.label_of("values.yaml")
    for stray, line in keys_of(release.source).unread:
        message = f"nothing reads {stray.names}"
        if stray.meant:
            message += f"; a template reads {stray.meant}, which values.yaml does not have"
        yield UNUSED_VALUE.finding(None, None, message, file=file, line=line)
