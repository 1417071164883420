"""Runs many cases: from the cache where it has them, and otherwise in worker processes."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby

from harness.engine.cache import ResultCache
from harness.engine.session import Session
from harness.engine.steps import Step
from harness.engine.workers import Workers
from harness.model import Case
from harness.model.results import CaseResult
from harness.system.log import timed

Progress = Callable[[int], None]

_TASKS_A_JOB = 8


class Batch:
    """Runs cases of a session's plan, all with the same steps."""

    def __init__(self, session: Session, steps: Step) -> None:
        self._session, self._steps = session, steps
        self._cases = {case.id: case for case in session.plan.cases}
        self._cache = None
        # What a Python rule or a real server will say can't be read off any file.
        if (
            self._cases
            and session.options.cache
            and not session.options.server
            and not session.rules.python_checks
        ):
            salt = steps, session.helm.version, session.repository_crds.digest
            self._cache = ResultCache(session.store, session.plan, session.options, session.snapshots, salt)

    def run(self, cases: Sequence[Case], progress: Progress = lambda _: None) -> list[CaseResult]:
        """Return the results in the order of the cases."""
        session, cache = self._session, self._cache
        with timed("looking in the cache"):
            found = (
                (cache.get(case, session.fingerprints.digest(case.chart)) for case in cases) if cache else ()
            )
            results = {result.id: result for result in found if result}
        progress(len(results))
        if missing := [case for case in cases if case.id not in results]:
            session.prepare(case.cluster.minor for case in missing)
            with timed("running the cases"), Workers(self, session.options.jobs) as workers:
                for _, some in workers.as_completed(Batch._run_task, self._tasks(missing)):
                    results |= {result.id: result for result in some}
                    progress(len(some))
        return [results[case.id] for case in cases]

    def _run_task(self, ids: list[str]) -> list[CaseResult]:
        return [self._run_case(self._cases[case_id]) for case_id in ids]

    def _run_case(self, case: Case) -> CaseResult:
        def run() -> tuple[CaseResult, str | None]:
            rendered, _, result, _ = self._session.runner.run_case(case, self._steps)
            return result, rendered.source.digest if rendered.source else None

        return self._cache.compute(case, run) if self._cache else run()[0]

    def _tasks(self, cases: list[Case]) -> list[list[str]]:
        """Split the cases into tasks, largest first. A chart's cases share work, so keep them together."""
        share = len(cases) / (self._session.options.jobs * _TASKS_A_JOB)
        by_chart: dict[str, list[list[str]]] = defaultdict(lambda: [[]])
        for (chart, _), versions in groupby(cases, lambda case: (case.chart.label, case.variant)):
            if len(by_chart[chart][-1]) >= share:
                by_chart[chart].append([])
            by_chart[chart][-1] += [case.id for case in versions]
        ships_crds = self._session.fingerprints.ships_crds
        tasks = [task for tasks in by_chart.values() for task in tasks]
        return sorted(tasks, key=lambda task: (not ships_crds(self._cases[task[0]].chart), -len(task)))
