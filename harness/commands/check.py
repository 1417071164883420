"""Implements `check`, which runs every case of a plan and makes the report."""

from collections.abc import Sequence

from harness.engine.batch import Batch, Progress
from harness.engine.options import Options
from harness.engine.session import Session
from harness.engine.snapshots.stored import unused_snapshots
from harness.engine.steps import Step
from harness.engine.suppressions import Suppressions
from harness.model.coverage import Coverage
from harness.model.results import CaseResult, Report, SkippedCase
from harness.plan.planner import Plan
from harness.report.grouping import merge_differences, merge_findings
from harness.unittest.options import runs_suites


def check(session: Session, progress: Progress = lambda _: None) -> Report:
    plan = session.plan
    suppressions = Suppressions(plan, session.rules)
    steps = check_steps(plan, session.options)
    results = [*map(suppressions.apply, Batch(session, steps).run(plan.cases, progress), plan.cases)]
    tests = None
    if runs_suites(plan):
        from harness.commands.unittest import configured_runner

        runner = configured_runner(session, coverage=Step.COVERAGE in steps)
        tests = tuple(suppressions.apply(each.result) for each in runner.run_all())
    return make_report(plan, session.options, suppressions, results, tests)


def check_steps(plan: Plan, options: Options) -> Step:
    """Return the steps of `check`. The config's coverage threshold applies only to a run of all cases."""
    steps = Step.RULES | Step.UPGRADE | Step.EFFECTS | Step.LINT | Step.SNAPSHOT | Step.LOCATE
    steps |= Step.REHEARSE if options.rehearse else Step.NONE
    has_threshold = plan.config.min_coverage is not None and plan.declared.keys() <= {
        c.id for c in plan.cases
    }
    return steps | Step.COVERAGE if options.coverage or has_threshold else steps


def make_report(
    plan: Plan,
    options: Options,
    suppressions: Suppressions,
    results: Sequence[CaseResult],
    tests: tuple[CaseResult, ...] | None = None,
) -> Report:
    """Merge the results of the cases and the suites, and add what only the whole run can show."""
    everything = (*results, *(tests or ()))
    others = suppressions.run_findings(everything, unused_snapshots(plan), complete_charts(plan, results))
    covering = Step.COVERAGE in check_steps(plan, options)
    skipped = [SkippedCase(case.id, case.chart.label, case.reason) for case in plan.skipped]
    skipped += [SkippedCase(r.id, r.chart, r.skipped) for r in results if r.skipped and not r.findings]
    notes = [*plan.notes, *(note for result in everything for note in result.notes)]
    return Report(
        cases=tuple(result for result in results if result.findings or not result.skipped),
        findings=merge_differences(merge_findings(everything, others)),
        skipped=tuple(skipped),
        fail_on=options.fail_on,
        coverage=Coverage.merged(r.coverage for r in everything if r.coverage) if covering else None,
        min_coverage=plan.config.min_coverage
        if options.min_coverage is None and covering
        else options.min_coverage,
        notes=tuple(dict.fromkeys(notes)),
        tests=tests,
    )


def complete_charts(plan: Plan, results: Sequence[CaseResult]) -> set[str] | None:
    """Return the charts whose every declared case ran and rendered, or None if that is all of them."""
    ran = {result.id for result in results if result.objects or not result.fails()}
    partial = {case.chart.label for case in plan.declared.values() if case.id not in ran}
    if plan.declared and not partial:
        return None
    return {case.chart.label for case in plan.declared.values()} - partial
