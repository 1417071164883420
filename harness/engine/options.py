"""Defines the options that say how to run cases, and builds the command that runs one case again."""

import os
import shlex
from dataclasses import dataclass, field

from harness.chart.references import is_url, without_password
from harness.model import Case, Severity
from harness.plan.selection import Selection
from harness.rules.rule import Check
from harness.system.files import label


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Options:
    jobs: int = field(default_factory=usable_cores)
    cache: bool = True
    offline: bool = False
    verbose: bool = False
    helm_version: str | None = None
    server: bool = False
    rehearse: bool = False
    allow_post_renderer: bool = False
    coverage: bool = False
    min_coverage: float | None = None
    fail_on: Severity = Severity.ERROR
    python_checks: tuple[Check, ...] = ()
    """These checks come from a conftest.py, which only pytest loads."""


def reproduce_command(case: Case, selection: Selection, options: Options) -> str:
    """Return the command line that checks this one case again."""
    version = case.cluster.version
    flags = [
        ("--config", selection.config and label(selection.config)),
        ("--case", None if selection.values else case.variant),
        *(("--values", label(file)) for file in selection.values.paths),
        *selection.values.arguments,
        ("--kube-version", version.full if version.patch or version.suffix else str(version)),
        *(("--api-versions", api) for api in selection.api_versions),
        ("--cluster", selection.cluster),
        ("--release-name", selection.release_name),
        ("--namespace", selection.namespace),
        *(("--pack", pack) for pack in selection.packs),
        ("--snapshots", selection.snapshots and label(selection.snapshots)),
        ("--helm-version", options.helm_version),
        ("--mirror", selection.mirror and label(selection.mirror)),
        *_remote_flags(case, selection),
    ]
    words = [
        "helm-harness",
        "check",
        f"./{case.chart.label}" if case.chart.label[0] == "-" else case.chart.label,
    ]
    for flag, value in flags:
        if value:
            words += [f"{flag}={value}"] if value.startswith("-") else [flag, value]
    switches = {"--offline": options.offline, "--server": options.server, "--rehearse": options.rehearse}
    return shlex.join([*words, *(switch for switch, is_on in switches.items() if is_on)])


def _remote_flags(case: Case, selection: Selection) -> list[tuple[str, str]]:
    """Return --version and --repo for a remote chart that the command line named."""
    named = next(
        ((text, origin) for text, origin in selection.references if origin == case.chart.origin), None
    )
    if named is None or named[1].url:
        return []
    return [
        ("--version", named[1].version),
        ("--repo", "" if is_url(named[0]) else without_password(named[1].repository)),
    ]
