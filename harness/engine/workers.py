"""Spreads work over processes.

The standard pools either hang when a worker is killed or keep running tasks after Ctrl-C.
"""

import gc
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NoReturn, Self, TypeVar

from harness.engine.session import Session
from harness.model import HarnessError
from harness.system.signals import signals_deferred

if TYPE_CHECKING:
    from multiprocessing.connection import Connection
    from multiprocessing.process import BaseProcess

T = TypeVar("T")
R = TypeVar("R")

FORKING = sys.platform == "linux"
_GRACE_SECONDS = 5


class Workers:
    """Workers start with the first task, each with a copy of the session as it then is."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._processes: dict[Connection, BaseProcess] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def map(self, function: Callable[[Session, T], R], items: Iterable[T]) -> Iterator[R]:
        """The results in order. `function` must be a module's own; items and results are pickled."""
        waiting: dict[int, R] = {}
        wanted = 0
        for index, result in self.as_completed(function, items):
            waiting[index] = result
            while wanted in waiting:
                yield waiting.pop(wanted)
                wanted += 1

    def as_completed(
        self,
        function: Callable[[Session, T], R],
        items: Iterable[T],
        meanwhile: Callable[[], None] | None = None,
    ) -> Iterator[tuple[int, R]]:
        """Each result, with the index of its item. `meanwhile` runs here, once the workers are busy."""
        tasks = list(enumerate(items))[::-1]
        wanted = min(self._session.options.jobs, len(tasks))
        if wanted < 2 and not self._processes and not meanwhile:
            yield from ((index, function(self._session, item)) for index, item in reversed(tasks))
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
                if meanwhile:
                    meanwhile()
                    meanwhile = None
                for ready in wait(list(busy)):
                    result = self._receive(ready)
                    yield busy.pop(ready), result
        finally:
            if busy:
                self._stop()

    def _start(self) -> None:
        import multiprocessing

        context: Any = multiprocessing.get_context("fork" if FORKING else "spawn")
        ours, theirs = context.Pipe()
        inherited = [ours, *self._processes] if FORKING else []
        process = context.Process(target=_work, args=(self._session, theirs, inherited), daemon=True)
        with signals_deferred():
            process.start()
            self._processes[ours] = process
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


def _work(session: Session, pipe: "Connection", inherited: "list[Connection]") -> None:
    # Ctrl-C is for the parent, which answers with SIGTERM; unwinding then ends a running Helm.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _leave)
    for other in inherited:
        other.close()
    gc.freeze()
    with suppress(EOFError, OSError):
        while True:
            function, item = pipe.recv()
            pipe.send(_outcome(function, session, item))


def _leave(*_: object) -> NoReturn:
    # A signal to the whole group comes twice, and the second must not cut the unwinding short.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit(1)


def _outcome(
    function: Callable[[Session, Any], Any], session: Session, item: Any
) -> tuple[Any, Exception | None]:
    try:
        return function(session, item), None
    except Exception as error:
        import traceback

        error.add_note(traceback.format_exc())
        return None, error
