import argparse
import re

from harness.cli.options import (
    add_check_arguments,
    add_coverage_arguments,
    add_run_arguments,
    positive,
    session_from,
)
from harness.cli.output import add_output_arguments, destinations, emit
from harness.cli.progress import progress_bar
from harness.cli.selection import add_selection_arguments, parsed_by

_INTERRUPTED = 130
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the search").add_argument
    add(
        "--budget",
        type=parsed_by(positive),
        default=300,
        metavar="RENDERS",
        help="most renders for each chart (default: 300)",
    )
    add(
        "--seed",
        type=int,
        default=0,
        metavar="N",
        help="random seed; the same seed and budget give the same result",
    )
    add(
        "--time-limit",
        type=parsed_by(_seconds),
        metavar="TIME",
        help="time limit for all charts together, such as 90s or 5m",
    )
    add(
        "--propose", action="store_true", help="list cases that reach the branches that the chart's own don't"
    )
    add(
        "--save", action="store_true", help="add each new fault, and each proposal, to harness.yaml as a case"
    )
    add_selection_arguments(parser)
    add_check_arguments(parser)
    add_coverage_arguments(parser)
    add_output_arguments(parser)
    add_run_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from harness.commands.explore.run import ExploreRequest, explore, save

    destinations(arguments)  # A mistake in them should not wait for the end of a long search.
    request = ExploreRequest(arguments.budget, arguments.seed, arguments.time_limit, arguments.propose)
    with session_from(arguments) as session:
        charts = {case.chart.path for case in session.plan.cases}
        with progress_bar("Exploring", len(charts) * request.budget) as advance:
            explored = explore(session, request, advance)
        try:
            if arguments.save:
                save(session, explored)
        finally:
            report = explored.report(session)
            emit(report, arguments)
    return _INTERRUPTED if explored.interrupted else report.exit_status


def _seconds(text: str) -> float:
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)([smh]?)", text)
    if not match or not float(match[1]):
        raise ValueError(f"{text!r} is not a time: write 90s, 5m or 1h")
    return float(match[1]) * _SECONDS[match[2]]
