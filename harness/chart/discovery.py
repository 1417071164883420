"""Finds charts on disk."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from harness.chart.files import Files, read_chart_files
from harness.chart.loader import METADATA_FILES, metadata_of
from harness.model import Chart, ChartReference, HarnessError
from harness.system.files import absolute, label, read_bytes

NEVER_SEARCHED = frozenset({"node_modules", "__pycache__", "site-packages"})


def is_chart(path: Path) -> bool:
    """Return whether a path is a chart's folder or archive, even one that can't be loaded."""
    is_archive = path.name.endswith((".tgz", ".tar.gz")) and os.path.isfile(path)  # noqa: PTH113 - never raises
    return is_archive or os.path.lexists(path / "Chart.yaml")


def is_library(chart: Chart) -> bool:
    return chart.metadata.get("type") == "library"


def load_chart(path: Path) -> Chart:
    """Return the chart at a path. One that can't be read has no metadata, and its render says why."""
    files: Files = {}
    with suppress(HarnessError):
        if path.is_dir():
            files = {name: read_bytes(path / name) for name in METADATA_FILES if (path / name).is_file()}
        else:
            files = read_chart_files(path)
    return Chart(absolute(path), ChartReference(label(path)), metadata_of(files))


def find_charts(path: Path) -> list[Chart]:
    """Return the chart at a path, or those below it. Libraries are listed, and subcharts are not."""
    if path.name == "Chart.yaml" and path.is_file():
        path = path.parent
    if is_chart(path):
        return [load_chart(path)]
    if not path.is_dir():
        cause = "not a chart folder or .tgz archive; for manifests, use `helm-harness validate`"
        raise HarnessError(cause if path.exists() else "no such chart or folder", label(path))
    # Real folders first, so that a chart and a link to it count once, under the real name.
    folders = sorted(_chart_folders(path, frozenset()), key=lambda folder: folder.is_symlink())
    distinct = {folder.resolve(): folder for folder in reversed(folders)}
    return [load_chart(folder) for folder in sorted(distinct.values())]


def _chart_folders(folder: Path, above: frozenset[str]) -> Iterator[Path]:
    real = os.path.realpath(folder)
    if real in above:
        return
    try:
        with os.scandir(folder) as listing:
            names = sorted(entry.name for entry in listing if entry.is_dir())
    except OSError as error:
        raise HarnessError(f"cannot be read: {error.strerror}", label(folder)) from None
    for name in names:
        if name.startswith(".") or name in NEVER_SEARCHED:
            continue
        if is_chart(folder / name):
            yield folder / name
        else:
            yield from _chart_folders(folder / name, above | {real})


def ci_values_files(chart: Chart) -> list[Path]:
    """Return the values files in `ci/`, where chart-testing looks for them."""
    folder = chart.path / "ci"
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return [file for file in files if file.suffix in (".yaml", ".yml") and file.is_file()]
