import argparse
import json
import sys

from harness.cli.selecting import add_selection_arguments, selection_from
from harness.plan.planner import Plan, make_plan, paths_asked_about
from harness.report.terminal import printable
from harness.system.recall import Recording


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_selection_arguments(parser)
    parser.add_argument("--format", choices=["text", "json"], default="text")


def run(arguments: argparse.Namespace) -> int:
    recording = Recording()
    plan = make_plan(selection_from(arguments))
    text = _as_json(plan) if arguments.format == "json" else _as_text(plan)
    sys.stdout.write(text)
    # What git says is in no file that we read, and other text depends on the terminal's encoding.
    if plan.selection.changed_since is None and text.isascii():
        recording.keep(arguments.words, text, paths_asked_about(plan))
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
