"""Reads and writes the snapshot folder. It touches only files with its marker, and changes all or none."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from harness.model import HarnessError
from harness.snapshot.layout import FORMAT, format_of
from harness.system.files import label, read_bytes
from harness.system.folders import locked

# An update is written into the draft, which one rename makes final. Whoever next opens the store moves
# what is left of a final update into place, so a kill at any moment leaves the old state or the new.
_DRAFT = ".update-draft"
_FINAL = ".update-final"
_DELETE = b""
_SEPARATOR = re.compile(r"\\|^[A-Za-z]:")  # on Windows


class SnapshotStore:
    """Gives access to the snapshot files, which are named by their paths inside the folder, with `/`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def charts(self) -> list[str]:
        """Return the folders that hold snapshot files."""
        found = {name.rpartition("/")[0] for name in _yaml_files(self.folder)}
        return sorted(chart for chart in found if chart and any(map(_is_ours, self._candidates(chart))))

    def read(self, chart: str) -> dict[str, bytes]:
        """Return the content of the chart's snapshot files, by name."""
        files = {}
        for path in filter(_is_ours, self._candidates(chart)):
            files[path.name] = data = read_bytes(path)
            if (version := format_of(data)) != FORMAT:
                cause = f"this snapshot has format {version}, and only {FORMAT} is known"
                raise HarnessError(f"{cause}: upgrade helm-harness", label(path))
        return files

    def commit(self, changes: Mapping[str, bytes | None]) -> None:
        """Write these files, and delete those with no content."""
        for name in changes:
            self._target(name)
        draft = self.folder / _DRAFT
        try:
            _discard(draft)  # A run that was killed may have left one.
            if not changes:
                return
            for name, data in changes.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(_DELETE if data is None else data)
                # A full disk must show before the point of no return, and a new folder needs room too.
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            draft.rename(self.folder / _FINAL)
        except OSError as error:
            cause = f"cannot be written: {error.strerror}; no snapshot was changed"
            raise HarnessError(cause, label(self.folder)) from None
        finally:
            _discard(draft)
        try:
            self.finish_update()
        except KeyboardInterrupt:
            self.finish_update()  # It takes a moment, and half of it might be committed to git.
            raise

    def finish_update(self) -> None:
        final = self.folder / _FINAL
        if not os.path.lexists(final):
            return
        try:
            for name in [] if final.is_symlink() else _yaml_files(final):
                self._move_into_place(final / name, self._target(name))
        except OSError as error:
            cause = f"cannot finish the update: {error.strerror}; the next run will try again"
            raise HarnessError(cause, label(self.folder)) from None
        _discard(final)

    def _move_into_place(self, staged: Path, target: Path) -> None:
        if _is_ours(staged):
            target.parent.mkdir(parents=True, exist_ok=True)
            staged.replace(target)
            return
        target.unlink(missing_ok=True)
        with suppress(OSError):
            for parent in target.relative_to(self.folder).parents[:-1]:
                (self.folder / parent).rmdir()

    def _candidates(self, chart: str) -> list[Path]:
        return sorted(self._inside(chart).glob("*.yaml"))

    def _inside(self, name: str) -> Path:
        path = self.folder
        for part in name.split("/"):
            path = path / part
            if not part or part.startswith(".") or _SEPARATOR.search(part):
                raise HarnessError(f"{name!r} can't be the name of a snapshot", label(self.folder))
            if path.is_symlink():
                raise HarnessError("a symbolic link can't be part of the snapshots: remove it", label(path))
        return path

    def _target(self, name: str) -> Path:
        path = self._inside(name)
        if os.path.lexists(path) and not _is_ours(path):
            cause = "a snapshot belongs here, but helm-harness didn't write this: move it"
            raise HarnessError(cause, label(path))
        return path


@contextmanager
def open_store(folder: Path, *, create: bool = False) -> Iterator[SnapshotStore]:
    """Open the snapshot folder, and lock it against other runs until the block ends."""
    store = SnapshotStore(folder)
    if not create and not os.path.lexists(folder):
        yield store
        return
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise HarnessError(f"cannot be the snapshot folder: {error.strerror}", label(folder)) from None
    with locked(folder):
        store.finish_update()
        yield store


def _is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return format_of(file.read(1024)) is not None
    except OSError as error:
        raise HarnessError(f"cannot be read: {error.strerror}", label(path)) from None


def _yaml_files(folder: Path) -> list[str]:
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += (Path(parent, name) for name in names if name.endswith(".yaml"))
    return sorted(path.relative_to(folder).as_posix() for path in found)


def _discard(folder: Path) -> None:
    if folder.is_symlink() or folder.is_file():
        folder.unlink()
    shutil.rmtree(folder, ignore_errors=True)
