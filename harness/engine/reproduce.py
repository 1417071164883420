"""The command that shows one case again."""

import shlex

from harness.engine.options import Options
from harness.model import Case
from harness.plan.planner import Plan
from harness.system.files import label


def reproduce_command(case: Case, plan: Plan, options: Options) -> str:
    selection = plan.selection
    version = case.cluster.version
    flags = [
        ("--config", selection.config and label(selection.config)),
        ("--case", None if selection.values else case.variant),
        *(("--values", label(file)) for file in selection.values.files),
        *selection.values.arguments,
        ("--kube-version", version.full if version.patch or version.suffix else str(version)),
        *(("--api-versions", api) for api in selection.api_versions),
        ("--cluster", selection.cluster),
        ("--release-name", selection.release_name),
        ("--namespace", selection.namespace),
        *(("--pack", pack) for pack in selection.packs),
        ("--snapshots", selection.snapshots and label(selection.snapshots)),
        ("--helm-version", options.helm_version),
    ]
    words = [
        "helm-harness",
        "check",
        f"./{case.chart.label}" if case.chart.label[0] == "-" else case.chart.label,
    ]
    for flag, value in flags:
        if value:
            words += [f"{flag}={value}"] if value.startswith("-") else [flag, value]
    return shlex.join([*words, *["--server"] * options.server])
