import argparse
import sys
from pathlib import Path

from harness.cli.options import add_check_arguments, add_run_arguments, options_from
from harness.cli.output import add_output_arguments, destinations, emit
from harness.cli.selection import add_cluster_arguments, selection_from
from harness.commands.validate import Input, validate
from harness.engine.session import open_session, plan_for
from harness.plan.planner import plan_without_charts
from harness.system.files import read_stream


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "inputs",
        nargs="+",
        metavar="FILE|DIR|-",
        help="manifests, each argument one release; - is standard input",
    )
    add(
        "--crds",
        action="append",
        default=[],
        metavar="FILE|DIR|URL|CHART",
        help="CRDs that the cluster has, or schemas laid out for kubeconform; repeatable",
    )
    add("--previous", type=Path, metavar="FILE|DIR", help="manifests of the release that this one upgrades")
    add_cluster_arguments(parser)
    add_check_arguments(parser)
    add_output_arguments(parser)
    add_run_arguments(parser, rendering=False)


def run(arguments: argparse.Namespace) -> int:
    destinations(arguments)
    inputs = [
        Input(name, read_stream(sys.stdin.buffer, "<stdin>") if name == "-" else None)
        for name in dict.fromkeys(arguments.inputs)
    ]
    options = options_from(arguments)
    with open_session(plan_for(selection_from(arguments), options, plan_without_charts), options) as session:
        report = validate(session, inputs, arguments.previous)
    emit(report, arguments)
    return report.exit_status
