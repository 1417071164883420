import argparse
import json
import sys

from harness.cli.options import add_run_arguments, options_from
from harness.cli.selection import add_selection_arguments, selection_from
from harness.engine.session import plan_for
from harness.plan.planner import Plan
from harness.report.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection_arguments(parser)
    add_run_arguments(parser)
    parser.add_argument(
        "--format", choices=["text", "json"], default="text", help="output format (default: text)"
    )


def run(arguments: argparse.Namespace) -> int:
    plan = plan_for(selection_from(arguments), options_from(arguments))
    text = _as_json(plan) if arguments.format == "json" else _as_text(plan)
    sys.stdout.write(text)
    return 0


def _as_text(plan: Plan) -> str:
    lines = [*(case.id for case in plan.cases), *(f"{s.id}  skipped: {s.reason}" for s in plan.skipped)]
    return "".join(f"{printable(line)}\n" for line in lines)


def _as_json(plan: Plan) -> str:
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
    return json.dumps({"version": 1, "cases": cases, "skipped": skipped}, indent=2) + "\n"
