"""Finds each missing dependency: on disk, in its repository, or among the repository's other charts."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from harness.chart.dependencies import (
    CHART_NAME,
    LOCAL,
    Dependency,
    MissingDependency,
    is_complete,
    missing_dependency,
    missing_in,
    place_of,
)
from harness.chart.discovery import is_chart, load_chart
from harness.chart.files import MAX_CHART_BYTES, MAX_CHART_FILES, TOO_LARGE, Files, read_chart_files
from harness.chart.helmignore import IGNORE_FILE, ignore_rules
from harness.chart.loader import BuiltChart, metadata_of
from harness.gocompat.semver import sort_key
from harness.helm.dependencies.download import Downloader, Unavailable
from harness.helm.program import Helm
from harness.model import Chart
from harness.model.chart import UnavailableDependency
from harness.model.errors import ChartError
from harness.model.paths import dig_text
from harness.system.files import label
from harness.system.processes import ProcessStopped

_MAX_DEPTH = 15
_LOOP = re.compile(r"(/\S+?)\1{9,}")


def build(chart: Chart, siblings: Sequence[Chart], downloader: Downloader) -> BuiltChart:
    """Return the chart's files with those of the dependencies that it lacks. Raises ChartError."""
    path = local_path(chart, downloader)
    files = _read(path, downloader.helm)
    if is_complete(files, metadata_of(files) if chart.origin else chart.metadata):
        return BuiltChart(files)
    builder = _Builder(downloader, siblings)
    built = builder.build(path, files, ())
    for note in builder.stand_ins:
        downloader.announce(note)
    return built


def local_path(chart: Chart, downloader: Downloader) -> Path:
    """Return where a chart's files lie, after downloading it if need be. Raises MissingDependency."""
    try:
        return downloader.archive(chart.origin) if chart.origin else chart.path
    except Unavailable as failure:
        raise MissingDependency(f"needs {chart.origin}, but {failure.cause}", failure.hint, None) from None


def _read(path: Path, helm: Helm) -> Files:
    """Return a chart's files. If no copy can be made, Helm is asked what is wrong with the original."""
    try:
        return read_chart_files(path)
    except ChartError as error:
        with suppress(ProcessStopped):
            said = helm.run(["show", "chart", "--", path], path.parent).stderr.partition("Error: ")[2]
            if said:
                message = " ".join(said.replace(str(path), label(path)).split())
                raise ChartError(_LOOP.sub(r"\1/...", message), error.file) from None
        raise


@dataclass
class _Builder:
    downloader: Downloader
    siblings: Sequence[Chart]
    stand_ins: list[str] = field(default_factory=list, init=False)
    _bytes: int = field(default=0, init=False)
    _files: int = field(default=0, init=False)

    def build(self, path: Path, files: Files, above: tuple[Path, ...]) -> BuiltChart:
        """Add the missing dependencies to a chart. `above` holds the charts that wait for this one."""
        self._count(files, above[0] if above else path)
        built = BuiltChart(dict(files))
        unavailable: dict[Dependency, UnavailableDependency] = {}
        seen = set()
        for dependency in missing_in(files) if path.is_dir() else ():
            if not above:
                _refuse_if_ignored(dependency, path, files)
            try:
                found, is_local = self._find(dependency, path, above)
                if found not in seen:
                    subchart = self._subchart(dependency, found, (*above, path))
                    built.add(dependency.name, subchart, label(found) if is_local else None)
                    seen.add(found)
            except Unavailable as failure:
                file, line = place_of(files, dependency)
                message = f"needs {dependency}, but {failure.cause}"
                unavailable[dependency] = UnavailableDependency(
                    dependency.position, message, failure.hint, label(path / file), line
                )
        # No values can switch these off.
        if needed := [lack for entry, lack in unavailable.items() if not entry.condition and not entry.tags]:
            raise missing_dependency(needed)
        if unavailable:
            built.unavailable[""] = tuple(unavailable.values())
        return built

    def _find(self, dependency: Dependency, folder: Path, above: tuple[Path, ...]) -> tuple[Path, bool]:
        """Return a dependency's folder or archive, and whether that is one of the user's."""
        if dependency.repository.startswith(LOCAL):
            local = next(filter(is_chart, dependency.local_folders(folder)), None)
            if found := local or self.downloader.mirrored(dependency.reference):
                return found, local is not None
            hint = "correct the path: it is relative to the chart's folder"
            raise Unavailable(f"there is no chart at {dependency.repository}", hint)
        if not dependency.repository:
            raise Unavailable(
                "it is not in charts/ and names no repository", "add its `repository`, or put it in charts/"
            )
        try:
            return self.downloader.archive(dependency.reference), False
        except Unavailable as failure:
            sibling = self._sibling(dependency, folder, above)
            if sibling is None:
                raise
            self.stand_ins.append(f"using {sibling.label} as {dependency}, since {failure.cause}")
            return sibling.path, True

    def _sibling(self, dependency: Dependency, folder: Path, above: tuple[Path, ...]) -> Chart | None:
        """Return the chart of this repository that has the locked version, or else the newest allowed."""
        # A run on one chart knows no others, but they mostly lie next to it.
        beside = folder.parent / dependency.name
        neighbours = (
            [load_chart(beside)] if CHART_NAME.fullmatch(dependency.name) and is_chart(beside) else []
        )
        fitting = [
            chart
            for chart in (*self.siblings, *neighbours)
            if chart.name == dependency.name
            and chart.path not in (*above, folder)
            and dependency._replace(constraint=dependency.constraint or "*").allows(chart.version)
        ]
        return max(
            fitting,
            key=lambda chart: (chart.version == dependency.locked, sort_key(chart.version)),
            default=None,
        )

    def _subchart(self, dependency: Dependency, path: Path, above: tuple[Path, ...]) -> BuiltChart:
        if len(above) > _MAX_DEPTH or path.resolve() in [chart.resolve() for chart in above]:
            raise Unavailable("the charts depend on each other in a circle", "remove one of the dependencies")
        try:
            built = self.build(path, _read(path, self.downloader.helm), above)
        except MissingDependency as nested:
            raise Unavailable(f"{label(path)} {nested.cause}", nested.hint) from None
        metadata = metadata_of(built.files)
        name, version = dig_text(metadata, "name"), str(metadata.get("version"))
        if name != dependency.name or not dependency.allows(version):
            raise Unavailable(
                f"{dependency.repository} holds {f'{name} {version}' if name else 'no valid Chart.yaml'}",
                "make the dependency's name and version match that chart",
            )
        return built

    def _count(self, files: Files, root: Path) -> None:
        """Enforce the size limit: charts that each need the next one twice would grow without end."""
        self._files += len(files)
        self._bytes += sum(map(len, files.values()))
        if self._files > MAX_CHART_FILES or self._bytes > MAX_CHART_BYTES:
            raise ChartError(f"with its dependencies, the chart {TOO_LARGE}", label(root))


def _refuse_if_ignored(dependency: Dependency, path: Path, files: Files) -> None:
    """Raise MissingDependency if .helmignore would hide the archive that `helm dependency build` writes."""
    archive = f"charts/{dependency.name}-{dependency.example_version}.tgz"
    if ignore_rules(files.get(IGNORE_FILE, b"")).leaves_out(archive):
        file, line = place_of(files, dependency)
        message = f"needs {dependency}, but .helmignore hides {archive} from Helm"
        raise MissingDependency(message, "remove that pattern from .helmignore", line, label(path / file))
