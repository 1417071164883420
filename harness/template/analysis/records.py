"""Defines the records that the analysis makes as it reads templates."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from harness.model import ChartSource
from harness.template.analysis.conditions import Condition, ValuePath, any_of, both
from harness.template.analysis.symbols import Symbolic
from harness.template.syntax.tree import Tag

MAX_CALLERS = 12


class UseKind(Enum):
    """A use kind says what a template does with a value."""

    TESTED = auto()
    """The value is only tested for being set. Any other use but RANGED may read all that is below it."""
    RANGED = auto()
    KEYED = auto()
    """The value is used as a map whose keys matter."""
    LISTED = auto()
    """The value is used as a list."""
    DUMPED = auto()
    """The value is serialised by `toYaml` or the like."""
    PRINTED = auto()
    QUOTED = auto()
    TEXT = auto()
    """The value is passed to a function that takes only strings."""
    NUMBER = auto()
    OTHER = auto()


class AnalysedFile(NamedTuple):
    chart: ChartSource
    name: str

    @property
    def label(self) -> str:
        return self.chart.label_of(self.name)


@dataclass(eq=False)
class Invocation:
    """An invocation is one symbolic run of a file, or of a named template with one argument."""

    file: AnalysedFile
    start: int
    """This is the offset of its `define` in the file, or FILE_OFFSET for a whole file."""
    entry: Condition = False
    """This is the condition under which Helm runs it directly, with no caller."""
    callers: list["TagSite"] = field(default_factory=list)
    output: Symbolic = ()
    height: int = 1
    """This is the length of the longest chain of calls that starts here."""
    asks_cluster: bool = False
    """This is True if it, or a template that it calls, asks about the cluster or the release's history."""

    @cached_property
    def guard(self) -> Condition:
        return any_of((self.entry, *(site.guard for site in self.callers[:MAX_CALLERS])))


class TagSite(NamedTuple):
    """A tag site is a tag in one invocation, with the condition under which it runs there."""

    frame: Invocation
    tag: Tag
    local_guard: Condition

    @property
    def guard(self) -> Condition:
        return both(self.frame.guard, self.local_guard)


class Use(NamedTuple):
    path: ValuePath
    kind: UseKind
    site: TagSite


class BranchSite(NamedTuple):
    """A branch site is an arm of a control or, if not `taken`, the case that none of its arms runs."""

    site: TagSite
    taken: bool


class Demand(NamedTuple):
    """A demand is a `required` or `fail`: the render stops when `site` runs and `needs` does not hold."""

    site: TagSite
    needs: Condition
