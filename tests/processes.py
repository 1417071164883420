"""Watches processes from outside."""

import subprocess
import time


def wait_for(condition):
    deadline = time.monotonic() + 200
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


def running():
    """The parent and the command of each process, by id."""
    lines = subprocess.check_output(["ps", "-ww", "-eo", "pid=,ppid=,stat=,args="], text=True).splitlines()
    rows = (line.split(None, 3) for line in lines)
    return {int(pid): (int(parent), command) for pid, parent, state, command in rows if state[0] != "Z"}
