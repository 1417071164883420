"""Lets the text of NOTES.txt be masked and compared as an object is. No snapshot stores it."""

from harness.model import Manifest
from harness.model.chart import NOTES_FILE


def notes_object(text: str) -> Manifest:
    """Return an object that holds the text, and that reports call `templates/NOTES.txt`."""
    kind, name = NOTES_FILE.split("/")
    return Manifest({"kind": kind, "metadata": {"name": name}, "text": text})


def is_notes(manifest: Manifest) -> bool:
    return str(manifest.ref) == NOTES_FILE
