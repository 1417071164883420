"""Keeps two runs from changing one folder at once. The system drops the lock if its holder is killed."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from harness.model import HarnessError
from harness.system.files import label


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Waits for its turn. Leaves nothing in the folder."""
    try:
        descriptor = _acquire(folder)
    except OSError as error:
        raise HarnessError(f"cannot be opened: {error.strerror}", label(folder)) from None
    try:
        yield
    finally:
        os.close(descriptor)


if sys.platform == "win32":

    def _acquire(folder: Path) -> int:
        import errno
        import hashlib
        import msvcrt

        from harness.system.folders import writable_cache_folder

        # Windows can't lock a folder, so a file in the cache stands for it.
        name = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()
        descriptor = os.open(writable_cache_folder("locks") / name, os.O_RDWR | os.O_CREAT)
        while True:
            try:
                msvcrt.locking(descriptor, msvcrt.LK_LOCK, 1)
                return descriptor
            except OSError as error:
                if error.errno != errno.EDEADLOCK:  # which it gives after ten seconds of waiting
                    raise

else:

    def _acquire(folder: Path) -> int:
        import fcntl

        descriptor = os.open(folder, os.O_RDONLY)
        with suppress(OSError):  # Some network file systems have no locks.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        return descriptor
