"""Caches values on disk, under the digest of everything that they were computed from."""

import hashlib
import io
import os
import pickle
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any, TypeVar

from harness.model import HarnessError
from harness.system.files import write_atomically

T = TypeVar("T")

SIZE_VARIABLE = "HELM_HARNESS_CACHE_MB"
_DEFAULT_MEGABYTES = 512
_CHECKSUM_BYTES = 32
_FRESH_SECONDS = 3600


def digest(*parts: object) -> str:
    """Return a digest of bytes, text, and data whose repr() is its content."""
    total = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else repr(part).encode(errors="backslashreplace")
        total.update(b"%d:" % len(data))
        total.update(data)
    return total.hexdigest()


class _DataUnpickler(pickle.Unpickler):
    """Loads only plain data and our own records and errors, since CI may restore another job's cache."""

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name) if module.startswith("harness.") else None
        is_ours = isinstance(found, type) and found.__module__ == module
        if found and is_ours and (is_dataclass(found) or issubclass(found, tuple | str | Exception)):
            return found
        raise pickle.UnpicklingError(f"{module}.{name} is not data")


class Store:
    """Keeps data in a folder. An entry that is damaged, is not data, or can't be written is only a miss."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def get(self, key: str) -> Any:
        path = self.folder / key
        try:
            with path.open("rb") as file:
                checksum, payload = file.read(_CHECKSUM_BYTES), file.read()
                age = time.time() - os.fstat(file.fileno()).st_mtime
        except OSError:
            return None
        if checksum != _checksum(key, payload):
            return None
        if age > _FRESH_SECONDS:
            with suppress(OSError):
                path.touch()
        try:
            return _DataUnpickler(io.BytesIO(payload)).load()
        except pickle.UnpicklingError:
            return None

    def put(self, key: str, value: object) -> None:
        payload = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
        with suppress(HarnessError):
            write_atomically(self.folder / key, _checksum(key, payload) + payload, 0o600)

    def fetch(self, key: str, compute: Callable[[], T]) -> T:
        value: T | None = self.get(key)
        if value is None:
            value = compute()
            self.put(key, value)
        return value

    def trim(self) -> None:
        """Remove what was used longest ago, down to the size limit."""
        setting = os.environ.get(SIZE_VARIABLE, "")
        room = (int(setting) if setting.isdecimal() else _DEFAULT_MEGABYTES) * 2**20
        entries = []
        with suppress(OSError), os.scandir(self.folder) as listing:
            for entry in listing:
                with suppress(OSError):
                    entries.append((entry.stat().st_mtime, entry.stat().st_size, entry.name))
        for _, size, name in sorted(entries, reverse=True):
            room -= size
            if room < 0:
                with suppress(OSError):
                    (self.folder / name).unlink()


def _checksum(key: str, payload: bytes) -> bytes:
    return hashlib.sha256(key.encode() + payload).digest()
