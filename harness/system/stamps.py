"""Tells whether a file or folder has changed, without reading it."""

import os

Stamp = tuple[int, int, int, int, int]


def stamp(path: "str | os.PathLike[str]") -> Stamp | None:
    """None if it is not there. The last part is the time of its last change, which nobody can set back."""
    try:
        status = os.stat(path)  # noqa: PTH116 - thousands of calls
    except OSError:
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
