"""Checks every case of a plan, and makes the report."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from harness.engine.cache import ResultCache
from harness.engine.head_start import index_crds, load_for_checking, render_ahead
from harness.engine.repository_crds import crd_index
from harness.engine.session import Session
from harness.engine.snapshots.stored import unused
from harness.engine.suppressions import Verdicts
from harness.engine.workers import Workers
from harness.model import Case
from harness.model.coverage import Coverage
from harness.model.results import CaseResult, Report, SkippedCase
from harness.plan.planner import Plan
from harness.report.grouping import merge_findings
from harness.report.snapshot_grouping import merge_differences

Progress = Callable[[int], None]
_TASKS_A_JOB = 8


def check(session: Session, progress: Progress = lambda _: None) -> Report:
    verdicts = Verdicts(session)
    results = check_cases(session, progress)
    settled = [
        verdicts.settle(result, case) for case, result in zip(session.plan.cases, results, strict=True)
    ]
    return conclude(session, verdicts, settled)


def conclude(session: Session, verdicts: Verdicts, results: Sequence[CaseResult]) -> Report:
    """Adds what only the whole run can tell."""
    plan = session.plan
    others = verdicts.conclude(results, unused(session, plan), whole_charts(plan, results))
    minimum = session.options.min_coverage
    if minimum is None and session.covering:
        minimum = session.config.min_coverage
    since = plan.selection.changed_since
    return Report(
        cases=tuple(results),
        findings=merge_differences(merge_findings(results, others)),
        skipped=tuple(SkippedCase(case.id, case.chart.label, case.reason) for case in plan.skipped),
        fail_on=session.options.fail_on,
        coverage=Coverage.merged(r.coverage for r in results if r.coverage) if session.covering else None,
        min_coverage=minimum,
        notes=()
        if plan.cases
        else (f"No case is affected since {since}." if since else "This shard has no case.",),
    )


def whole_charts(plan: Plan, results: Sequence[CaseResult]) -> set[str] | None:
    """The charts whose every declared case ran and rendered; None if that is all of them."""
    ran = {result.id for result in results if result.objects or not result.fails()}
    partial = {case.chart.label for case in plan.declared.values() if case.id not in ran}
    return (
        {case.chart.label for case in plan.declared.values()} - partial
        if partial or not plan.declared
        else None
    )


def check_cases(session: Session, progress: Progress) -> list[CaseResult]:
    """The results in the plan's order, from the cache where it has them."""
    cases = session.plan.cases
    if not cases:
        return []
    crd_index(session, lambda leads: index_crds(session, leads))
    cache = ResultCache(session)
    results = _look_up(session, cache)
    progress(len(results))
    if tasks := _tasks(session, [index for index in range(len(cases)) if index not in results]):
        session.start_servers(case.cluster.minor for case in cases)
        with Workers(session, session.options.jobs) as workers:
            for task, checked in workers.as_completed(_check_some, [(cache.shared, task) for task in tasks]):
                results.update(zip(tasks[task], checked, strict=True))
                progress(len(checked))
    return [results[index] for index in range(len(cases))]


def _look_up(session: Session, cache: ResultCache) -> dict[int, CaseResult]:
    """The results that the cache has. For the other cases, Helm is started and the rules are loaded."""
    cases = session.plan.cases
    found: dict[int, CaseResult | None] = {}

    def missing(indices: Iterable[int]) -> list[Case]:
        wanted = list(indices)
        found.update({index: cache.get(cases[index]) for index in wanted if index not in found})
        return [cases[index] for index in wanted if not found[index]]

    def prepare() -> None:
        missing(range(len(cases)))
        load_for_checking(session)

    # One case tells whether a chart changed, so Helm need not wait for the others to be looked up.
    one_of_each = {case.chart.path: index for index, case in enumerate(cases)}
    changed = {case.chart.path for case in missing(one_of_each.values())}
    if stale := missing(i for i, case in enumerate(cases) if not changed or case.chart.path in changed):
        render_ahead(session, stale, meanwhile=prepare)
    return {index: result for index, result in found.items() if result}


def _check_some(session: Session, task: tuple[str, list[int]]) -> list[CaseResult]:
    shared, indices = task
    cache = ResultCache(session, shared)
    return [cache.check(session.plan.cases[index]) for index in indices]


def _tasks(session: Session, indices: list[int]) -> list[list[int]]:
    """A chart's cases share most of their work, so they stay together as far as balance allows."""
    cases = session.plan.cases
    share = len(indices) / (session.options.jobs * _TASKS_A_JOB)
    by_chart: dict[str, list[list[int]]] = defaultdict(lambda: [[]])
    for (chart, _), versions in groupby(
        indices, lambda index: (cases[index].chart.label, cases[index].variant)
    ):
        if len(by_chart[chart][-1]) >= share:
            by_chart[chart].append([])
        by_chart[chart][-1] += versions
    heavy = {shipped.case_id for shipped in crd_index(session).values()}
    tasks = [task for tasks in by_chart.values() for task in tasks]
    return sorted(tasks, key=lambda task: (not any(cases[index].id in heavy for index in task), -len(task)))
