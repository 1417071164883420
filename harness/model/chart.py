"""Describes a chart: what it is called, where it lies, and what its files hold."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from harness.model.paths import Json, dig_text

NOTES_FILE = "templates/NOTES.txt"


class ChartReference(NamedTuple):
    """Names a chart as Helm's command line does: by a path or URL, or by its name in a repository."""

    name: str
    repository: str = ""
    version: str = ""
    """A version or a range. Empty means the newest, or the only one."""
    url: str = ""
    """The address of an archive that is in no repository."""

    def __str__(self) -> str:
        return f"{self.name} {self.version}".strip()


@dataclass(frozen=True, eq=False)
class Chart:
    """A chart that was found, with only its metadata read."""

    path: Path
    """The absolute path of its folder or archive on this machine."""
    reference: ChartReference
    """What the user calls it. For a chart on disk that is its path, relative where possible, with `/`."""
    metadata: Json
    """Chart.yaml, with the dependencies of an `apiVersion: v1` chart's requirements.yaml."""
    origin: ChartReference | None = None
    """Where to download it. `path` then names no file, but is `FILE#NAME` for the file that asks for it."""

    @property
    def home(self) -> Path:
        """Its own folder or archive, or the file that asks for its download."""
        return Path(str(self.path).rpartition("#")[0]) if self.origin else self.path

    def lies_in(self, path: Path) -> bool:
        return self.path == path or self.home.is_relative_to(path)

    @property
    def label(self) -> str:
        """The chart as reports print it."""
        return str(self.reference)

    @property
    def name(self) -> str:
        return dig_text(self.metadata, "name") or self.path.name

    @property
    def version(self) -> str:
        return str(self.metadata.get("version"))


class UnavailableDependency(NamedTuple):
    """A dependency that could not be had. Only the renders that switch it on fail."""

    position: int
    """Its index in the chart's `dependencies`."""
    message: str
    hint: str
    file: str
    line: int | None


@dataclass(frozen=True, eq=False)
class ChartSource:
    """A chart's files in memory, with its dependencies built and unpacked."""

    name: str
    label: str
    """What goes before a file's name to give the path that reports print."""
    metadata: Json
    values: Json
    """Its own values.yaml; empty if that does not parse."""
    files: Mapping[str, bytes]
    """By path inside the chart, such as `templates/service.yaml`; none of a subchart's."""
    subcharts: tuple["ChartSource", ...] = ()
    digest: str = ""
    """Changes whenever any file does, here or in a subchart."""
    entry: str = ""
    """A subchart's folder or archive in its parent's `charts/`."""
    vendored: bool = True
    """False for a subchart that its parent's `charts/` lacked, and that was added to it."""
    unavailable: tuple[UnavailableDependency, ...] = ()

    @property
    def version(self) -> str:
        return str(self.metadata.get("version", ""))

    def text(self, name: str) -> str:
        return self.files.get(name, b"").decode("utf-8-sig", "replace")

    def label_of(self, name: str) -> str:
        """Return the path that reports print for one of its files."""
        return name if self.label == "." else f"{self.label}/{name}"

    @property
    def templates(self) -> list[str]:
        return [name for name in self.files if name.startswith("templates/")]

    @property
    def crd_files(self) -> list[str]:
        return [
            name
            for name in self.files
            if name.startswith("crds/") and name.endswith((".yaml", ".yml", ".json"))
        ]

    def family(self) -> Iterator["ChartSource"]:
        """Yield this chart and its subcharts, at any depth."""
        yield self
        for subchart in self.subcharts:
            yield from subchart.family()
