"""Finds each missing dependency: on disk, in its repository, or among the repository's other charts."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness.chart.built import Built
from harness.chart.dependencies import (
    Dependency,
    MissingDependency,
    Unavailable,
    is_complete,
    missing_in,
    place_of,
    version_of,
)
from harness.chart.discovery import is_chart, load_chart
from harness.chart.files import MAX_CHART_BYTES, MAX_CHART_FILES, Files, read_chart_files
from harness.chart.loader import metadata_of
from harness.gocompat.semver import sort_key
from harness.helm.dependencies.download import Downloader
from harness.model import Chart, HarnessError
from harness.model.paths import dig_text
from harness.system.files import label

_LOCAL = "file://"
_MAX_DEPTH = 15


def build(chart: Chart, siblings: Sequence[Chart], downloader: Downloader) -> Built:
    """The chart's files, and those of the dependencies that it lacks. Raises MissingDependency."""
    files = read_chart_files(chart.path)
    if is_complete(files, chart.metadata):
        return Built(files, {})
    builder = _Builder(downloader, siblings)
    built = builder.build(chart.path, files, ())
    for note in builder.stand_ins:
        downloader.announce(note)
    return built


@dataclass
class _Builder:
    downloader: Downloader
    siblings: Sequence[Chart]
    stand_ins: list[str] = field(default_factory=list, init=False)
    _bytes: int = field(default=0, init=False)
    _files: int = field(default=0, init=False)

    def build(self, path: Path, files: Files, above: tuple[Path, ...]) -> Built:
        """`above` holds the charts that wait for this one."""
        self._count(files, above[0] if above else path)
        built = Built(dict(files), {})
        failures: list[tuple[Dependency, Unavailable]] = []
        seen = set()
        for dependency in missing_in(files) if path.is_dir() else ():
            try:
                found, is_local = self._find(dependency, path, above)
                if found not in seen:
                    seen.add(found)
                    subchart = self._subchart(dependency, found, (*above, path))
                    built.add(dependency.name, subchart, label(found) if is_local else None)
            except Unavailable as failure:
                failures.append((dependency, failure))
        if failures:
            message = "; ".join(
                f"needs {dependency}, but {failure.cause}" for dependency, failure in failures
            )
            line, file = place_of(files, failures[0][0])
            raise MissingDependency(message, failures[0][1].hint, line, label(path / file))
        return built

    def _find(self, dependency: Dependency, folder: Path, above: tuple[Path, ...]) -> tuple[Path, bool]:
        """Its folder or archive, and whether that is one of the user's."""
        if dependency.repository.startswith(_LOCAL):
            return _local_folder(dependency, folder), True
        if not dependency.repository:
            raise Unavailable(
                "it is not in charts/ and names no repository", "add its `repository`, or put it in charts/"
            )
        try:
            return self.downloader.archive(dependency), False
        except Unavailable as failure:
            sibling = self._sibling(dependency, folder, above)
            if sibling is None:
                raise
            self.stand_ins.append(f"using {sibling.label} as {dependency}, since {failure.cause}")
            return sibling.path, True

    def _sibling(self, dependency: Dependency, folder: Path, above: tuple[Path, ...]) -> Chart | None:
        """The locked version if the repository has it, or else the newest that the chart allows."""

        def version(chart: Chart) -> str:
            return str(chart.metadata.get("version"))

        # A run on one chart knows no others, but they mostly lie next to it.
        beside = folder.parent / dependency.name
        neighbours = [load_chart(beside)] if dependency.has_plain_name and is_chart(beside) else []
        fitting = [
            chart
            for chart in (*self.siblings, *neighbours)
            if chart.name == dependency.name
            and chart.path not in (*above, folder)
            and dependency._replace(constraint=dependency.constraint or "*").allows(version(chart))
        ]
        return max(
            fitting,
            key=lambda chart: (version(chart) == dependency.locked, sort_key(version(chart))),
            default=None,
        )

    def _subchart(self, dependency: Dependency, path: Path, above: tuple[Path, ...]) -> Built:
        if len(above) > _MAX_DEPTH or path.resolve() in [chart.resolve() for chart in above]:
            raise Unavailable("the charts depend on each other in a circle", "remove one of the dependencies")
        try:
            built = self.build(path, read_chart_files(path), above)
        except MissingDependency as nested:
            raise Unavailable(f"{label(path)} {nested.cause}", nested.hint) from None
        name, version = dig_text(metadata_of(built.files), "name"), version_of(built.files)
        if name != dependency.name or not dependency.allows(version):
            raise Unavailable(
                f"{dependency.repository} holds {f'{name} {version}' if name else 'no valid Chart.yaml'}",
                "make the dependency's name and version match that chart",
            )
        return built

    def _count(self, files: Files, root: Path) -> None:
        """Charts that each need the next one twice would grow without end."""
        self._files += len(files)
        self._bytes += sum(map(len, files.values()))
        if self._files > MAX_CHART_FILES or self._bytes > MAX_CHART_BYTES:
            limits = f"{MAX_CHART_BYTES >> 20} MB or {MAX_CHART_FILES:,} files"
            raise HarnessError(
                f"with its dependencies, the chart holds more than the limit of {limits}", label(root)
            )


def _local_folder(dependency: Dependency, folder: Path) -> Path:
    relative = dependency.repository.removeprefix(_LOCAL)
    # From a symlinked chart, `..` may mean the link's parent or the real one.
    for start in folder, folder.resolve():
        found = Path(os.path.normpath(start / relative))
        if os.path.isfile(found / "Chart.yaml"):  # noqa: PTH113 - Path.is_file raises on a name that is too long
            return found
    raise Unavailable(
        f"there is no chart at {dependency.repository}",
        "correct the path: it is relative to the chart's folder",
    )
