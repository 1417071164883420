import argparse
import json
import sys

from harness.cli.selecting import add_selection_arguments, selection_from
from harness.plan.planner import make_plan
from harness.report.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection_arguments(parser)
    parser.add_argument("--format", choices=["text", "json"], default="text")


def run(arguments: argparse.Namespace) -> int:
    plan = make_plan(selection_from(arguments))
    if arguments.format == "json":
        cases = [
            {
                "id": case.id,
                "chart": case.chart.label,
                "kubeVersion": str(case.cluster.version),
                "cluster": case.cluster.name,
            }
            for case in plan.cases
        ]
        skipped = [{"id": case.id, "chart": case.chart.label, "reason": case.reason} for case in plan.skipped]
        print(json.dumps({"version": 1, "cases": cases, "skipped": skipped}, indent=2))
    else:
        lines = [
            *(case.id for case in plan.cases),
            *(f"{case.id}  skipped: {case.reason}" for case in plan.skipped),
        ]
        sys.stdout.writelines(f"{printable(line)}\n" for line in lines)
    return 0
