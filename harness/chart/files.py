"""Reads the files of a chart folder or archive, as Helm would load them."""

import io
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from harness.chart.helmignore import helmignore
from harness.model import HarnessError
from harness.system.files import label, read_bytes
from harness.system.store import digest

MAX_CHART_BYTES = 100 * 2**20
MAX_CHART_FILES = 20_000
_TOO_LARGE = f"holds more than the limit of {MAX_CHART_BYTES >> 20} MB or {MAX_CHART_FILES:,} files"

Files = dict[str, bytes]


def read_chart_files(path: Path) -> Files:
    """Every file that Helm loads, by its path in the chart, sorted."""
    if not path.is_dir():
        return unpack(read_bytes(path), label(path))
    ignore_file = path / ".helmignore"
    ignores = helmignore(read_bytes(ignore_file) if ignore_file.is_file() else b"")
    files: Files = {}
    size = 0
    try:
        for name, file in _walk(str(path), "", ignores, frozenset([os.path.realpath(path)])):
            size += file.stat().st_size
            if size > MAX_CHART_BYTES or len(files) >= MAX_CHART_FILES:
                raise HarnessError(f"the chart {_TOO_LARGE}: list the rest in .helmignore", label(path))
            with open(file.path, "rb", buffering=0) as opened:  # noqa: PTH123 - a Path for each file is measurably slower
                files[name] = opened.read()
    except OSError as error:
        raise HarnessError(f"cannot be read: {error.strerror}", label(Path(error.filename or path))) from None
    return dict(sorted(files.items()))


def _walk(
    folder: str, prefix: str, ignores: Callable[[str, bool], bool], above: frozenset[str]
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    with os.scandir(folder) as listing:
        entries = list(listing)
    for entry in entries:
        name, is_folder = prefix + entry.name, entry.is_dir()
        # Helm does load these, but no template reads them, and they change without the chart changing.
        if name in (".git", ".venv", ".pytest_cache") or ignores(name, is_folder):
            continue
        if is_folder:
            real = os.path.realpath(entry.path)
            if real in above:
                raise HarnessError("this link leads to a folder that holds it", label(Path(entry.path)))
            yield from _walk(entry.path, f"{name}/", ignores, above | {real})
        elif entry.is_file():
            yield name, entry


def unpack(archive: bytes, file: str, room: int = MAX_CHART_BYTES) -> Files:
    """The files of a packaged chart, in memory."""
    import gzip
    import tarfile
    import zlib

    files = {}
    try:
        tape = gzip.GzipFile(fileobj=io.BytesIO(archive)).read(room + 1)
        if len(tape) > room:
            raise HarnessError(f"the chart {_TOO_LARGE} once this is unpacked", file)
        with tarfile.open(fileobj=io.BytesIO(tape), mode="r:") as members:
            for count, member in enumerate(members):
                if count >= MAX_CHART_FILES or member.issparse():
                    raise HarnessError(f"the archive {_TOO_LARGE}", file)
                steps = [
                    step for step in member.name.replace("\\", "/").split("/")[1:] if step not in ("", ".")
                ]
                if ".." in steps or (steps and ":" in steps[0]):
                    raise HarnessError(f"the archive names a file outside the chart: {member.name}", file)
                if steps and member.isfile() and (content := members.extractfile(member)):
                    files["/".join(steps)] = content.read()
    except (tarfile.TarError, zlib.error, EOFError, OSError) as error:
        raise HarnessError(f"not a chart archive: {error}", file) from None
    return dict(sorted(files.items()))


def files_digest(files: Files) -> str:
    return digest(*(part for item in files.items() for part in item))
