"""Reads text as people save it, and writes it so that a crash loses nothing."""

import codecs
import os
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from harness.model import HarnessError

# Below a folder of this name lies another state of the file system, such as the base of a diff.
# A path there has the label of the real path that it stands for.
SHADOW_ROOT = "helm-harness-shadow-root"
MAX_FILE_BYTES = 256 * 2**20
_PIECE_BYTES = 2**16


def absolute(path: Path) -> Path:
    """Return the absolute path. Unlike resolve(), this keeps the name of a linked chart."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def label(path: Path) -> str:
    """Return a path as reports print it: relative to the working folder, unless they share only the root."""
    return _label(os.fspath(path).rpartition(os.sep + SHADOW_ROOT)[2], os.getcwd())  # noqa: PTH109


@lru_cache(maxsize=4096)
def _label(path: str, working: str) -> str:
    full = absolute(Path(working, path))
    related = full.parts[:2] == Path(working).parts[:2]
    return (os.path.relpath(full, working) if related else str(full)).replace(os.sep, "/")


def first_link(path: Path, root: Path) -> Path | None:
    """Return the first symbolic link on the way from `root` down to `path`, which may be `path` itself."""
    steps = (path, *path.parents)[: len(path.relative_to(root).parts)]
    return next((step for step in reversed(steps) if step.is_symlink()), None)


def stamp(path: Path) -> tuple[int, ...] | None:
    """Return what changes whenever a file or folder does, or None if it is not there."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def decode(data: bytes, file: object) -> str:
    """Decode UTF-8 or UTF-16, with or without a byte-order mark, into text with Unix line ends."""
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise HarnessError("this is not UTF-8 or UTF-16 text: save it as UTF-8", file, line) from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return _read_all(file, lambda: label(path))
    except OSError as error:
        raise HarnessError(f"cannot be read: {error.strerror}", label(path)) from None


def read_stream(stream: BinaryIO, name: str) -> str:
    return decode(_read_all(stream, lambda: name), name)


def _read_all(stream: BinaryIO, name: Callable[[], str]) -> bytes:
    """Read up to the size limit, in pieces, since a pipe or a device has no size to ask for."""
    pieces: list[bytes] = []
    while piece := stream.read(_PIECE_BYTES):
        pieces.append(piece)
        if len(pieces) * _PIECE_BYTES > MAX_FILE_BYTES:
            raise HarnessError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MB", name())
    return b"".join(pieces)


def read_text(path: Path) -> str:
    return decode(read_bytes(path), label(path))


def write_atomically(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Replace a file in one step, so that a reader or a crash sees the old content or the new."""
    draft = path.with_name(f".{path.name[:100]}.{os.urandom(6).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
        draft.replace(path)
    except OSError as error:
        raise HarnessError(f"cannot be written: {error.strerror}", label(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()
