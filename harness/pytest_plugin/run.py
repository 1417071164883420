"""Runs the cases of one harness.yaml for pytest: one at a time, and in any process."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from harness.commands.check import check_steps, make_report
from harness.commands.update import (
    RecordedCase,
    UpdateSummary,
    record_case,
    require_snapshots,
    write_snapshots,
)
from harness.engine.batch import Batch
from harness.engine.session import Session
from harness.engine.steps import Step
from harness.engine.suppressions import Suppressions
from harness.model import Case
from harness.model.results import CaseResult, Report


class ItemResult(NamedTuple):
    result: CaseResult
    recorded: RecordedCase | None


class PytestRun:
    def __init__(self, session: Session, *, updating: bool) -> None:
        self.session = session
        self.suppressions = Suppressions(session.plan, session.rules)
        self._updating = updating and session.plan.config.snapshots is not None

    def prepare(self) -> None:
        """Report bad input once, before any case runs."""
        _ = self.session.runner, self.session.rules.checks
        if self._updating:
            require_snapshots(self.session.plan)

    @cached_property
    def _batch(self) -> Batch:
        steps = check_steps(self.session.plan, self.session.options)
        return Batch(self.session, steps & ~Step.SNAPSHOT if self._updating else steps)

    def run(self, case: Case) -> ItemResult:
        [result] = self._batch.run([case])
        recorded = record_case(self.session.runner, case) if self._updating else None
        return ItemResult(self.suppressions.apply(result, case), recorded)

    def finish(self, items: Sequence[ItemResult]) -> tuple[Report, UpdateSummary | None]:
        """Write the snapshots and make the report, in the process that has every worker's results."""
        plan = self.session.plan
        by_id = {item.result.id: item.result for item in items}
        ran = tuple(case for case in plan.cases if case.id in by_id)
        if len(ran) < len(plan.cases):
            plan = replace(plan, cases=ran, selection=replace(plan.selection, case_patterns=tuple(by_id)))
        recorded = [item.recorded for item in items if item.recorded]
        summary = write_snapshots(plan, recorded) if self._updating else None
        results = [by_id[case.id] for case in ran]
        return make_report(plan, self.session.options, self.suppressions, results), summary
