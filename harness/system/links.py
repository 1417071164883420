"""Follows symbolic links in a checkout, and in a copy of one of its commits."""

import os
from pathlib import Path

from harness.model import HarnessError
from harness.system.git import git

_LINK_MODE = "120000"


def linked_paths(path: Path) -> set[Path]:
    """Return where a file or folder really is, every link on the way, and the same for links inside it."""
    found: set[Path] = set()
    walked: set[Path] = set()
    waiting = [path.absolute()]
    while waiting:
        current = waiting.pop()
        for step in (current, *current.parents):
            if os.path.islink(step) and (link := _real(step.parent) / step.name) not in found:  # noqa: PTH114 - never raises
                found.add(link)
                waiting.append(link.parent / link.readlink() / current.relative_to(step))
        if (real := _real(current)) not in walked:
            walked.add(real)
            for folder, subfolders, names in os.walk(real):
                waiting += filter(os.path.islink, (Path(folder, name) for name in (*subfolders, *names)))
    return found | walked


def repoint_links(export: Path, top: Path, commit: str) -> None:
    """Make the links in an export of a commit lead where they would if it were checked out at `top`."""
    for line in git(top, "ls-tree", "-r", "-z", commit).split("\0"):
        name = line.partition("\t")[2]
        if not line.startswith(_LINK_MODE) or not (link := export / name).is_symlink():
            continue
        if link.exists() and _real(link).is_relative_to(export):
            continue
        target = Path(os.path.normpath((top / name).parent / link.readlink()))
        root = next((folder for folder in (target, *target.parents) if _real(folder) == top), None)
        # What lies outside the repository, or is ignored by git, is the same for every commit.
        if root and (
            os.path.lexists(twin := export / target.relative_to(root)) or not _is_ignored(top, target)
        ):
            target = twin
        link.unlink()
        link.symlink_to(target)


def _is_ignored(top: Path, path: Path) -> bool:
    try:
        return bool(git(top, "check-ignore", "--", str(path)))
    except HarnessError:
        return False


def _real(path: Path) -> Path:
    """Return the real path. Unlike Path.resolve, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))
