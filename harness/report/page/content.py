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


class Card(NamedTuple):
    tone: Tone
    cases: Sequence[str]
    where: Sequence[str]
    subject: str = ""
    tag: str = ""
    text: str = ""
    finding: Finding | None = None
    changes: Sequence[Change] = ()
    lines: Sequence[str] = ()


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
