"""Reports a Secret's value that NOTES.txt prints."""

import base64
import re
from collections.abc import Iterator

from harness.kube.embedded import EmbeddedFile, embedded_files
from harness.model import Finding, Release, Severity
from harness.model.chart import NOTES_FILE
from harness.model.paths import dig, merged
from harness.rules.rule import Rule, check

NOTES_LEAK = Rule(
    "render/notes-leak",
    Severity.WARNING,
    "NOTES.txt prints a password, token or key that the chart keeps in a Secret, so it lands in terminals "
    "and in the logs of CI.",
    "print the `kubectl get secret` command that reads the value, and not the value",
    "Log in with the password {{ .Values.adminPassword }}",
)

_CREDENTIAL = re.compile(r"pass|pwd|token|secret|key|credential", re.IGNORECASE)
_PUBLIC = re.compile(r"(?:user|name|id|url|host|pub|public_?-?key|crt)$", re.IGNORECASE)
_VALUES_PATH = re.compile(r"\.Values\.([\w.]+)")
_SHORTEST = 4


@check(NOTES_LEAK)
def leaked_secrets(release: Release) -> Iterator[Finding]:
    notes, source = release.notes_text, release.source
    if not notes or not source:
        return
    files = [file for file in release.derived(embedded_files) if file.secret]
    for file in filter(_is_credential, files):
        value = file.text.strip()
        if not _holds(notes, value) and not _holds(notes, base64.b64encode(file.text.encode()).decode()):
            continue
        # A word that is in plain sight anyway, such as a user's name, may be meant as that.
        public = [
            source.text(NOTES_FILE),
            *(other.text for other in files if _PUBLIC.search(other.key)),
            *(each.name if each.kind == "Secret" else each.text for each in release.manifests),
        ]
        if not any(_holds(text, value) for text in public):
            message = f"NOTES.txt prints the value of {file.key} in {file.owner.ref}"
            yield NOTES_LEAK.finding(
                None, None, message, file=source.label_of(NOTES_FILE), line=_line(release, value)
            )


def _is_credential(file: EmbeddedFile) -> bool:
    is_named_so = _CREDENTIAL.search(file.key) and not _PUBLIC.search(file.key)
    return bool(is_named_so) and len(file.text.strip()) >= _SHORTEST


def _holds(text: str, word: str) -> bool:
    return word in text and bool(re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", text))


def _line(release: Release, value: str) -> int | None:
    """Return the one line of NOTES.txt that prints a key of the values with this text, if there is one."""
    assert release.source
    values = merged(release.source.values, release.values)
    lines = {
        number
        for number, line in enumerate(release.source.text(NOTES_FILE).split("\n"), 1)
        for path in _VALUES_PATH.findall(
            re.sub(r"\{\{-?\s*(?:else )?(?:if|with|\$\w+ :?=) .*?\}\}", "", line)
        )
        if str(dig(values, *path.split("."))).strip() == value
    }
    return lines.pop() if len(lines) == 1 else None
