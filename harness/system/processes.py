"""Runs a child process within limits, and never leaves it behind."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from harness.model import HarnessError
from harness.system.orphans import killed_with_us

_WATCH_SECONDS = 0.2
_MAX_STDERR_BYTES = 2**20
_ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Limits(NamedTuple):
    seconds: float = 120
    output_bytes: int = 256 * 2**20
    memory_bytes: int = 4 * 2**30


class Finished(NamedTuple):
    status: int
    stdout: str
    stderr: str


class ProcessStopped(Exception):
    """The process passed a limit, or something else killed it. The text completes "Helm ..."."""


def run(
    command: Sequence[str | Path],
    *,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    limits: Limits = Limits(),  # noqa: B008 - immutable
) -> Finished:
    """Run to the end, with no shell and no standard input."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err, ExitStack() as cleanup:
        try:
            with signals_deferred():
                # In a session of its own, Ctrl-C reaches only us, and we can end its children with it.
                process = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=out,
                    stderr=err,
                    env=env,
                    cwd=cwd,
                    start_new_session=True,
                )
                cleanup.enter_context(killed_with_us(-process.pid))
                cleanup.callback(_end, process)
        except OSError as error:
            raise HarnessError(f"cannot run {command[0]}: {error.strerror}") from None
        except ValueError as error:  # An argument has a NUL, or a character that the locale lacks.
            raise HarnessError(f"cannot pass an argument to {command[0]}: {error}") from None
        deadline = time.monotonic() + limits.seconds

        def excess() -> str | None:
            if os.fstat(out.fileno()).st_size + os.fstat(err.fileno()).st_size > limits.output_bytes:
                return f"wrote more than the limit of {limits.output_bytes >> 20} MB"
            if process.returncode is None and _resident_bytes(process.pid) > limits.memory_bytes:
                return f"used more than the limit of {limits.memory_bytes >> 20} MB of memory"
            if process.returncode is None and time.monotonic() > deadline:
                return f"did not finish within the limit of {limits.seconds:g} s"
            return None

        if reason := _wait(process, excess) or excess():
            raise ProcessStopped(reason)
        if process.returncode < 0:
            raise ProcessStopped(f"was killed by signal {-process.returncode}")
        out.seek(0)
        err.seek(0)
        texts = (data.decode(errors="replace") for data in (out.read(), err.read(_MAX_STDERR_BYTES)))
        return Finished(process.returncode, *texts)


@contextmanager
def signals_deferred() -> Iterator[None]:
    """Hold Ctrl-C back while something exists that nobody would yet clean up.

    A signal mask would not do: a child inherits it, and another thread may take the signal.
    """
    is_main = threading.current_thread() is threading.main_thread()
    handlers = {number: signal.getsignal(number) for number in _ENDING_SIGNALS if is_main}
    handlers = {number: handler for number, handler in handlers.items() if callable(handler)}
    received: list[int] = []
    for number in handlers:
        signal.signal(number, lambda number, _: received.append(number))
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number in received:
            signal.raise_signal(number)


def _wait(process: subprocess.Popen[bytes], excess: Callable[[], str | None]) -> str | None:
    """Wait without polling, which would add to every render; a thread watches the limits."""
    done = threading.Event()
    reasons: list[str] = []

    def watch() -> None:
        while not done.wait(_WATCH_SECONDS):
            if reason := excess():
                reasons.append(reason)
                _kill(process)
                return

    watcher = threading.Thread(target=watch, daemon=True)
    try:
        watcher.start()
        process.wait()
    finally:
        done.set()
        if watcher.is_alive():
            watcher.join()  # It looks at files that close when we return.
    return reasons[0] if reasons else None


def _end(process: subprocess.Popen[bytes]) -> None:
    if process.returncode is None:
        _kill(process)
        process.wait()


def _kill(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


def _resident_bytes(pid: int) -> int:
    """Return the memory that a process uses, or 0 where that is unknown, as on all but Linux."""
    try:
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    except (OSError, IndexError):
        return 0
