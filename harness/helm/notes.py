"""Gets the text of NOTES.txt, which `helm template` renders and then discards."""

from base64 import b64decode

from harness.helm.actions import MARK, with_files
from harness.model import ChartSource
from harness.model.chart import NOTES_FILE

REPORTER_FILE = f"templates/NOTES.{MARK}.yaml"
"""Helm runs a folder's templates in reverse order of name, so this one directly follows NOTES.txt."""

_REPORTER = b"""
{{- $_ := set .Template "Name" (print .Template.BasePath "/NOTES.txt") }}
# {{ include .Template.Name . | b64enc }}
"""


def with_notes_reporter(source: ChartSource) -> ChartSource:
    """Return the chart with a template that prints its notes. Helm shows no subchart's notes."""
    return with_files(source, {REPORTER_FILE: _REPORTER}) if NOTES_FILE in source.files else source


def decode_notes(outputs: dict[str, str]) -> dict[str, str]:
    """Return the outputs with that of NOTES.txt in place of the reporter's."""
    decoded = {}
    for name, text in outputs.items():
        if name.endswith(REPORTER_FILE):
            notes = b64decode(text.removeprefix("#")).decode(errors="replace")
            decoded[NOTES_FILE] = notes.replace("<no value>", "")  # As Helm does for a whole file.
        else:
            decoded[name] = text
    return decoded
