"""Finds the cache and the bundled folders, and locks a folder against other runs."""

import os
import tempfile
from contextlib import AbstractContextManager
from pathlib import Path

from platformdirs import user_cache_path

from harness.system.store import digest

_PACKAGE = Path(__file__).parent.parent


def bundled(name: str) -> Path:
    """Return `policies` or `schemas`, which lie at the root of a checkout but inside a wheel's package."""
    packaged = _PACKAGE / "bundled" / name
    return packaged if packaged.is_dir() else _PACKAGE.parent / name


def cache_folder() -> Path:
    """Return the user's cache folder for helm-harness. It may not exist yet, and may be read-only."""
    if chosen := os.environ.get("HELM_HARNESS_CACHE"):
        return Path(chosen).absolute()
    try:
        return user_cache_path("helm-harness", appauthor=False, opinion=False)
    except RuntimeError:  # There is no home folder.
        return _temporary_cache_folder()


def writable_cache_folder(name: str) -> Path:
    """Return a private folder in the cache, or among the temporary files if the cache is read-only."""
    folder = _private(cache_folder(), name) or _private(_temporary_cache_folder(), name)
    return folder or Path(tempfile.mkdtemp(prefix="helm-harness-"))


def locked(folder: Path) -> AbstractContextManager[object]:
    """Return a lock for the folder. Its file is in the cache, and a killed holder releases it."""
    from filelock import FileLock  # Slow to import, and many runs lock nothing.

    return FileLock(writable_cache_folder("locks") / digest(str(folder.resolve())))


def _private(root: Path, name: str) -> Path | None:
    folder = root / name
    try:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
    except OSError:
        return None
    # Programs are run from here, so a folder that another user made is not to be trusted.
    ours = not hasattr(os, "geteuid") or {root.stat().st_uid, folder.stat().st_uid} <= {0, os.geteuid()}
    return folder if ours and os.access(folder, os.W_OK) else None


def _temporary_cache_folder() -> Path:
    user = os.geteuid() if hasattr(os, "geteuid") else "cache"
    return Path(tempfile.gettempdir()) / f"helm-harness-{user}"
