"""Reports passwords that a chart makes up anew on each upgrade."""

import re
from collections.abc import Iterator

from harness.kube.embedded import files_of
from harness.model import Finding, Manifest, Release, Severity
from harness.rules.rule import Rule

REGENERATED = Rule(
    "upgrade/secret-regenerated",
    Severity.WARNING,
    "A Secret holds a random value that each upgrade replaces, while databases, clients and running pods "
    "keep the old one. Certificates and salted hashes are not reported.",
    "read the existing Secret with `lookup`, and generate a value only if there is none",
    "password: {{ randAlphaNum 16 | b64enc }}",
)

_BCRYPT = re.compile(r"\$2[aby]\$\d\d\$[./A-Za-z0-9]{53}")
_NUMBER = re.compile(r"\d+")
_SHORTEST = 6


def regenerated_secrets(release: Release) -> Iterator[Finding]:
    """Compare a release with its own install. Only there does a change prove that nobody asked for it."""
    assert release.previous
    installed = {(release.namespace_of(old), old.name): old for old in release.previous.of_kind("Secret")}
    for new in release.of_kind("Secret"):
        old = installed.get((release.namespace_of(new), new.name))
        if old is None or not _is_rewritten(new):
            continue
        before, files = {file.key: file.text for file in files_of(old)}, list(files_of(new))
        has_certificate = any("BEGIN CERTIFICATE" in file.text for file in files)
        for file in files:
            is_renewed = has_certificate and "-----BEGIN" in file.text
            if file.key in before and not is_renewed and _differ(before[file.key], file.text):
                yield REGENERATED.finding(
                    new, file.path, f"{file.key} gets a new random value on each upgrade"
                )


def _is_rewritten(secret: Manifest) -> bool:
    """Tell whether an upgrade stores the Secret again. If it is immutable, another rule reports that."""
    if secret.hooks:
        return any(event.endswith("-upgrade") for event in secret.hooks)
    return secret.body.get("immutable") is not True


def _differ(old: str, new: str) -> bool:
    """Tell whether two values differ in more than a salt, a version, a revision, a date or a flag."""
    if old.isdigit() and len(old) >= _SHORTEST:
        return old != new
    one, other = (_NUMBER.sub("0", _BCRYPT.sub("", re.sub("true|false", "", text))) for text in (old, new))
    return one != other
