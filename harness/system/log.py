"""Shows the log on standard error, for `--verbose`."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

_log = logging.getLogger("harness")


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        """Escape control characters, since a line may hold a chart's own text."""
        return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in super().format(record))


def show_log() -> None:
    """Print what is logged from now on, each line with its time and its process."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter("%(asctime)s.%(msecs)03d [%(process)d] %(message)s", "%H:%M:%S"))
    _log.handlers = [handler]
    _log.setLevel(logging.INFO)


@contextmanager
def timed(stage: str) -> Iterator[None]:
    """Log how long a stage takes."""
    start = time.perf_counter()
    yield
    _log.info("%s took %.3f s", stage, time.perf_counter() - start)
