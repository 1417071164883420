"""Remembers what a command printed, for as long as the files that it looked at are unchanged.

This is for a command whose imports take longer than its work, so it imports next to nothing itself.
"""

import marshal
import sys
import time
import zlib
from contextlib import suppress
from pathlib import Path

from harness.system.folders import writable_cache_folder
from harness.system.stamps import stamp

_READS = frozenset({"open", "os.listdir", "os.scandir"})
# File systems keep coarse times, so a second change this soon after the first may not show.
_SETTLING_NANOSECONDS = 2 * 10**9


def recall(words: list[str]) -> str | None:
    try:
        entry = _file(words).read_bytes()
        if entry[:4] != _seal(entry[4:]):
            return None
        key, stamps, text = marshal.loads(entry[4:])
    except (OSError, ValueError, EOFError):
        return None
    unchanged = key == _key(words) and all(stamp(path) == then for path, then in stamps.items())
    return text if unchanged else None


class Recording:
    """Notes each file and folder that this process reads from now on, and the folder that holds it."""

    def __init__(self) -> None:
        self._paths: set[str] = set()
        self._started = time.time_ns()
        sys.addaudithook(self._hear)

    def _hear(self, event: str, arguments: tuple[object, ...]) -> None:
        if event in _READS and isinstance(arguments[0], str | Path):
            self._paths.update((str(arguments[0]), str(Path(arguments[0]).parent)))

    def keep(self, words: list[str], text: str, also: list[Path]) -> None:
        """`also` holds the paths that were not read, but asked about."""
        code = (module.__file__ for name, module in sys.modules.items() if name.split(".")[0] == "harness")
        stamps = {str(path): stamp(path) for path in (*self._paths, *also, *code) if path}
        if any(then and then[-1] > self._started - _SETTLING_NANOSECONDS for then in stamps.values()):
            return
        payload = marshal.dumps((_key(words), stamps, text))
        with suppress(OSError):
            _file(words).touch(0o600)
            _file(words).write_bytes(_seal(payload) + payload)


def _key(words: list[str]) -> str:
    return ascii((words, str(Path.cwd()), __file__, sys.version))


def _file(words: list[str]) -> Path:
    return writable_cache_folder("results") / f"printed-{_seal(_key(words).encode()).hex()}"


def _seal(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)
