"""Workers behave alike whether they are forked, as on Linux, or spawned, as on macOS and Windows."""

import json
import os
import sys

import pytest

from harness.cli.main import main
from harness.engine import workers
from harness.engine.workers import Workers
from harness.model import HarnessError


@pytest.fixture(params=["fork", "spawn"])
def start_method(request, monkeypatch):
    if request.param == "fork" and sys.platform != "linux":
        pytest.skip("workers are forked on Linux only")
    monkeypatch.setattr(workers, "FORKING", request.param == "fork")


def add(context, item):
    if item == "refuse":
        raise HarnessError("refused", "a.yaml", 3)
    if item == "die":
        os._exit(1)
    return context + item, os.getpid()


def test_results_come_in_order_from_other_processes(start_method):
    with Workers(10, 2) as pool:
        sums, pids = zip(*pool.map(add, range(6)), strict=True)
        assert {pid for _, pid in pool.map(add, range(2))} == set(pids)
    assert sums == (10, 11, 12, 13, 14, 15)
    assert len(set(pids) - {os.getpid()}) == 2


@pytest.mark.parametrize(("jobs", "items"), [(1, [1, 2]), (2, [1])])
def test_work_for_one_process_stays_in_this_one(jobs, items):
    with Workers(0, jobs) as pool:
        assert list(pool.map(add, items)) == [(item, os.getpid()) for item in items]


def test_an_error_comes_back_whole(start_method):
    with Workers(0, 2) as pool, pytest.raises(HarnessError, match=r"a\.yaml:3: refused"):
        list(pool.map(add, [1, "refuse"]))


def test_a_worker_that_dies_is_an_error(start_method):
    with Workers(0, 2) as pool, pytest.raises(HarnessError, match="a worker process was killed"):
        list(pool.map(add, [1, "die"]))


@pytest.mark.parametrize(
    "command",
    [["check", "--coverage"], ["check", "--rehearse", "--kube-version=1.34"], ["diff", "--base=HEAD"]],
    ids=" ".join,
)
def test_commands_work_with_spawned_workers(workspace, monkeypatch, capsys, command):
    for name in "one", "two":
        workspace.chart(name)
    workspace.commit()
    for name in "one", "two":
        workspace.edit(f"{name}/values.yaml", "replicas: 1", "replicas: many")
    monkeypatch.setattr(workers, "FORKING", False)
    assert main([*command, "--no-cache", "--jobs=2", "--format=json"]) == 1
    findings = json.loads(capsys.readouterr().out)["findings"]
    assert [
        (each["chart"], each["rule"], each["line"]) for each in findings if each["severity"] == "error"
    ] == [(name, "schema/type", 7) for name in ("one", "two")]
