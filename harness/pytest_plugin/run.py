"""The pipeline for a front end that runs the cases itself, one at a time and in any process."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from harness.commands.check import conclude
from harness.commands.update import Recorded, Written, record_case, require_snapshots, write_snapshots
from harness.engine.cache import ResultCache
from harness.engine.case import examine
from harness.engine.locating import located
from harness.engine.rules import published
from harness.engine.session import Session
from harness.engine.suppressions import Verdicts
from harness.model import Case, Finding
from harness.model.paths import dig_list
from harness.model.results import CaseResult, Report
from harness.plan.repository import names_chart


class Outcome(NamedTuple):
    result: CaseResult
    recorded: Recorded | None


class Piecemeal:
    def __init__(self, session: Session, *, updating: bool) -> None:
        self.session = session
        self._updating = updating and session.config.snapshots is not None
        # While snapshots are being replaced, the old ones have no say.
        unsnapped = replace(session.plan, config=replace(session.config, snapshots=None))
        self._checking = session.with_plan(unsnapped) if self._updating else session
        self._verdicts = Verdicts(self._checking)

    def prepare(self) -> None:
        """Reports bad input once, before any case."""
        self._checking.prepare()
        if self._updating:
            require_snapshots(self.session)

    @cached_property
    def _cache(self) -> ResultCache:
        return ResultCache(self._checking)

    def run(self, case: Case) -> Outcome:
        self._checking.start_servers([case.cluster.minor])
        result = self._verdicts.settle(self._cache.get(case) or self._cache.check(case), case)
        return Outcome(result, record_case(self.session, case) if self._updating else None)

    def findings(self, case: Case) -> Sequence[Finding]:
        """For a hand-written test: no snapshot and no `helm lint`."""
        session = self._checking
        session.start_servers([case.cluster.minor])
        rendered = session.renderer.render(case)
        result, release = examine(session, case, rendered)
        release = release or session.release(case, rendered)
        result = replace(result, findings=tuple(located(session, case, result.findings, release)))
        return self._verdicts.settle(published(result, release), case).findings

    @property
    def charts_left_out(self) -> list[str]:
        plan = self.session.plan
        skips = dig_list(plan.config.document.data, "skip")
        untested = (chart for chart in plan.charts if chart.path not in plan.leads)
        return [
            chart.label for chart in untested if any(names_chart(skip, chart, plan.config) for skip in skips)
        ]

    def finish(self, outcomes: Sequence[Outcome]) -> tuple[Report, Written | None]:
        """Once, in the process that has heard from all others."""
        plan = self.session.plan
        by_id = {outcome.result.id: outcome.result for outcome in outcomes}
        ran = [case for case in plan.cases if case.id in by_id]
        if len(ran) < len(plan.cases):
            plan = replace(
                plan, cases=tuple(ran), selection=replace(plan.selection, case_patterns=tuple(by_id))
            )
        session = self.session.with_plan(plan)
        recorded = [outcome.recorded for outcome in outcomes if outcome.recorded]
        written = write_snapshots(session, recorded) if self._updating else None
        return conclude(session, self._verdicts, [by_id[case.id] for case in ran]), written
