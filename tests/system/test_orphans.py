"""No child outlives the process that started it, however that one ends."""

import os
import signal
import subprocess
import sys

import pytest

from tests.processes import running, wait_for

SCRIPT = """
import sys
from harness.engine import workers
from harness.system.processes import run

def hang(file, _):
    # A child is watched from just after its start, so it waits a moment before it lets the test go on.
    run(["sh", "-c", 'sleep 0.5; sleep 500 & echo $! $$ $PPID >> "$0"; wait', file])

if __name__ == "__main__":
    workers.FORKING &= sys.argv[3] == "fork"
    run(["true"])  # Forked workers must not take over what this sets up.
    with workers.Workers(sys.argv[1], int(sys.argv[2])) as pool:
        list(pool.map(hang, range(2)))
"""


def start(tmp_path, jobs, method="fork", **options):
    """Returns the run, and the ids of each child's child, the child, and the Python process above it."""
    (tmp_path / "script.py").write_text(SCRIPT)
    (file := tmp_path / "pids").touch()
    command = [sys.executable, tmp_path / "script.py", file, str(jobs), method]
    run = subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL, **options)
    wait_for(lambda: len(file.read_text().split()) == 3 * jobs)
    return run, [int(pid) for pid in file.read_text().split()]


def ignore_signals():
    for number in signal.SIGINT, signal.SIGHUP, signal.SIGTERM:
        signal.signal(number, signal.SIG_IGN)


@pytest.mark.parametrize(("jobs", "method"), [(1, "fork"), (2, "fork"), (2, "spawn")])
@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_workers_and_their_children_end_with_a_killed_run(tmp_path, jobs, method, kill):
    run, pids = start(tmp_path, jobs, method, preexec_fn=ignore_signals)
    kill(run.pid, signal.SIGKILL)
    run.wait()
    assert wait_for(lambda: running().keys().isdisjoint(pids))


def test_the_children_of_a_killed_worker_end(tmp_path):
    run, pids = start(tmp_path, 2)
    os.kill(pids[2], signal.SIGKILL)
    assert run.wait() == 1
    assert wait_for(lambda: running().keys().isdisjoint(pids))
