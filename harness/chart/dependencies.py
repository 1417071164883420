"""The dependencies that a chart declares, and which of them its charts/ folder lacks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from harness.chart.files import Files, unpack
from harness.chart.loader import metadata_of
from harness.gocompat import yaml
from harness.gocompat.semver import satisfies
from harness.model import ChartSource, HarnessError, Json
from harness.model.paths import dig, dig_list, dig_text
from harness.system.files import decode

_ARCHIVE = re.compile(r"charts/([^/]+?)-v?\d+\.\d+\.\d+[^/]*\.tgz")


class MissingDependency(HarnessError):
    """The chart can't be rendered. `file` is its Chart.yaml, or its requirements.yaml."""

    def __init__(self, message: str, hint: str, line: int | None, file: str | None = None) -> None:
        super().__init__(message, file, line)
        self.args = message, hint, line, file
        self.hint = hint


class Unavailable(Exception):
    """Why one dependency can't be had, and what to do about it."""

    def __init__(self, cause: str, hint: str) -> None:
        super().__init__(cause, hint)
        self.cause, self.hint = cause, hint


class Dependency(NamedTuple):
    """One entry of a chart's `dependencies`."""

    name: str
    constraint: str
    repository: str
    position: int
    alias: str = ""
    condition: str = ""
    tags: tuple[str, ...] = ()
    imports: tuple[object, ...] = ()
    """Its `import-values`, as written."""
    locked: str = ""
    """The version in the lock file, unless the chart has outgrown it."""

    @property
    def key(self) -> str:
        """The name that the subchart has in the release, and the key of its values."""
        return self.alias or self.name

    def condition_paths(self, scope: tuple[str, ...]) -> list[tuple[str, ...]]:
        """Return the paths of the values in its condition, for a parent chart whose values lie at `scope`."""
        # Helm keeps a space after a comma as part of the key.
        return [(*scope, *text.split(".")) for text in self.condition.split(",") if text]

    @property
    def tag_paths(self) -> list[tuple[str, ...]]:
        return [("tags", tag) for tag in self.tags]

    @property
    def wanted(self) -> str:
        return self.locked or self.constraint

    @property
    def has_plain_name(self) -> bool:
        return bool(re.fullmatch(r"\w[\w.-]{0,200}", self.name))

    def allows(self, version: str) -> bool:
        try:
            return not self.constraint or satisfies(version, self.constraint)
        except ValueError:
            return False

    def accepts(self, subchart: ChartSource) -> bool:
        """Return whether Helm takes a subchart for this entry, which it never does without a `version`."""
        return self.name == subchart.name and bool(self.constraint) and self.allows(subchart.version)

    def __str__(self) -> str:
        return f"{self.name} {self.wanted}".strip()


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
            imports=tuple(dig_list(entry, "import-values")),
        )
        for position, entry in enumerate(dig_list(metadata, "dependencies"))
        if _text(entry, "name")
    ]


def missing_in(files: Files) -> list[Dependency]:
    """Like Helm, this takes a chart of the right name in charts/, whatever its version."""
    present = {
        _name_of(entry, files)
        for entry in {name.split("/")[1] for name in files if name.startswith("charts/")}
    }
    return [dependency for dependency in _declared(files) if dependency.name not in present]


def is_complete(files: Files, metadata: Json) -> bool:
    """A quick look at the names in charts/. False means that `missing_in` must tell."""
    needed = {dig_text(entry, "name") for entry in dig_list(metadata, "dependencies")}
    for name in files if needed else ():
        if archive := _ARCHIVE.fullmatch(name):
            needed.discard(archive[1])
    return not needed


def place_of(files: Files, dependency: Dependency) -> tuple[int | None, str]:
    """The line and the file that declare a dependency."""
    file = "requirements.yaml" if dig(_document(files, "requirements.yaml"), "dependencies") else "Chart.yaml"
    return yaml.line_of(decode(files[file], file), ("dependencies", dependency.position)), file


def version_of(files: Files) -> str:
    return _text(metadata_of(files), "version")


def _declared(files: Files) -> Iterator[Dependency]:
    locks = [
        *dig_list(_document(files, "Chart.lock"), "dependencies"),
        *dig_list(_document(files, "requirements.lock"), "dependencies"),
    ]
    for dependency in declared_dependencies(metadata_of(files)):
        # The same chart may be listed twice, under aliases; the lock file keeps the order.
        candidates = (
            _text(lock, "version")
            for lock in (dig(locks, dependency.position), *locks)
            if dig_text(lock, "name") == dependency.name
        )
        yield dependency._replace(locked=next(filter(dependency.allows, candidates), ""))


def _name_of(entry: str, files: Files) -> str:
    if entry.startswith(("_", ".")):
        return ""
    if entry.endswith(".tgz") and f"charts/{entry}" in files:
        return _chart_name(unpack(files[f"charts/{entry}"], f"charts/{entry}"))
    return _chart_name({"Chart.yaml": files.get(f"charts/{entry}/Chart.yaml", b"")})


def _chart_name(files: Files) -> str:
    return dig_text(metadata_of(files), "name")


def _document(files: Files, name: str) -> object:
    try:
        return yaml.load(decode(files.get(name, b""), name))
    except (yaml.YamlError, HarnessError):
        return None


def _text(entry: object, field: str) -> str:
    """`version: 2` is a number in YAML, and a constraint to Helm."""
    value = dig(entry, field)
    return str(value).strip() if isinstance(value, str | int | float) else ""
