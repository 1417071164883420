"""Adds the verdict to each case whose chart changed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from harness.commands.diff.bumps.verdict import Bump, BumpVerdict, judge_bump
from harness.commands.diff.bumps.versioning import must_raise_version
from harness.commands.diff.comparison import DiffPlan
from harness.commands.diff.sides import CasePair, suppressions_of
from harness.engine.session import Session
from harness.engine.workers import Workers
from harness.model import Chart, HarnessError
from harness.model.results import CaseResult
from harness.rules.lint.run import UNMET_EXPECTATION


def with_verdicts(
    base: Session, head: Session, comparison: DiffPlan, pairs: Sequence[CasePair]
) -> list[CasePair]:
    notes: list[str] = []

    @cache
    def must_raise(chart: Chart) -> bool:
        try:
            return bool(comparison.top and not chart.origin and must_raise_version(chart, comparison.top))
        except HarnessError as error:
            notes.append(f"Whether versions must be raised is not known: {error}")
            return False

    bumps = {
        case.id: Bump(was, case, old.real, comparison.is_named, must_raise(case.chart))
        for case, new, was, old in pairs
        if was and old.real is not None and new.digest not in (None, old.digest)
    }
    with Workers((base, head), head.options.jobs) as workers:
        verdicts = dict(zip(bumps, workers.map(judge_bump, bumps.values()), strict=True))
    suppressions = suppressions_of(head)

    def with_verdict(pair: CasePair, verdict: BumpVerdict) -> CasePair:
        result = suppressions.apply(replace(CaseResult.of(pair.case), findings=verdict.findings), pair.case)
        side = pair.side._replace(
            findings=tuple(found for found in pair.side.findings if not verdict.repeats(found)),
            # The case's own findings decide whether its `expect` is met.
            verdict=tuple(found for found in result.findings if found.rule != UNMET_EXPECTATION.id),
            news=verdict.news,
            notes=(*pair.side.notes, *verdict.notes, *notes),
        )
        return pair._replace(side=side)

    return [with_verdict(pair, verdicts[pair.case.id]) if pair.case.id in bumps else pair for pair in pairs]
