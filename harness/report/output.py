"""Finds a format by its name, and saves what it wrote."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

import harness.report.formats
from harness.model import HarnessError
from harness.report.terminal import without_colour
from harness.system.files import write_atomically


def format_names(formats: ModuleType = harness.report.formats) -> list[str]:
    """List the formats in a package that has a module for each."""
    return sorted(file.stem for file in Path(formats.__path__[0]).glob("[!_]*.py"))


def format_report(report: object, name: str, formats: ModuleType = harness.report.formats) -> str:
    if name not in format_names(formats):
        raise HarnessError(f"there is no format {name!r}; there are {', '.join(format_names(formats))}")
    text: str = import_module(f"{formats.__name__}.{name}").write(report)
    return text


def as_bytes(text: str) -> bytes:
    return without_colour(text).encode(errors="backslashreplace")


def save(text: str, file: Path) -> None:
    """Write a report to a file. A link is replaced, not followed, since a pull request may have made it."""
    if file.parts[:2] in (("/", "dev"), ("/", "proc")) or file.is_fifo():
        file.write_bytes(as_bytes(text))  # Such as /dev/stderr, which must stay what it is.
    else:
        write_atomically(file, as_bytes(text))
