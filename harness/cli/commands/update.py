import argparse
from dataclasses import replace
from pathlib import Path

from harness.cli.output import show
from harness.cli.progress import progress_bar
from harness.cli.running import add_run_arguments, session_from
from harness.cli.selecting import add_selection_arguments
from harness.report.terminal import paint, printable
from harness.report.wording import count
from harness.run.update import update


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection_arguments(parser)
    add_run_arguments(parser)
    add = parser.add_argument
    add("--snapshots", type=Path, metavar="DIR", help="instead of the folder that harness.yaml names")


def run(arguments: argparse.Namespace) -> int:
    with session_from(arguments) as session, progress_bar("Updating", len(session.plan.cases)) as advance:
        done = update(session, advance)
    lines = [
        *(f"{paint('wrote  ', 'green')}  {printable(name)}" for name in done.written),
        *(f"{paint('removed', 'yellow')}  {printable(name)}" for name in done.removed),
        *(f"{paint('FAIL   ', 'red')}  {printable(f'{one.case}: {one.failure}')}" for one in done.failures),
        f"{count(done.cases, 'case')} stored: {count(len(done.written), 'file')} written, {len(done.removed)} removed.",
    ]
    if done.failures:
        lines.append(
            f"{count(len(done.failures), 'case')} did not render, and kept any snapshot from before."
        )
    show("\n".join(lines) + "\n")
    return int(bool(done.failures))
