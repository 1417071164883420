"""Finds documents that don't parse, or that don't say what kind of object they are."""

from collections.abc import Iterator

from harness.model import Finding, Manifest, Release, Severity
from harness.model.spelling import closest
from harness.rules.rule import Rule, check

UNREADABLE = Rule(
    "yaml/syntax",
    Severity.ERROR,
    "A document is not valid YAML, or is a list or a scalar instead of an object.",
    "check the indentation and the quoting at this line; `helm-harness render` prints the output",
    "data:\n  url: a: b",
)
UNTYPED = Rule(
    "yaml/missing-type",
    Severity.ERROR,
    "A document has no `apiVersion` or no `kind`.",
    "give the object both; a `-}}` that joins `apiVersion` to the comment above it is a common cause",
    "# A comment.apiVersion: v1\nkind: ConfigMap",
)


@check(UNREADABLE, UNTYPED)
def documents(release: Release) -> Iterator[Finding]:
    for document in release.unreadable:
        yield UNREADABLE.finding(None, None, document.cause, file=document.file, output_line=document.line)
    for manifest in release.manifests:
        for field, text in (("apiVersion", manifest.api_version), ("kind", manifest.kind)):
            if not text:
                yield UNTYPED.finding(manifest, (field,), _why(manifest, field))


def _why(manifest: Manifest, field: str) -> str:
    if field in manifest.body:
        return f"{field} is empty" if manifest.body[field] in (None, "") else f"{field} is not a string"
    misspelt = closest(field, manifest.body)
    return f"the document has no {field}" + (f"; is {misspelt!r} meant to be it?" if misspelt else "")
