"""The flags for template coverage."""

import argparse
import re

from harness.cli.selection import parsed_by


def add_coverage_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("template coverage").add_argument
    add("--coverage", action="store_true", help="report the template branches and lines that the cases reach")
    add(
        "--min-coverage",
        type=parsed_by(percentage),
        metavar="PERCENT",
        help="fail if fewer of the branches are reached; implies --coverage",
    )


def percentage(text: str) -> float:
    number = text.removesuffix("%")
    if not re.fullmatch(r"\d+(\.\d+)?", number) or float(number) > 100:
        raise ValueError(f"{text!r} is not a percentage from 0 to 100")
    return float(number)
