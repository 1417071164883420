"""What the analysis writes down as it reads templates."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from harness.model import ChartSource
from harness.template.analysis.conditions import Condition, ValuePath, any_of, both
from harness.template.analysis.symbols import Symbolic
from harness.template.syntax.tree import Tag

MAX_CALLERS = 12


class How(Enum):
    """What a template does with a value."""

    TESTED = auto()
    """Only asked whether it is there or empty; every other use but RANGED may read all that lies below."""
    RANGED = auto()
    KEYED = auto()
    """As a map whose keys matter."""
    LISTED = auto()
    """As a list."""
    DUMPED = auto()
    """By `toYaml` or the like."""
    PRINTED = auto()
    QUOTED = auto()
    TEXT = auto()
    """By a function that takes only strings."""
    NUMBER = auto()
    OTHER = auto()


class File(NamedTuple):
    chart: ChartSource
    name: str

    @property
    def label(self) -> str:
        return self.chart.label_of(self.name)


@dataclass(eq=False)
class Frame:
    """One reading of a file, or of a named template with one argument."""

    file: File
    start: int
    """Where its `define` begins in the file, or FILE_OFFSET."""
    entry: Condition = False
    """When it runs with no caller."""
    callers: list["Site"] = field(default_factory=list)
    output: Symbolic = ()
    height: int = 1
    """The length of the longest chain of calls that starts here."""

    @cached_property
    def guard(self) -> Condition:
        return any_of((self.entry, *(site.guard for site in self.callers[:MAX_CALLERS])))


class Site(NamedTuple):
    """A tag, and when it runs."""

    frame: Frame
    tag: Tag
    local_guard: Condition

    @property
    def guard(self) -> Condition:
        return both(self.frame.guard, self.local_guard)


class Use(NamedTuple):
    path: ValuePath
    how: How
    site: Site


class Branch(NamedTuple):
    """An arm of a control or, if not `taken`, the case that none of its arms runs."""

    site: Site
    taken: bool


class Demand(NamedTuple):
    """A `required` or a `fail`: the chart refuses to render when `site` runs and `needs` does not hold."""

    site: Site
    needs: Condition
