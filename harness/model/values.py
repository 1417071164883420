"""Defines the values that a user gives a chart, before and after their files are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from harness.model.paths import FieldPath, Json

# In the order in which Helm applies them, whatever their order on the command line.
SET_FLAGS = ("--set-json", "--set", "--set-string", "--set-file", "--set-literal")


class Override(NamedTuple):
    """Holds one entry of `set:`. A map is merged into what is there; an empty path is the top level."""

    path: FieldPath
    value: Any
    places: tuple[tuple[FieldPath, str, int], ...] = ()
    """This gives the path of each scalar in the value, with the file and line that wrote it."""


class InlineValues(NamedTuple):
    """Holds values that are written inside another file, such as a HelmRelease."""

    file: str
    text: str
    """These are the file's lines that hold the values, at their own numbers, or empty if unknown."""
    data: Json


class SetArgument(NamedTuple):
    """Holds one of SET_FLAGS with its argument, as the user typed it."""

    flag: str
    text: str


@dataclass(frozen=True)
class Values:
    """Lists the sources of a case's values. Files apply first, then overrides, then arguments."""

    files: tuple[Path | InlineValues, ...] = ()
    overrides: tuple[Override, ...] = ()
    arguments: tuple[SetArgument, ...] = ()
    skips_schema: bool = False
    """If this is true, Helm does not validate the values against values.schema.json."""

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
    """Holds a case's values with their files read, ready to be passed to Helm."""

    merged: Json = field(default_factory=dict)
    """These are all the values that the user passed, without the chart's defaults."""
    texts: Mapping[str, str] = field(default_factory=dict)
    """This maps the path of each values file, as reports print it, to its text."""
    assigned: tuple[FieldPath, ...] = ()
    """These keys are set by an override or an argument, and not by a file."""
    helm_flags: tuple[str, ...] = ()
    helm_files: Mapping[str, bytes] = field(default_factory=dict)
    """`helm_flags` name these files, which must be written to Helm's working folder."""
