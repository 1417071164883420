"""Defines the values that a user gives a chart, before and after their files are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from harness.model.paths import FieldPath, Json

# In the order in which Helm applies them, whatever their order on the command line.
SET_FLAGS = ("--set-json", "--set", "--set-string", "--set-file", "--set-literal")


class Override(NamedTuple):
    """One entry of `set:`. A map is merged into what is there, and the empty path means the top level."""

    path: FieldPath
    value: Any
    places: tuple[tuple[FieldPath, str, int], ...] = ()
    """The path of each scalar in it, with the file and line that wrote it."""


class InlineValues(NamedTuple):
    """Values that stand inside another file, such as a HelmRelease."""

    file: str
    text: str
    """The lines of the file that spell them, at their own line numbers; empty if those aren't known."""
    data: Json


class SetArgument(NamedTuple):
    """One of SET_FLAGS with its argument, as the user typed it."""

    flag: str
    text: str


@dataclass(frozen=True)
class Values:
    """Where a case's values come from. The files apply first, then the overrides, then the arguments."""

    files: tuple[Path | InlineValues, ...] = ()
    overrides: tuple[Override, ...] = ()
    arguments: tuple[SetArgument, ...] = ()
    skips_schema: bool = False
    """Whether Helm is told not to hold them to the chart's values.schema.json."""

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(file for file in self.files if isinstance(file, Path))

    def __add__(self, later: "Values") -> "Values":
        return Values(
            self.files + later.files,
            self.overrides + later.overrides,
            self.arguments + later.arguments,
            self.skips_schema or later.skips_schema,
        )

    def __bool__(self) -> bool:
        return bool(self.files or self.overrides or self.arguments)


@dataclass(frozen=True)
class LoadedValues:
    """A case's values with their files read, ready to be passed to Helm."""

    merged: Json = field(default_factory=dict)
    """All that the user passed, without the chart's defaults."""
    texts: Mapping[str, str] = field(default_factory=dict)
    """The text of each values file, by the path that reports print."""
    assigned: tuple[FieldPath, ...] = ()
    """The keys that an override or an argument sets, and that therefore don't come from a file."""
    helm_flags: tuple[str, ...] = ()
    helm_files: Mapping[str, bytes] = field(default_factory=dict)
    """The files that `helm_flags` name, to be written to Helm's working folder."""
