import argparse
import sys
from typing import NoReturn

from harness.cli.errors import complain
from harness.cli.options import (
    add_check_arguments,
    add_coverage_arguments,
    add_post_renderer_argument,
    add_run_arguments,
    add_snapshots_argument,
    session_from,
)
from harness.cli.output import add_output_arguments, destinations, emit
from harness.cli.progress import progress_bar
from harness.cli.selection import add_selection_arguments, selection_from
from harness.commands.check import check
from harness.model import HarnessError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection_arguments(parser)
    add_check_arguments(parser, rehearsing=True)
    add_post_renderer_argument(parser)
    add_coverage_arguments(parser)
    add_output_arguments(parser)
    add_run_arguments(parser)
    add_snapshots_argument(parser)
    parser.add_argument("--watch", action="store_true", help="check again whenever a file is saved")


def run(arguments: argparse.Namespace) -> int:
    arguments.coverage |= any(each.format == "cobertura" for each in destinations(arguments))
    return _watch(arguments) if arguments.watch else _check(arguments)


def _watch(arguments: argparse.Namespace) -> NoReturn:
    from harness.commands.watch import Watcher

    selection = selection_from(arguments)
    while True:
        watcher = Watcher(selection, [each.file for each in destinations(arguments) if each.file])
        try:
            _check(arguments)
        except HarnessError as error:
            complain(str(error))
        print("Watching for changes; Ctrl-C stops.", file=sys.stderr, flush=True)
        watcher.wait()


def _check(arguments: argparse.Namespace) -> int:
    with session_from(arguments) as session, progress_bar("Checking", len(session.plan.cases)) as advance:
        report = check(session, advance)
    emit(report, arguments)
    return report.exit_status
