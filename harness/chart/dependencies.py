"""Reads the dependencies that a chart declares, and finds those that its charts/ folder lacks."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from harness.chart.files import Files
from harness.chart.loader import metadata_of, read_mapping, subchart_files
from harness.gocompat import yaml
from harness.gocompat.semver import satisfies
from harness.model import ChartReference, ChartSource, Json
from harness.model.chart import UnavailableDependency
from harness.model.errors import ChartError
from harness.model.paths import dig, dig_list, dig_text
from harness.system.files import decode

LOCAL = "file://"
CHART_NAME = re.compile(r"\w[\w.-]{0,200}")
_ARCHIVE = re.compile(r"charts/([^/]+?)-v?\d+\.\d+\.\d+[^/]*\.tgz")


class MissingDependency(ChartError):
    """The chart can't be rendered without a dependency. `file` is its Chart.yaml or requirements.yaml."""

    def __init__(self, message: str, hint: str, line: int | None, file: str | None = None) -> None:
        super().__init__(message, file, line)
        self.args = message, hint, line, file
        self.hint = hint


def missing_dependency(unavailable: Sequence[UnavailableDependency]) -> MissingDependency:
    """Return one error for all of these dependencies, placed at the first."""
    first = unavailable[0]
    message = "; ".join(dependency.message for dependency in unavailable)
    return MissingDependency(message, first.hint, first.line, first.file)


class Dependency(NamedTuple):
    """Describes one entry of the `dependencies` in Chart.yaml."""

    name: str
    constraint: str
    repository: str
    position: int
    alias: str = ""
    condition: str = ""
    tags: tuple[str, ...] = ()
    imports: tuple[tuple[str, str], ...] = ()
    """Each `import-values` entry is a pair of dotted paths: in the subchart, and in the parent."""
    locked: str = ""
    """This is the version in the lock file, or empty if the constraint no longer allows it."""

    @property
    def key(self) -> str:
        """Return the subchart's alias or else its name, which is also the key of its values."""
        return self.alias or self.name

    def condition_paths(self, scope: tuple[str, ...]) -> list[tuple[str, ...]]:
        """Return the paths of the values in its condition, for a parent chart whose values lie at `scope`."""
        # Helm keeps a space after a comma as part of the key.
        return [(*scope, *text.split(".")) for text in self.condition.split(",") if text]

    @property
    def tag_paths(self) -> list[tuple[str, ...]]:
        return [("tags", tag) for tag in self.tags]

    @property
    def reference(self) -> ChartReference:
        return ChartReference(self.name, self.repository, self.locked or self.constraint)

    @property
    def example_version(self) -> str:
        """Return a version that the constraint allows, searching at and just above its bounds."""
        candidates = re.findall(r"\d+\.\d+\.\d+[\w.+-]*", self.reference.version)
        for bound in [*re.findall(r"\d+(?:\.\d+){0,2}", self.reference.version), "0"]:
            major, minor, patch, *_ = *map(int, bound.split(".")), 0, 0
            candidates += [f"{major}.{minor}.{patch}", f"{major}.{minor}.{patch + 1}"]
            candidates += [f"{major}.{minor + 1}.0", f"{major + 1}.0.0"]
        return next(filter(self.allows, candidates), "0.0.0")

    def local_folders(self, chart: Path) -> list[Path]:
        """Return the folders that its `file://` path may mean, since a linked chart has two parents."""
        relative = self.repository.removeprefix(LOCAL)
        return [Path(os.path.normpath(start / relative)) for start in (chart, chart.resolve())]

    def allows(self, version: str) -> bool:
        try:
            return not self.constraint or satisfies(version, self.constraint)
        except ValueError:
            return False

    def accepts(self, subchart: ChartSource) -> bool:
        """Return whether Helm takes a subchart for this entry, which it never does without a `version`."""
        return self.name == subchart.name and bool(self.constraint) and self.allows(subchart.version)

    def __str__(self) -> str:
        return str(self.reference)


def declared_dependencies(metadata: Json) -> list[Dependency]:
    """Return the dependencies in a chart's metadata."""
    return [
        Dependency(
            name=_text(entry, "name"),
            constraint=_text(entry, "version"),
            repository=_text(entry, "repository"),
            position=position,
            alias=_text(entry, "alias"),
            condition=_text(entry, "condition"),
            tags=tuple(map(str, dig_list(entry, "tags"))),
            imports=tuple(map(_import_paths, dig_list(entry, "import-values"))),
        )
        for position, entry in enumerate(dig_list(metadata, "dependencies"))
        if _text(entry, "name")
    ]


def _import_paths(entry: object) -> tuple[str, str]:
    if isinstance(entry, str):
        return f"exports.{entry}", "."
    return dig_text(entry, "child"), dig_text(entry, "parent")


def missing_in(files: Files) -> list[Dependency]:
    """Return the dependencies that charts/ lacks. Like Helm, this goes by name, whatever the version."""
    present = {dig_text(metadata_of(subchart), "name") for subchart in subchart_files(files, []).values()}
    present |= _archive_names(files)
    return [dependency for dependency in _with_locked_versions(files) if dependency.name not in present]


def is_complete(files: Files, metadata: Json) -> bool:
    """Return whether each dependency has an archive in charts/. This is quicker than `missing_in`."""
    return {dependency.name for dependency in declared_dependencies(metadata)} <= _archive_names(files)


def _archive_names(files: Files) -> set[str]:
    return {archive[1] for archive in map(_ARCHIVE.fullmatch, files) if archive}


def place_of(files: Mapping[str, bytes], dependency: Dependency) -> tuple[str, int | None]:
    """Return the file and the line that declare a dependency."""
    in_requirements = read_mapping(files.get("requirements.yaml", b"")).get("dependencies")
    file = "requirements.yaml" if in_requirements else "Chart.yaml"
    return file, yaml.line_of(decode(files[file], file), ("dependencies", dependency.position))


def lock_file(files: Mapping[str, bytes]) -> str | None:
    """Return the name of the lock file that Helm goes by, if the chart has one."""
    return next((name for name in ("requirements.lock", "Chart.lock") if name in files), None)


def _with_locked_versions(files: Files) -> Iterator[Dependency]:
    locks = declared_dependencies(read_mapping(files.get(lock_file(files) or "", b"")))
    for dependency in declared_dependencies(metadata_of(files)):
        # The same chart may be listed twice, under aliases; the lock file keeps the order.
        ordered = sorted(locks, key=lambda lock: lock.position != dependency.position)
        candidates = (lock.constraint for lock in ordered if lock.name == dependency.name)
        yield dependency._replace(locked=next(filter(dependency.allows, candidates), ""))


def _text(entry: object, field: str) -> str:
    """Return a field as text: `version: 2` is a number in YAML, and a constraint to Helm."""
    value = dig(entry, field)
    return str(value).strip() if isinstance(value, str | int | float) else ""
