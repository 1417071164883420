import argparse
from pathlib import Path

from harness.cli.covering import add_coverage_arguments
from harness.cli.output import add_output_arguments, destinations, emit
from harness.cli.progress import progress_bar
from harness.cli.running import add_judging_arguments, add_run_arguments, session_from
from harness.cli.selecting import add_selection_arguments
from harness.run.pipeline import check


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection_arguments(parser)
    add_judging_arguments(parser)
    add_coverage_arguments(parser)
    add_output_arguments(parser)
    add_run_arguments(parser)
    add = parser.add_argument
    add("--snapshots", type=Path, metavar="DIR", help="instead of the folder that harness.yaml names")


def run(arguments: argparse.Namespace) -> int:
    arguments.coverage |= any(each.format == "cobertura" for each in destinations(arguments))
    with session_from(arguments) as session, progress_bar("Checking", len(session.plan.cases)) as advance:
        report = check(session, advance)
    emit(report, arguments)
    return int(report.failed)
