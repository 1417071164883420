"""Sends each test's result to pytest's main process on its report, since xdist workers share no folder."""

from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

import pytest

OUTCOME = pytest.StashKey[Any]()
SNAPSHOTS = pytest.StashKey[dict[Path, str | None]]()
_FIELD = "helm_harness_result"


class Relay:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._results: list[tuple[str, str]] = []
        self._partly_deselected_files: set[Path] = set()
        self._unfinished_files: set[str] = set()
        self._announced: dict[str, None] = {}
        self._lines: list[str] = []

    def pytest_deselected(self, items: Sequence[pytest.Item]) -> None:
        self._partly_deselected_files.update(item.path for item in items if isinstance(item, pytest.Item))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._note_announcements(report)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, Any]:
        report = yield
        if call.when == "call" and (OUTCOME in item.stash or SNAPSHOTS in item.stash):
            from harness.pytest_plugin.run import pack

            found = item.stash.get(OUTCOME, None), item.stash.get(SNAPSHOTS, {})
            setattr(
                report,
                _FIELD,
                pack(item, *found, partly_deselected=item.path in self._partly_deselected_files),
            )
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        file = report.nodeid.partition("::")[0]
        if not report.passed:
            self._unfinished_files.add(file)
        if received := getattr(report, _FIELD, None):
            self._results.append((file, received))
            self._note_announcements(report)

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        given = self._config.option
        if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and (
            given.harness_changed_since or given.harness_shard
        ):
            exitstatus = session.exitstatus = pytest.ExitCode.OK
        finished = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED) and not given.collectonly
        if finished and (self._results or given.harness_report) and not hasattr(self._config, "workerinput"):
            from harness.pytest_plugin.summary import summarise

            self._lines, failed = summarise(session, self._results, self._unfinished_files)
            if failed:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._lines:
            terminalreporter.section("helm-harness")
            terminalreporter.write_line("\n".join([*self._announced, *self._lines]))

    def _note_announcements(self, report: pytest.CollectReport | pytest.TestReport) -> None:
        """Keep the download announcements of passing tests, whose output pytest would hide."""
        said = report.capstderr.splitlines()
        self._announced.update((line, None) for line in said if line.startswith("helm-harness: "))
