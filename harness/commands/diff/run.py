"""Renders both sides of the cases that a change can affect, and makes the review."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from harness.commands.diff.base import unfiltered
from harness.commands.diff.bumps.run import with_verdicts
from harness.commands.diff.charts import ChartComparison
from harness.commands.diff.comparison import DiffPlan
from harness.commands.diff.pairing import by_chart
from harness.commands.diff.sides import CHECK_STEPS, CasePair, Side, run_side
from harness.engine.batch import Progress
from harness.engine.options import Options
from harness.engine.session import Session, open_session
from harness.engine.steps import Step
from harness.model import Case, Chart
from harness.plan.planner import Plan
from harness.report.diff.collector import DiffCollector
from harness.report.diff.model import CaseState, CaseStatus, ChartState, DiffReport


def review(
    plan: Plan,
    options: Options,
    compare: Callable[[Session], DiffPlan],
    progress: Progress = lambda _: None,
) -> DiffReport:
    """Compare the plan with the old side that `compare` finds. `progress` is told of two steps a case."""
    with open_session(plan, options) as head:
        comparison = compare(head)
        progress(2 * (len(plan.cases) - len(comparison.cases)))
        head.plan = _without_other_releases(plan, comparison.cases)
        compared = _run_both_sides(head, comparison, progress)
    notes = (
        *comparison.notes,
        *dict.fromkeys(note for each in compared.values() for note in each.side.notes),
        *(f"{case.id} is skipped: {case.reason}." for case in plan.skipped),
    )
    is_whole = plan.selection == unfiltered(plan.selection)
    collector = DiffCollector(comparison.arguments)
    charts = list(_chart_states(plan, comparison, compared, collector, with_removed=is_whole))
    if is_whole:
        charts = [_with_unseen_edits(chart, comparison.edited) for chart in charts]
    return DiffReport(
        comparison.name, comparison.commit, tuple(charts), collector.highlights(), collector.groups(), notes
    )


def _run_both_sides(head: Session, comparison: DiffPlan, progress: Progress) -> dict[str, CasePair]:
    cases, was = comparison.cases, comparison.pairing.cases
    old_tasks = _old_tasks(comparison)
    with _old_session(head, comparison.old or head.plan, [case for case, _ in old_tasks.values()]) as base:
        before = dict(zip(old_tasks, run_side(base, list(old_tasks.values()), progress), strict=True))
        steps = CHECK_STEPS | Step.REHEARSE if head.options.rehearse else CHECK_STEPS
        sides = ((case, before.get(case.id, Side())) for case in cases)
        tasks = [
            (replace(case, previous=side.real, previous_chart=side.chart), steps) for case, side in sides
        ]
        pairs = [
            CasePair(case, side, was.get(case.id), before[case.id] if case.id in was else Side())
            for case, side in zip(cases, run_side(head, tasks, progress), strict=True)
        ]
        return {pair.case.id: pair for pair in with_verdicts(base, head, comparison, pairs)}


def _old_tasks(comparison: DiffPlan) -> dict[str, tuple[Case, Step]]:
    """Return what each case was on the old side, by its id on the new one."""
    tasks = {}
    for case in comparison.cases:
        if chart := comparison.pairing.charts.get(case.chart.path):
            was = comparison.pairing.cases.get(case.id)
            # Someone may run the old chart with a new case's values, and will upgrade from there.
            tasks[case.id] = (
                (was, CHECK_STEPS) if was else (replace(case, chart=chart, alternatives=()), Step.NONE)
            )
    return tasks


@contextmanager
def _old_session(head: Session, plan: Plan, cases: Sequence[Case]) -> Iterator[Session]:
    # Both sides use one Helm, and hide the same fields.
    config = replace(plan.config, masks=head.plan.config.masks)
    with open_session(replace(_without_other_releases(plan, cases), config=config), head.options) as session:
        if cases:
            session.helm, session.store = head.helm, head.store
        # A rehearsal of the new side installs the charts that this side writes out.
        session.scratch, session.servers = head.scratch, head.servers
        yield session


def _without_other_releases(plan: Plan, cases: Sequence[Case]) -> Plan:
    """Return a plan that fetches and renders no deployed chart just for its CRDs."""
    compared = {case.chart.path for case in cases}
    deployed = {case.chart.path for case in plan.cases if case.chart.origin or case.declaration}
    kept = {
        path: case for path, case in plan.primary_cases.items() if path in compared or path not in deployed
    }
    return replace(plan, primary_cases=kept)


def _chart_states(
    plan: Plan,
    comparison: DiffPlan,
    compared: Mapping[str, CasePair],
    collector: DiffCollector,
    *,
    with_removed: bool,
) -> Iterator[ChartState]:
    pairing = comparison.pairing
    for chart, cases in by_chart(plan.cases).items():
        states = dict(ChartComparison(cases, compared, collector, comparison.is_named).states())
        listed = [states.get(case.id) or _state(case, "unchanged") for case in cases]
        was = pairing.charts.get(chart.path)
        listed += [
            _state(case, "removed")
            for case in pairing.removed
            if with_removed and was and case.chart.path == was.path
        ]
        renamed_from = was.label if was and was.label != chart.label and not comparison.is_named else None
        yield ChartState(
            chart.label, tuple(listed), _version(was) if was else None, _version(chart), renamed_from
        )
    for chart, cases in by_chart(pairing.removed if with_removed else ()).items():
        if chart not in pairing.charts.values():
            yield ChartState(
                chart.label, tuple(_state(case, "removed") for case in cases), _version(chart), None
            )


def _with_unseen_edits(chart: ChartState, edited: Sequence[Path]) -> ChartState:
    """List the edited templates of a chart whose cases all stay the same: nothing reviewed those edits."""
    if chart.renamed_from or any(case.state != "unchanged" for case in chart.cases):
        return chart
    folder = Path(chart.chart).resolve()
    names = (file.relative_to(folder) for file in edited if file.is_relative_to(folder / "templates"))
    return chart._replace(unseen=tuple(name.as_posix() for name in names))


def _state(case: Case, state: CaseStatus) -> CaseState:
    return CaseState(case.id, case.variant, str(case.cluster.version), state)


def _version(chart: Chart) -> str:
    return str(chart.metadata.get("version"))
