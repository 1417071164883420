"""Runs the cases and suites of one harness.yaml for pytest: one at a time, and in any process."""

import base64
import os
import pickle
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pytest

from harness.commands.check import check_steps, make_report
from harness.commands.unittest import configured_runner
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
from harness.plan.planner import Plan
from harness.unittest.execution import UnitTestResult
from harness.unittest.options import runs_suites
from harness.unittest.runner import SuiteRunner


class ItemResult(NamedTuple):
    result: CaseResult
    recorded: RecordedCase | None
    snapshots: dict[int, str] | None = None
    """A helm-unittest test took these snapshots."""


class PytestRun:
    def __init__(self, session: Session, *, updating: bool) -> None:
        self.session = session
        self.suppressions = Suppressions(session.plan, session.rules)
        self._updating = updating and session.plan.config.snapshots is not None
        self._updating_suites = updating
        self._suite_results: dict[str, UnitTestResult] = {}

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

    @cached_property
    def suite_runner(self) -> SuiteRunner | None:
        """The runner of the helm-unittest suites, if harness.yaml turns them on."""
        if not runs_suites(self.session.plan):
            return None
        coverage = Step.COVERAGE in check_steps(self.session.plan, self.session.options)
        return configured_runner(self.session, coverage=coverage, updating=self._updating_suites)

    def run_test(self, suite_number: int, test_id: str) -> ItemResult:
        """Return the result of a suite's test. The first to be asked for runs its whole suite at once."""
        assert self.suite_runner
        if test_id not in self._suite_results:
            self._suite_results |= {each.result.id: each for each in self.suite_runner.run(suite_number)}
        found = self._suite_results[test_id]
        return ItemResult(self.suppressions.apply(found.result), None, found.snapshots)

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
        if not self.suite_runner:
            return make_report(plan, self.session.options, self.suppressions, results), summary
        return self._finish_suites(self.suite_runner, plan, results, items), summary

    def _finish_suites(
        self, runner: SuiteRunner, plan: Plan, cases: Sequence[CaseResult], items: Sequence[ItemResult]
    ) -> Report:
        done = {item.result.id: UnitTestResult(item.result, item.snapshots) for item in items}
        ids = [test.id for suite in runner.suites for test in suite.tests]
        tests = tuple(done[test_id].result for test_id in ids if test_id in done)
        report = make_report(plan, self.session.options, self.suppressions, cases, tests)
        if len(tests) < len(ids):
            # The config's threshold is for a run of everything.
            report = replace(report, min_coverage=self.session.options.min_coverage)
        return replace(report, notes=(*report.notes, *runner.save_snapshots(done)))


class WorkerResult(NamedTuple):
    file: str
    """This is the test's file. Paths are relative to pytest's root, since workers' checkouts may differ."""
    outcome: ItemResult | None
    """This is the result of a case, or None for a hand-written test."""
    snapshots: dict[str, str | None]
    partly_deselected: bool
    """This is true if other tests of its file were deselected."""


def pack(
    item: pytest.Item, outcome: ItemResult | None, used: dict[Path, str | None], *, partly_deselected: bool
) -> str:
    root = item.config.rootpath
    snapshots = {os.path.relpath(path, root): text for path, text in used.items()}
    received = WorkerResult(os.path.relpath(item.path, root), outcome, snapshots, partly_deselected)
    return base64.b64encode(pickle.dumps(received)).decode()


def unpack(text: str) -> WorkerResult:
    received: WorkerResult = pickle.loads(base64.b64decode(text))
    return received
