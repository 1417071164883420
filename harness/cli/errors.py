"""Ends every command with an exit status and at most one message, never a traceback."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Callable

from harness.model import HarnessError
from harness.report.terminal import printable_lines

CANNOT_RUN = 2


def guarded(command: Callable[[], int]) -> int:
    # Parsed YAML is many small objects and no cycles, so collect seldom, and not at all on the way out.
    gc.set_threshold(100_000, 20, 100)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    try:
        status = command()
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except HarnessError as error:
        return complain(str(error))
    except OSError as error:
        return complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return complain("out of memory: try --jobs 1")
    except Exception as error:
        if os.environ.get("HELM_HARNESS_DEBUG"):
            raise
        return complain(f"internal error ({type(error).__name__}); HELM_HARNESS_DEBUG=1 shows where")
    return status


def complain(message: str) -> int:
    print(printable_lines(f"helm-harness: {message}"), file=sys.stderr)
    return CANNOT_RUN
