"""Where helm-harness keeps what it downloads and computes."""

import os
import sys
from pathlib import Path

CACHE_VARIABLE = "HELM_HARNESS_CACHE"


def cache_folder() -> Path:
    """The user's cache folder for helm-harness. It may not exist yet, and may be read-only."""
    if chosen := os.environ.get(CACHE_VARIABLE):
        return Path(chosen).absolute()
    if base := os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME"):
        return Path(base) / "helm-harness"
    try:
        home = Path.home()
    except RuntimeError:
        return _stand_in()
    return home / ("Library/Caches" if sys.platform == "darwin" else ".cache") / "helm-harness"


def writable_cache_folder(name: str) -> Path:
    """A private, writable folder: in the cache, or among the temporary files if the cache is read-only."""
    return _private(cache_folder(), name) or _private(_stand_in(), name) or _throwaway()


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


def _stand_in() -> Path:
    import tempfile

    user = os.geteuid() if hasattr(os, "geteuid") else "cache"
    return Path(tempfile.gettempdir()) / f"helm-harness-{user}"


def _throwaway() -> Path:
    import tempfile

    return Path(tempfile.mkdtemp(prefix="helm-harness-"))
