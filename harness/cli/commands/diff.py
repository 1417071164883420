import argparse
from functools import partial

import harness.report.diff.formats
from harness.cli.options import add_check_arguments, add_run_arguments, options_from
from harness.cli.output import add_output_arguments, destinations, emit
from harness.cli.progress import progress_bar
from harness.cli.selection import add_selection_arguments, selection_from
from harness.commands.diff.comparison import with_merge_base, with_other_version
from harness.commands.diff.run import review
from harness.engine.session import plan_for
from harness.model.results import any_fails, exit_status


def add_arguments(parser: argparse.ArgumentParser) -> None:
    old_side = parser.add_mutually_exclusive_group(required=True)
    old_side.add_argument(
        "--base",
        metavar="REF",
        help="git ref to compare with, such as origin/main; its merge base with HEAD is used",
    )
    old_side.add_argument(
        "--from",
        dest="old_chart",
        metavar="OLD",
        help="chart to compare with: a folder, a .tgz, oci://..., a URL, or a version of a remote PATH",
    )
    add_selection_arguments(parser)
    add_check_arguments(parser, rehearsing=True)
    add_output_arguments(parser, harness.report.diff.formats)
    add_run_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    destinations(arguments)
    options = options_from(arguments)
    plan = plan_for(selection_from(arguments), options)
    compare = (
        partial(with_merge_base, ref=arguments.base)
        if arguments.old_chart is None
        else partial(with_other_version, name=arguments.old_chart)
    )
    with progress_bar("Comparing", 2 * len(plan.cases)) as advance:
        found = review(plan, options, compare, advance)
    emit(found, arguments)
    return exit_status(found.findings, any_fails(found.findings, options.fail_on))
