import argparse
import sys

from harness.cli.errors import complain
from harness.cli.options import add_run_arguments, session_from
from harness.cli.selection import add_selection_arguments
from harness.commands.render import render_cases
from harness.report.terminal import printable, printable_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection_arguments(parser)
    add_run_arguments(parser)
    parser.epilog = "Like `helm template`, this prints Secrets in clear."


def run(arguments: argparse.Namespace) -> int:
    failed = False
    with session_from(arguments) as session:
        for case in render_cases(session):
            if case.skipped:
                complain(f"{case.id} is skipped: {case.skipped}")
            if case.failure:
                complain(f"{case.id}: {case.failure}")
                failed = True
            for output in case.outputs:
                text = printable_lines(output.text) if sys.stdout.isatty() else output.text
                header = f"---\n# Case: {printable(case.id)}\n# Source: {printable(output.file)}\n"
                sys.stdout.buffer.write((header + text).encode())
    return int(failed)
