import argparse
import sys
from contextlib import suppress
from pathlib import Path

from harness.commands.init.files import initialise
from harness.report.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="folder that holds the charts (default: the working folder)",
    )
    parser.add_argument(
        "--source",
        metavar="URL",
        help="what pip installs helm-harness from in the workflow (default: where this one came from)",
    )


def run(arguments: argparse.Namespace) -> int:
    for line in initialise(arguments.folder, arguments.source, _ask_for_source):
        print(printable(line))
    return 0


def _ask_for_source() -> str:
    if sys.stdin.isatty() and sys.stdout.isatty():
        with suppress(EOFError):
            return input(
                "Where can CI install helm-harness from (git+https://...@COMMIT, or a wheel's URL)? "
            ).strip()
    return ""
