"""Spreads work over processes.

The standard pools either hang when a worker is killed or keep running tasks after Ctrl-C.
"""

import gc
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Any, Generic, NoReturn, Self, TypeVar

from harness.model import HarnessError
from harness.system.orphans import killed_with_us
from harness.system.processes import signals_deferred

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.process import BaseProcess

C = TypeVar("C")
T = TypeVar("T")
R = TypeVar("R")

FORKING = sys.platform == "linux"
_GRACE_SECONDS = 5


class Workers(Generic[C]):
    """Calls `function(context, item)` in up to `jobs` processes, or in this one if one would do.

    A worker starts with its first task and gets a copy of the context as it is then. The context is
    pickled where processes are spawned (macOS and Windows); items and results always are.
    """

    def __init__(self, context: C, jobs: int) -> None:
        self._context = context
        self._jobs = jobs
        self._processes: dict[Connection, BaseProcess] = {}
        self._watched = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def map(self, function: Callable[[C, T], R], items: Iterable[T]) -> Iterator[R]:
        """Yield the results in the order of the items. `function` must be importable by its name."""
        waiting: dict[int, R] = {}
        wanted = 0
        for index, result in self.as_completed(function, items):
            waiting[index] = result
            while wanted in waiting:
                yield waiting.pop(wanted)
                wanted += 1

    def as_completed(self, function: Callable[[C, T], R], items: Iterable[T]) -> Iterator[tuple[int, R]]:
        """Yield each result as it arrives, with the index of its item."""
        tasks = list(enumerate(items))[::-1]
        wanted = min(self._jobs, len(tasks))
        if wanted < 2 and not self._processes:
            yield from ((index, function(self._context, item)) for index, item in reversed(tasks))
            return
        from multiprocessing.connection import wait

        while len(self._processes) < wanted:
            self._start()
        busy: dict[Any, int] = {}
        try:
            while tasks or busy:
                for pipe in [pipe for pipe in self._processes if pipe not in busy][: len(tasks)]:
                    busy[pipe], item = tasks.pop()
                    with suppress(OSError):  # A dead worker shows when we read from it.
                        pipe.send((function, item))
                for ready in wait(list(busy)):
                    result = self._receive(ready)
                    yield busy.pop(ready), result
        finally:
            if busy:
                self._stop()

    def _start(self) -> None:
        import multiprocessing

        method: Any = multiprocessing.get_context("fork" if FORKING else "spawn")
        ours, theirs = method.Pipe()
        inherited = [ours, *self._processes] if FORKING else []
        process = method.Process(target=_work, args=(self._context, theirs, inherited), daemon=True)
        with signals_deferred():
            process.start()
            self._processes[ours] = process
            self._watched.enter_context(killed_with_us(process.pid))
        theirs.close()

    def _receive(self, pipe: Any) -> Any:
        try:
            result, error = pipe.recv()
        except (EOFError, OSError):
            raise HarnessError(
                "a worker process was killed, perhaps for lack of memory: try --jobs 1"
            ) from None
        if error:
            raise error
        return result

    def _stop(self) -> None:
        for process in self._processes.values():
            process.terminate()
        for pipe, process in self._processes.items():
            process.join(_GRACE_SECONDS)
            process.kill()
            pipe.close()
        self._processes.clear()
        self._watched.close()


def _work(context: object, pipe: "Connection", inherited: "list[Connection]") -> None:
    # Ctrl-C is for the parent, which answers with SIGTERM; unwinding then ends a running Helm.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _leave)
    for other in inherited:
        other.close()
    gc.freeze()
    with suppress(EOFError, OSError):
        while True:
            function, item = pipe.recv()
            pipe.send(_call(function, context, item))


def _leave(*_: object) -> NoReturn:
    # A signal to the whole group comes twice, and the second must not cut the unwinding short.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit(1)


def _call(function: Callable[[C, T], R], context: C, item: T) -> tuple[R | None, Exception | None]:
    """Return the result or the exception, which keeps its traceback as a note."""
    try:
        return function(context, item), None
    except Exception as error:
        import traceback

        error.add_note(traceback.format_exc())
        return None, error
