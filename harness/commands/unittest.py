"""Implements `unittest`, which runs helm-unittest's suites and makes the report."""

import glob
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from harness.chart.dependencies import declared_dependencies
from harness.chart.discovery import find_charts
from harness.engine.batch import Batch, Progress
from harness.engine.options import Options
from harness.engine.session import Session, plan_for
from harness.engine.steps import Step
from harness.engine.suppressions import Suppressions
from harness.model import Chart, HarnessError
from harness.model.coverage import Coverage
from harness.model.results import Report
from harness.plan.planner import Plan, plan_without_charts
from harness.plan.repository import repository_charts
from harness.plan.selection import Selection
from harness.report.grouping import merge_findings
from harness.report.wording import listed
from harness.system.files import label
from harness.unittest.options import SnapshotMode, SuiteOptions, configured_options
from harness.unittest.runner import SuiteRunner
from harness.unittest.selection import select_suites, selected_charts
from harness.unittest.suite import Suite


def plan_suites(selection: Selection, options: Options) -> Plan:
    """Return a plan with the repository's charts and, for coverage, the cases that harness.yaml declares."""
    plan = plan_without_charts(selection)
    paths = selection.paths or (() if plan.config.file else (selection.working_folder,))
    members = repository_charts(plan.config, paths)
    plan = replace(plan, charts=tuple(member.chart for member in members))
    chosen = {chart.path for chart in selected_charts(plan)}
    if not chosen:
        raise HarnessError(
            "no charts found: a chart has a Chart.yaml", label(next(iter(paths), plan.config.folder))
        )
    if any(_lacks_dependencies(chart, selection.working_folder) for chart in plan.charts):
        # They may lie anywhere in the repository, and stand in if their download fails.
        plan = replace(plan, charts=(*plan.charts, *find_charts(selection.working_folder)))
    has_cases = any(member.tested and member.configured and member.chart.path in chosen for member in members)
    return plan_for(selection, options) if options.coverage and has_cases else plan


def _lacks_dependencies(chart: Chart, folder: Path) -> bool:
    wanted = declared_dependencies(chart.metadata) if chart.path.is_relative_to(folder) else []
    return not all(any(chart.path.glob(f"charts/{glob.escape(each.name)}*")) for each in wanted)


def configured_runner(session: Session, *, coverage: bool, updating: bool = False) -> SuiteRunner:
    """Return a runner for the suites that harness.yaml makes a part of `check` and of pytest."""
    mode = SnapshotMode.UPDATE if updating else SnapshotMode.COMPARE
    options = replace(configured_options(session.plan.config), snapshots=mode)
    return SuiteRunner(session, options, select_suites(session, options), coverage=coverage)


def unittest(
    session: Session, options: SuiteOptions, suites: Sequence[Suite], progress: Progress = lambda _: None
) -> Report:
    """Run the suites and write their snapshots. Coverage also counts what the plan's cases reach."""
    runner = SuiteRunner(session, options, suites, coverage=session.options.coverage)
    done = runner.run_all(progress)
    written = runner.save_snapshots({each.result.id: each for each in done})
    suppressions = Suppressions(session.plan, session.rules)
    results = [suppressions.apply(each.result) for each in done]
    notes = [note for result in results for note in result.notes]
    tested = {suite.chart.path for suite in suites}
    if without := [chart.label for chart in selected_charts(session.plan) if chart.path not in tested]:
        notes.append(f"No suite ran in {listed(without, 5)}, from {', '.join(options.files)}.")
    coverage = None
    if session.options.coverage:
        cases = Batch(session, Step.COVERAGE).run(session.plan.cases)
        coverage = Coverage.merged(each.coverage for each in (*cases, *results) if each.coverage)
    return Report(
        cases=(),
        tests=tuple(results),
        findings=merge_findings(results),
        fail_on=session.options.fail_on,
        notes=tuple(dict.fromkeys([*notes, *written])),
        coverage=coverage,
        min_coverage=session.options.min_coverage,
    )
