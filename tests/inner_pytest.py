"""Runs pytest in this process, in the `workspace`, as a user's repository would."""

import sys
from typing import NamedTuple

import pytest


class Run(NamedTuple):
    status: int
    text: str
    verdicts: dict
    """`passed`, `failed` or `skipped`, by test name."""


class _Recorder:
    def __init__(self):
        self.verdicts = {}

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            self.verdicts[report.nodeid.partition("::")[2]] = report.outcome


@pytest.fixture
def run_pytest(workspace, capsys, monkeypatch):
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(sys, "path", [*sys.path])

    def run(*arguments):
        recorder = _Recorder()
        status = pytest.main(["-p", "no:hypothesispytest", *arguments], plugins=[recorder])
        # pytester would forget every new module, and some of ours can't be loaded twice.
        for name, module in list(sys.modules.items()):
            if (getattr(module, "__dict__", {}).get("__file__") or "").startswith(
                str(workspace.folder.parent)
            ):
                del sys.modules[name]
        return Run(status, "".join(capsys.readouterr()), recorder.verdicts)

    return run
