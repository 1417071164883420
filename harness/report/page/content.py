"""Describes what an HTML page shows. Every string here is plain text."""

from collections.abc import Sequence
from typing import NamedTuple

from harness.model import Change, Finding
from harness.report.wording import Tone


class CellStyle(NamedTuple):
    """A cell shows its state with a mark and in words too, never by colour alone."""

    mark: str
    tone: Tone
    meaning: str


class Cell(NamedTuple):
    case: str
    row: str
    column: str
    style: CellStyle


class Grid(NamedTuple):
    title: str
    cells: Sequence[Cell]
    notes: Sequence[str] = ()


class Place(NamedTuple):
    chart: str
    text: str
    cases: Sequence[str] = ()


class MissedBranch(NamedTuple):
    outcome: str
    needs: Sequence[str]


class TemplateLine(NamedTuple):
    number: int
    text: str
    never_ran: bool
    missed: Sequence[MissedBranch]
    """These missed branches start on this line."""


class TemplateFile(NamedTuple):
    name: str
    summary: str
    excerpts: Sequence[Sequence[TemplateLine]]


class ChartCoverage(NamedTuple):
    percent: float
    files: Sequence[TemplateFile]


class Card(NamedTuple):
    tone: Tone
    places: Sequence[Place]
    subject: str = ""
    tag: str = ""
    text: str = ""
    finding: Finding | None = None
    changes: Sequence[Change] = ()
    coverage: ChartCoverage | None = None


class PageSection(NamedTuple):
    title: str
    tone: Tone
    items: Sequence[Card]


class Page(NamedTuple):
    command: str
    headline: str
    tone: Tone
    subtitle: str
    grids: Sequence[Grid]
    sections: Sequence[PageSection]
