"""Selects the suites that a command runs."""

from collections.abc import Sequence
from pathlib import Path

from harness.chart.discovery import is_library
from harness.engine.session import Session
from harness.model import Case, Chart, Cluster, KubeVersion, Values
from harness.model.cluster import NEWEST_MINOR
from harness.plan.planner import Plan
from harness.plan.repository import repository_charts
from harness.system.files import absolute
from harness.system.store import digest
from harness.unittest.discovery import find_suites
from harness.unittest.options import SuiteOptions
from harness.unittest.suite import Suite


def select_suites(session: Session, options: SuiteOptions) -> list[Suite]:
    """Return the suites of the selected charts, less those that --changed-since and --shard leave out."""
    plan = session.plan
    suites = [suite for chart in selected_charts(plan) for suite in find_suites(session, chart, options)]
    if suites and plan.selection.changed_since is not None:
        suites = _changed(plan, suites, plan.selection.changed_since)
    index, count = plan.selection.shard or (1, 1)
    # A file's suites stay together, since they share their snapshots.
    files = sorted({suite.file for suite in suites}, key=digest)
    mine = set(files[len(files) * (index - 1) // count : len(files) * index // count])
    return [suite for suite in suites if suite.file in mine]


def selected_charts(plan: Plan) -> list[Chart]:
    """Return the charts at or below the selected paths. Unlike cases, suites also test libraries."""
    paths = plan.selection.paths or (() if plan.config.file else (plan.selection.working_folder,))
    folders = [absolute(path.parent if path.name == "Chart.yaml" else path) for path in paths]
    return [
        member.chart
        for member in repository_charts(plan.config, paths)
        if (member.tested or is_library(member.chart))
        and not member.chart.origin
        and (not folders or any(map(member.chart.path.is_relative_to, folders)))
    ]


def _changed(plan: Plan, suites: Sequence[Suite], since: str) -> list[Suite]:
    from harness.plan.changes import affected
    from harness.system.git import changed_files

    cluster = Cluster(KubeVersion(NEWEST_MINOR))
    cases = {
        Case(id=suite.file, chart=suite.chart, cluster=cluster, values=Values(_files_of(suite))): suite
        for suite in suites
    }
    start = suites[0].chart.path
    changed = changed_files(start if start.is_dir() else start.parent, since)
    return [cases[case] for case in affected(list(cases), changed, plan.config, plan.charts)]


def _files_of(suite: Suite) -> tuple[Path, ...]:
    return (absolute(Path(suite.file)), *filter(None, [suite.snapshot_file]), *suite.values_files)
