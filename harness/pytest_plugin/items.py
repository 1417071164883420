"""Collects one pytest item for each case of a harness.yaml, and for each test of its suites."""

import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from harness.model import Case
from harness.plan.cases import Skipped
from harness.pytest_plugin.relay import OUTCOME
from harness.pytest_plugin.sessions import run_for, without_traceback
from harness.report.findings import plain_findings
from harness.report.terminal import printable

_KEYWORD = re.compile(r"[\w.:+/\[\]-]+")


class ConfigFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        with without_traceback():
            run = run_for(self.config, self.path)
            run.prepare()
            suites = run.suite_runner.suites if run.suite_runner else ()
        plan = run.session.plan
        planned: list[Case | Skipped] = [*plan.cases, *plan.skipped]
        for case in planned:
            yield CaseItem.from_parent(self, case=case, **self._naming(case.id))
        for number, suite in enumerate(suites):
            # Unlike the test's id, its name is the same from every working folder.
            file = Path(os.path.relpath(suite.file, self.path.parent)).as_posix()
            for test in suite.tests:
                naming = self._naming(file + test.id.removeprefix(suite.file))
                yield SuiteItem.from_parent(self, suite_number=number, test_id=test.id, **naming)

    def _naming(self, text: str) -> dict[str, Any]:
        name = printable(text).replace("::", ":")
        # Left to itself, pytest 9.2 takes `[...]` for part of the name, and --lf then finds no match.
        return {"name": name, "nodeid": f"{self.nodeid}::{name}"}


class _Item(pytest.Item):
    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, pytest.fail.Exception):
            return super().repr_failure(excinfo, "value")
        return super().repr_failure(excinfo, style)


class SuiteItem(_Item):
    def __init__(self, *, suite_number: int, test_id: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._test = suite_number, test_id
        self.add_marker("helm_harness")

    def runtest(self) -> None:
        with without_traceback():
            run = run_for(self.config, self.path)
            outcome = self.stash[OUTCOME] = run.run_test(*self._test)
        if outcome.result.fails(run.session.options.fail_on):
            pytest.fail(plain_findings(outcome.result.findings), pytrace=False)
        if outcome.result.skipped:
            pytest.skip(printable(outcome.result.skipped))

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class CaseItem(_Item):
    def __init__(self, *, case: Case | Skipped, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.case = case
        self.add_marker("helm_harness")
        if isinstance(case, Skipped):
            self.add_marker(pytest.mark.skip(reason=printable(case.reason)))
        else:
            # -k can't spell `orm=on`.
            self.extra_keyword_matches.update(f"{axis}:{choice}" for axis, choice in case.axes)

    def runtest(self) -> None:
        assert isinstance(self.case, Case)
        with without_traceback():
            run = run_for(self.config, self.path)
            outcome = run.run(self.case)
        self.stash[OUTCOME] = outcome
        if outcome.result.fails(run.session.options.fail_on):
            # The command line doesn't load a conftest.py, so only pytest can show its findings again.
            own = {rule.id for check in run.session.options.python_checks for rule in check.rules}
            again = shlex.join(["pytest", "-k", " and ".join(_KEYWORD.findall(self.name))])
            findings = [
                replace(found, reproduce=again) if found.rule in own else found
                for found in outcome.result.findings
            ]
            pytest.fail(plain_findings(findings), pytrace=False)
        if outcome.result.skipped:
            pytest.skip(printable(outcome.result.skipped))

    def reportinfo(self) -> tuple[Path, int, str]:
        place = self.case.declared_at if isinstance(self.case, Case) else None
        return self.path, place[1] - 1 if place else 0, self.name
