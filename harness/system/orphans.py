"""Kills this process's children when it ends, even by SIGKILL, which no handler of ours would see.

A shell, started with the first child, reads the list of living children from a pipe. The system closes
the pipe when this process ends, and the shell then kills those on the last list. That costs a child two
short writes; `prctl(PR_SET_PDEATHSIG)` would need a full fork for each, and only Linux has it.
"""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_SCRIPT = 'while read -r line; do living=$line; done; [ -z "$living" ] || kill -s KILL -- $living'

_lock = threading.Lock()
_living: set[int] = set()
_pipe: int | None = None


@contextmanager
def killed_with_us(pid: int) -> Iterator[None]:
    """Kill the process if this one ends inside the block. A negative id names a process group."""
    _living.add(pid)
    _report()
    try:
        yield
    finally:
        _living.discard(pid)
        _report()


def _report() -> None:
    global _pipe
    if sys.platform == "win32":
        return
    with _lock, suppress(OSError):
        _pipe = _pipe or _start_shell()
        os.write(_pipe, " ".join(map(str, _living.copy())).encode() + b"\n")


def _start_shell() -> int:
    reader, writer = os.pipe()
    # It has a group of its own, to outlive a signal to our group, and holds none of our streams open.
    silenced = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    streams = [(os.POSIX_SPAWN_DUP2, reader, 0), *silenced]
    try:
        os.posix_spawn("/bin/sh", ["sh", "-c", _SCRIPT], {}, file_actions=streams, setpgroup=0)
    except OSError:
        os.close(writer)
        raise
    finally:
        os.close(reader)
    return writer


def _forget_the_parents() -> None:
    global _lock, _pipe
    if _pipe:
        os.close(_pipe)
    _lock, _pipe = threading.Lock(), None
    _living.clear()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_the_parents)
