import argparse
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


def run(arguments: argparse.Namespace) -> int:
    for line in initialise(arguments.folder):
        print(printable(line))
    return 0
