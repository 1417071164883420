"""Plans both sides, renders the cases that the change can affect, and makes the review."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from harness.commands.diff.base import Base, borrow_dependencies, unfiltered
from harness.commands.diff.charts import CasePair, ChartComparison
from harness.commands.diff.pairing import Pairing, by_chart
from harness.commands.diff.sides import CHECK_STEPS, Side, run_side
from harness.engine.batch import Progress
from harness.engine.options import Options
from harness.engine.session import Session, open_session, plan_for
from harness.engine.steps import Step
from harness.model import Case, Chart, HarnessError
from harness.plan.changes import affected
from harness.plan.planner import Plan
from harness.report.diff.collector import DiffCollector
from harness.report.diff.model import CaseState, CaseStatus, ChartState, DiffReport
from harness.system.git import changed_files


def review(plan: Plan, options: Options, ref: str, progress: Progress = lambda _: None) -> DiffReport:
    """Compare the working tree with its merge base. `progress` is told of two steps for each case."""
    with open_session(plan, options) as head:
        base = Base(plan, ref, head.scratch)
        notes: tuple[str, ...] = ()
        try:
            old = base.plan(options)
        except HarnessError as error:
            old = None
            notes = (
                f"The base can't be read, so every chart counts as new and no upgrade is checked: {error}",
            )
        # Pairing goes by all cases, so that one that was filtered out does not look removed.
        filtered = plan.selection != unfiltered(plan.selection)
        pairing = Pairing(base, old, plan_for(unfiltered(plan.selection), options) if filtered else plan)
        edited = changed_files(base.top, base.commit)
        hit = {case.id for case in affected(plan.cases, edited, plan.config, plan.charts, pairing.cases)}
        cases = [case for case in plan.cases if case.id in hit or case.id not in pairing.cases]
        progress(2 * (len(plan.cases) - len(cases)))

        before = _run_base(head, old, pairing, cases, progress) if old else {}
        steps = CHECK_STEPS | Step.REHEARSE if options.rehearse else CHECK_STEPS
        sides = ((case, before.get(case.id, Side())) for case in cases)
        tasks = [
            (replace(case, previous=side.real, previous_chart=side.chart), steps) for case, side in sides
        ]
        was = pairing.cases
        compared = {
            case.id: CasePair(case, side, was.get(case.id), before[case.id] if case.id in was else Side())
            for case, side in zip(cases, run_side(head, tasks, progress), strict=True)
        }
        notes += tuple(dict.fromkeys(note for each in compared.values() for note in each.side.notes))
        notes += tuple(f"{case.id} is skipped: {case.reason}." for case in plan.skipped)
    collector = DiffCollector(ref)
    charts = list(_chart_states(plan, pairing, compared, collector, with_removed=not filtered))
    if not filtered:
        charts = [_with_unseen_edits(chart, edited) for chart in charts]
    return DiffReport(ref, base.commit, tuple(charts), collector.highlights(), collector.groups(), notes)


def _run_base(
    head: Session, plan: Plan, pairing: Pairing, cases: Sequence[Case], progress: Progress
) -> dict[str, Side]:
    """Run what each case was in the base. The result is keyed by the ids of the working tree."""
    tasks = {}
    for case in cases:
        if chart := pairing.charts.get(case.chart.path):
            borrow_dependencies(chart, case.chart)
            was = pairing.cases.get(case.id)
            # Someone may run the old chart with a new case's values, and will upgrade from there.
            tasks[case.id] = (
                (was, CHECK_STEPS) if was else (replace(case, chart=chart, alternatives=()), Step.NONE)
            )
    if not tasks:
        return {}
    # Both sides use one Helm, and hide the same fields.
    config = replace(plan.config, masks=head.plan.config.masks)
    with open_session(replace(plan, config=config), head.options) as session:
        session.helm, session.store = head.helm, head.store
        # A rehearsal of the working tree installs the charts that this side writes out.
        session.scratch, session.servers = head.scratch, head.servers
        return dict(zip(tasks, run_side(session, list(tasks.values()), progress), strict=True))


def _chart_states(
    plan: Plan,
    pairing: Pairing,
    compared: dict[str, CasePair],
    collector: DiffCollector,
    *,
    with_removed: bool,
) -> Iterator[ChartState]:
    for chart, cases in by_chart(plan.cases).items():
        states = dict(ChartComparison(cases, compared, collector).states())
        listed = [states.get(case.id) or _state(case, "unchanged") for case in cases]
        was = pairing.charts.get(chart.path)
        listed += [
            _state(case, "removed")
            for case in pairing.removed
            if with_removed and was and case.chart.path == was.path
        ]
        renamed_from = was.label if was and was.label != chart.label else None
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
