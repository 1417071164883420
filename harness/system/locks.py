"""Keeps two runs from changing one folder at once."""

from contextlib import AbstractContextManager
from pathlib import Path

from harness.system.folders import writable_cache_folder
from harness.system.store import digest


def locked(folder: Path) -> AbstractContextManager[object]:
    """Return a lock for the folder. Its file is in the cache, and a killed holder releases it."""
    from filelock import FileLock  # Slow to import, and many runs lock nothing.

    return FileLock(writable_cache_folder("locks") / digest(str(folder.resolve())))
