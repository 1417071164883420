"""Carries what each test found to the controlling process, on its report. Workers share no folder."""

from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

OUTCOME = pytest.StashKey[Any]()
SNAPSHOTS = pytest.StashKey[dict[Path, str | None]]()
_FIELD = "helm_harness_parcel"


class Relay:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._parcels: list[tuple[str, str]] = []
        self._unfinished_files: set[str] = set()
        self._lines: list[str] = []

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, Any]:
        report = yield
        if call.when == "call" and (OUTCOME in item.stash or SNAPSHOTS in item.stash):
            from harness.pytest_plugin.closing import pack

            setattr(
                report, _FIELD, pack(item.stash.get(OUTCOME, None), item.stash.get(SNAPSHOTS, {}), item.path)
            )
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        file = report.nodeid.partition("::")[0]
        if not report.passed:
            self._unfinished_files.add(file)
        if parcel := getattr(report, _FIELD, None):
            self._parcels.append((file, parcel))

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        given = self._config.option
        if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and (
            given.harness_changed_since or given.harness_shard
        ):
            session.exitstatus = pytest.ExitCode.OK
        finished = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
        if finished and self._parcels and not hasattr(self._config, "workerinput"):
            from harness.pytest_plugin.closing import close

            self._lines, failed = close(session, self._parcels, self._unfinished_files)
            if failed:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._lines:
            terminalreporter.section("helm-harness")
            terminalreporter.write_line("\n".join(self._lines))
