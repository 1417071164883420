"""Reads references to remote charts (`oci://`, a URL, a name with `--repo`), and finds them in a mirror."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from harness.chart.discovery import find_charts, load_chart
from harness.gocompat.semver import satisfies, sort_key
from harness.model import Chart, ChartReference, HarnessError
from harness.system.files import label

_LONGEST_NAME = 150  # With that of its file, it must be a valid file name.
_URL = re.compile(r"(?:oci|https?)://")
_ARCHIVE = re.compile(r"(.+?)-(v?\d+\.\d+\.\d+.*)\.(?:tgz|tar\.gz)")


def is_url(text: str) -> bool:
    return bool(_URL.match(text))


def without_password(text: str) -> str:
    """Return the text without the user and password of any URL in it."""
    return re.sub(r"(?<=://)[^/@\s]+@", "", text)


def parse_reference(text: str, repository: str = "", version: str = "") -> ChartReference:
    """Return the reference that Helm would read from `TEXT --repo REPOSITORY --version VERSION`."""
    if not is_url(text):
        return ChartReference(text, repository, version)
    if text.startswith("oci://"):
        registry, _, last = text.rstrip("/").rpartition("/")
        name, _, tag = last.partition(":")
        return ChartReference(name, registry, version or tag.replace("_", "+"))
    file = text.partition("?")[0].rpartition("/")[2]
    # A mirror knows charts by name and version, which `helm package` puts in the file's name.
    named = _ARCHIVE.fullmatch(file) if file.endswith((".tgz", ".tar.gz")) else None
    return ChartReference(named[1] if named else file.partition(".")[0], "", named[2] if named else "", text)


def remote_chart(origin: ChartReference, home: Path, name: str) -> Chart:
    """Return a chart that is downloaded when it is rendered. `home` is the file that asks for it."""
    path = Path(f"{home}#" + re.sub(r"[/#]", "-", name)[:_LONGEST_NAME])
    return Chart(path, ChartReference(label(path)), {"name": origin.name, "version": origin.version}, origin)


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
