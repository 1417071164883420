"""Defines `--format` and `--output`, and writes each report where they say."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import harness.report.formats
from harness.model import HarnessError
from harness.report.output import as_bytes, format_names, format_report, save
from harness.report.terminal import without_colour

# Lines for a log; every other format is one document, which must have standard output to itself.
_LOG_FORMATS = {"text", "github"}


class Destination(NamedTuple):
    format: str
    file: Path | None


def add_output_arguments(
    parser: argparse.ArgumentParser, formats: ModuleType = harness.report.formats, *, short_flag: bool = True
) -> None:
    """Add --format and --output. `formats` is a package with a module for each format."""
    add = parser.add_argument_group("reports").add_argument
    add(
        "--format",
        dest="outputs",
        action="append",
        choices=format_names(formats),
        help="report format (default: text); repeatable",
    )
    add(
        *["-o"] * short_flag,
        "--output",
        dest="outputs",
        action="append",
        type=Path,
        metavar="FILE",
        help="write the preceding --format to this file",
    )
    parser.set_defaults(formats=formats)


def destinations(arguments: argparse.Namespace) -> list[Destination]:
    """Pair each --format with its --output. If every report goes to a file, the text one is printed too."""
    given: Sequence[str | Path] = arguments.outputs or ()
    if len(given) == 2 and isinstance(given[0], Path):
        given = given[::-1]
    found: list[Destination] = []
    for item in given:
        if isinstance(item, str):
            found.append(Destination(item, None))
        elif not found or found[-1].file is None:
            found[-1:] = [
                Destination(found[-1].format if found else "text", None if str(item) == "-" else item)
            ]
        else:
            raise HarnessError(f"--output {item} needs a --format of its own before it")
    printed = [each.format for each in found if each.file is None]
    if len(printed) > 1 and not _LOG_FORMATS.issuperset(printed):
        raise HarnessError(
            f"{' and '.join(printed)} can't share standard output: put --output FILE after one"
        )
    return found if printed else [*found, Destination("text", None)]


def emit(report: Any, arguments: argparse.Namespace) -> None:
    # Files first: they should not be lost to a closed pipe.
    for name, file in sorted(destinations(arguments), key=lambda each: each.file is None):
        text = format_report(report, name, arguments.formats)
        if file:
            save(text, file)
        elif name in _LOG_FORMATS:
            show(text)
        else:
            sys.stdout.buffer.write(as_bytes(text))


def show(text: str) -> None:
    """Print a text, removing its colours unless the terminal or FORCE_COLOR asks for them."""
    wanted = os.environ.get("FORCE_COLOR") or (sys.stdout.isatty() and os.environ.get("TERM") != "dumb")
    sys.stdout.write(text if wanted and not os.environ.get("NO_COLOR") else without_colour(text))
    sys.stdout.flush()
