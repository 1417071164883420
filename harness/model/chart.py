"""Describes a chart: what it is called, where it lies, and what its files hold."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from os import urandom
from pathlib import Path
from typing import NamedTuple

from harness.model.paths import Json, dig_text

NOTES_FILE = "templates/NOTES.txt"


class ChartReference(NamedTuple):
    """Names a chart as Helm's command line does: by a path or URL, or by its name in a repository."""

    name: str
    repository: str = ""
    version: str = ""
    """This is a version or a range. Empty means the newest, or the only one."""
    url: str = ""
    """This is the address of an archive that is in no repository."""

    def __str__(self) -> str:
        return f"{self.name} {self.version}".strip()


@dataclass(frozen=True, eq=False)
class Chart:
    """Identifies a chart that was found. Only its metadata has been read."""

    path: Path
    """This is the absolute path of the chart's folder or archive."""
    reference: ChartReference
    """The user names the chart by this. For a chart on disk it is the path, relative if possible."""
    metadata: Json
    """This is Chart.yaml, with the dependencies from requirements.yaml if there is one."""
    origin: ChartReference | None = None
    """A remote chart is downloaded from here. `path` is then `FILE#NAME`, for the file that names it."""
    token: bytes = field(default_factory=partial(urandom, 16), init=False, repr=False)
    """This stands for the object's identity, and lasts when it is pickled for a worker."""

    @property
    def home(self) -> Path:
        """Return the chart's folder or archive or, for a remote chart, the file that names it."""
        return Path(str(self.path).rpartition("#")[0]) if self.origin else self.path

    def lies_in(self, path: Path) -> bool:
        return self.path == path or self.home.is_relative_to(path)

    @property
    def label(self) -> str:
        """Return the chart's name as reports print it."""
        return str(self.reference)

    @property
    def name(self) -> str:
        return dig_text(self.metadata, "name") or self.path.name

    @property
    def version(self) -> str:
        return str(self.metadata.get("version"))


class UnavailableDependency(NamedTuple):
    """Describes a dependency that could not be fetched. Only the renders that enable it fail."""

    position: int
    """This is its index in the chart's `dependencies`."""
    message: str
    hint: str
    file: str
    line: int | None


@dataclass(frozen=True, eq=False)
class ChartSource:
    """Holds a chart's files in memory, with its dependencies built and unpacked."""

    name: str
    label: str
    """Reports print this path before the name of one of the chart's files."""
    metadata: Json
    values: Json
    """This is the chart's own values.yaml, or empty if that does not parse."""
    files: Mapping[str, bytes]
    """These are keyed by path, such as `templates/service.yaml`. Subcharts hold their own files."""
    subcharts: tuple["ChartSource", ...] = ()
    digest: str = ""
    """The digest changes whenever any file does, here or in a subchart."""
    entry: str = ""
    """For a subchart, this names its folder or archive in its parent's `charts/`."""
    vendored: bool = True
    """This is false for a subchart that its parent's `charts/` lacked, and that we added."""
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
