"""Runs many suites: from the cache where it has them, and otherwise in worker processes."""

import glob
import logging
import os
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from harness.engine.fingerprints import product_digest
from harness.engine.session import Session
from harness.engine.workers import Workers
from harness.helm.staging import content_digest
from harness.helm.values_schema import without_downloads
from harness.model import Chart, ChartSource, HarnessError
from harness.model.results import CaseResult
from harness.report.wording import count
from harness.rules.unittest import IGNORED_KEY, INVALID_SUITE
from harness.system.files import label
from harness.system.memoize import memoize
from harness.system.store import digest
from harness.unittest.chart_copy import mentions_files, renderable, without_unread_files
from harness.unittest.discovery import chart_source
from harness.unittest.driver import without_schemas
from harness.unittest.execution import SuiteExecution, UnitTestResult, result_of
from harness.unittest.options import SnapshotMode, SuiteOptions
from harness.unittest.snapshots import Snapshots, read_snapshots, write_snapshots
from harness.unittest.suite import Suite

_log = logging.getLogger(__name__)


class _Prepared(NamedTuple):
    source: ChartSource
    notes: tuple[str, ...]


class _Inputs(NamedTuple):
    chart: _Prepared
    snapshots: Snapshots
    key: str


class SuiteRunner:
    def __init__(
        self, session: Session, options: SuiteOptions, suites: Sequence[Suite], *, coverage: bool = False
    ) -> None:
        self.suites = suites
        self._session, self._options, self._coverage = session, options, coverage
        self._prepared = memoize(4)(self._prepare)

    def __reduce__(self) -> tuple[object, ...]:
        """Leave out the memo, which holds a lock, where a worker is spawned."""
        return partial(SuiteRunner, coverage=self._coverage), (self._session, self._options, self.suites)

    def run_all(self, progress: Callable[[int], None] = lambda _: None) -> list[UnitTestResult]:
        """Return the results in the order of the tests. With `fail_fast`, they end at the first failure."""
        done = {number: found for number in range(len(self.suites)) if (found := self._cached(number))}
        progress(sum(map(len, done.values())))
        missing = [number for number in range(len(self.suites)) if number not in done]
        if missing and self._options.validate:
            _ = self._session.repository_crds
        results: list[UnitTestResult] = []
        with Workers(self, self._session.options.jobs) as workers:
            fresh = workers.map(SuiteRunner._compute, missing)
            for number in range(len(self.suites)):
                for each in done.get(number) or next(fresh):
                    results.append(each)
                    if self._options.fail_fast and each.result.fails():
                        return results
                progress(0 if number in done else len(self.suites[number].tests))
        return results

    def run(self, number: int) -> list[UnitTestResult]:
        """Return the results of one of the suites."""
        return self._cached(number) or self._compute(number)

    def save_snapshots(self, results: Mapping[str, UnitTestResult]) -> list[str]:
        """Write the snapshots that the tests took, as the options allow, and return a note if any changed."""
        taken: dict[Path, Snapshots] = defaultdict(dict)
        kept: dict[Path, set[str]] = defaultdict(set)
        for suite in self.suites if self._options.snapshots is not SnapshotMode.COMPARE else ():
            if suite.snapshot_file is None:
                continue
            for test in suite.tests:
                snapshots = results[test.id].snapshots if test.id in results else None
                if snapshots is None:
                    kept[suite.snapshot_file].add(test.name)
                else:
                    taken[suite.snapshot_file].setdefault(test.name, {}).update(snapshots)
        updating = self._options.snapshots is SnapshotMode.UPDATE
        changed = sum(
            write_snapshots(path, snapshots, replace_all_but=kept[path] if updating else None)
            for path, snapshots in taken.items()
        )
        return [f"Updated {count(changed, 'snapshot')} in __snapshot__."] if changed else []

    def _cached(self, number: int) -> list[UnitTestResult] | None:
        suite = self.suites[number]
        if not suite.snapshot_file:
            return [UnitTestResult(result_of(suite, test)) for test in suite.tests]
        try:
            key = self._inputs(suite).key
        except HarnessError as error:
            finding = INVALID_SUITE.finding(None, None, error.cause, file=error.file, line=error.line)
            return [UnitTestResult(result_of(suite, test, finding)) for test in suite.tests]
        found: list[UnitTestResult] | None = self._session.store.get(key)
        if found:
            _log.info(
                "%s: cached, since it, its chart, its values and its snapshots are unchanged", suite.file
            )
        return found

    def _compute(self, number: int) -> list[UnitTestResult]:
        suite = self.suites[number]
        chart, stored, key = self._inputs(suite)
        results = SuiteExecution(self._session, self._options, suite, chart.source, stored).run()
        covered = {}
        if self._coverage:
            from harness.unittest.coverage import measure

            covered = dict(measure(self._session, suite, chart.source))
        again = None if suite.is_templated else self._command_for(suite)

        def completed(result: CaseResult) -> CaseResult:
            findings = (
                each if each.rule == IGNORED_KEY.id else replace(each, reproduce=again)
                for each in result.findings
            )
            notes = (*chart.notes, *result.notes)
            return replace(result, findings=tuple(findings), coverage=covered.get(result.id), notes=notes)

        results = [each._replace(result=completed(each.result)) for each in results]
        has_effects = self._options.debug_folder or any(test.post_renderer for test in suite.tests)
        if not has_effects and not any(each.is_transient for each in results):
            self._session.store.put(key, results)
        return results

    def _command_for(self, suite: Suite) -> str:
        """Return the command line that runs this suite again."""
        options, given = self._options, self._session.options
        # A subchart's suite is found by its path in the subchart.
        file = re.sub(
            r"^(charts/[^/]+/)+", "", Path(os.path.relpath(suite.file, suite.chart.path)).as_posix()
        )
        words = ["helm-harness", "unittest", suite.chart.label, "--file", glob.escape(file)]
        words += (f"--values={label(path)}" for path in options.values_files)
        words += ["--validate"] * options.validate + [
            "--skip-schema-validation"
        ] * options.skip_schema_validation
        words += [f"--helm-version={given.helm_version}"] * bool(given.helm_version)
        return shlex.join(words + ["--allow-post-renderer"] * given.allow_post_renderer)

    def _inputs(self, suite: Suite) -> _Inputs:
        """Return what a suite runs on. Raises HarnessError if its chart or its snapshots can't be read."""
        assert suite.snapshot_file
        written, session = repr(suite), self._session
        chart = self._prepared(suite.chart, suite.include_crds or mentions_files(written.encode()))
        stored = read_snapshots(suite.snapshot_file)
        crds = self._options.validate and session.repository_crds.digest
        settings = self._options, self._coverage, crds, session.helm.version, self._command_for(suite)
        return _Inputs(
            chart,
            stored,
            digest(product_digest(), settings, chart.source.digest, chart.notes, written, stored),
        )

    def _prepare(self, chart: Chart, needs_all_files: bool) -> _Prepared:
        original, notes = chart_source(self._session, chart)
        source = renderable(original if needs_all_files else without_unread_files(original))
        if self._options.skip_schema_validation:
            source = without_schemas(source)
        elif self._session.helm.offline:
            source, skipped = without_downloads(source)
            notes += [
                f"{file} refers to {url}, which --offline forbids to fetch: that part went unchecked"
                for file, url in skipped
            ]
        content = digest(chart.label, content_digest(source), [each.values for each in source.family()])
        return _Prepared(replace(source, digest=content), tuple(notes))
