"""Finds the local chart or archive that stands in for one of a repository, for `--mirror`."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from harness.chart.discovery import find_charts, load_chart
from harness.gocompat.semver import satisfies, sort_key
from harness.model import Chart, ChartReference, HarnessError
from harness.system.files import label


def find_in_mirror(mirror: Path, wanted: ChartReference) -> Path | None:
    """Return the newest chart under the folder that has the wanted name and an allowed version."""
    allowed = []
    for chart in _charts_in(mirror):
        with suppress(ValueError):
            if chart.name == wanted.name and satisfies(chart.version, wanted.version or "*"):
                allowed.append(chart)
    newest = max(allowed, key=lambda chart: sort_key(chart.version), default=None)
    return newest.path if newest else None


@cache
def _charts_in(mirror: Path) -> list[Chart]:
    if not mirror.is_dir():
        raise HarnessError("the mirror is not a folder", label(mirror))
    return [*find_charts(mirror), *map(load_chart, sorted(mirror.rglob("*.tgz")))]
