"""Reads the files of a chart folder or archive, as Helm would load them."""

import errno
import io
import os
import posixpath
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from harness.chart.helmignore import IGNORE_FILE, IgnoreRules, ignore_rules
from harness.model.errors import ChartError
from harness.system.files import first_link, label
from harness.system.store import digest

MAX_CHART_BYTES = 100 * 2**20
MAX_CHART_FILES = 20_000
HELM_MAX_FILE_BYTES = 5 * 2**20
"""Helm refuses a chart with a larger file, since version 3.17.3."""
TOO_LARGE = f"holds more than the limit of {MAX_CHART_BYTES >> 20} MB or {MAX_CHART_FILES:,} files"
_MAX_ENTRIES_WALKED = 10 * MAX_CHART_FILES
# Helm loads these too, but they change without the chart changing.
_TOOL_FOLDERS = (".git", ".venv", ".pytest_cache")
_OUTSIDE_THE_CHART = re.compile(r"/|\.$|\.\.|[a-zA-Z]:/")

Files = dict[str, bytes]


def read_chart_files(path: Path) -> Files:
    """Return the files that Helm loads, sorted by their path in the chart. Raises ChartError."""
    try:
        files = _read_folder(path) if path.is_dir() else unpack(_read_archive(path), label(path))
    except OSError as error:
        place = Path(error.filename or path)
        if error.errno == errno.ELOOP:
            place = first_link(place, path) or place
        raise ChartError(f"cannot be read: {error.strerror}", label(place)) from None
    return dict(sorted(files.items()))


def _read_archive(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(min(path.stat().st_size, MAX_CHART_BYTES))


def _read_folder(path: Path) -> Files:
    # It is kept even if it ignores itself, since a malformed line in it stops Helm.
    has_rules = (path / IGNORE_FILE).exists() and not (path / IGNORE_FILE).is_fifo()
    files = {IGNORE_FILE: (path / IGNORE_FILE).read_bytes()} if has_rules else {}
    sizes = dict(_walk(path, ignore_rules(files.get(IGNORE_FILE, b""))))

    def read(names: list[str]) -> None:
        names = list({*names, *files})
        if len(names) > MAX_CHART_FILES or sum(sizes.get(name, 0) for name in names) > MAX_CHART_BYTES:
            raise ChartError(f"the chart {TOO_LARGE}: list the rest in .helmignore", label(path))
        for name in names - files.keys():
            with open(f"{path}/{name}", "rb", buffering=0) as opened:  # noqa: PTH123 - a Path for each file is measurably slower
                files[name] = opened.read()

    tops = {name: name.partition("/")[0] for name in sizes}
    read([name for name in sizes if tops[name] not in _TOOL_FOLDERS or sizes[name] > HELM_MAX_FILE_BYTES])
    for folder in set(tops.values()).intersection(_TOOL_FOLDERS):
        if any(f'"{folder}/'.encode() in data for data in files.values() if b"Files" in data):
            read([name for name in sizes if tops[name] == folder])
    return files


def _walk(path: Path, rules: IgnoreRules) -> Iterator[tuple[str, int]]:
    """Yield the name and size of each file. Links are followed, so a loop ends in an OSError."""
    folders, walked = [""], 0
    while folders:
        prefix = folders.pop()
        with os.scandir(f"{path}/{prefix}") as entries:
            for entry in entries:
                # Helm follows a link before it asks whether the link is ignored.
                status, name = entry.stat(), prefix + entry.name
                if (walked := walked + 1) > _MAX_ENTRIES_WALKED:
                    raise ChartError(f"the chart {TOO_LARGE}: list the rest in .helmignore", label(path))
                if rules.ignores(name, stat.S_ISDIR(status.st_mode)):
                    continue
                if stat.S_ISDIR(status.st_mode):
                    folders.append(f"{name}/")
                elif stat.S_ISREG(status.st_mode):
                    yield name, status.st_size
                else:
                    raise ChartError("this is neither a file nor a folder", label(path / name))


def unpack(archive: bytes, file: str, room: int = MAX_CHART_BYTES) -> Files:
    """Return the files of a packaged chart. Raises ChartError, and does so whenever Helm would refuse it."""
    import gzip
    import tarfile
    import zlib

    files = {}
    try:
        tape = gzip.GzipFile(fileobj=io.BytesIO(archive)).read(room + 1)
        if len(tape) > room:
            raise ChartError(f"the chart {TOO_LARGE} once this is unpacked", file)
        with tarfile.open(fileobj=io.BytesIO(tape), mode="r:") as members:
            for count, member in enumerate(members):
                if count >= MAX_CHART_FILES or member.issparse():
                    raise ChartError(f"the archive {TOO_LARGE}", file)
                if member.isdir():
                    continue
                top, _, inside = member.name.replace("\\", "/").partition("/")
                name = posixpath.normpath(inside)
                if top == "Chart.yaml" or _OUTSIDE_THE_CHART.match(name):
                    raise ChartError(f"the archive names a file outside the chart: {member.name}", file)
                # Helm reads a link in an archive as an empty file.
                content = members.extractfile(member) if member.isfile() else None
                files[name] = content.read() if content else b""
            # tarfile takes a damaged header for the end of the archive.
            if any(tape[members.offset : members.offset + 2 * tarfile.BLOCKSIZE]):
                raise tarfile.ReadError("invalid header")
    except (tarfile.TarError, zlib.error, EOFError, OSError) as error:
        raise ChartError(f"not a chart archive: {error}", file) from None
    # It has no effect in an archive, and would have one in a folder.
    files.pop(IGNORE_FILE, None)
    return dict(sorted(files.items()))


def files_digest(files: Files) -> str:
    """Return a digest of the files' names and contents."""
    return digest(*(part for item in files.items() for part in item))
