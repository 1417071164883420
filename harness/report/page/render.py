"""Fills the page's template."""

import base64
import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from harness.model import Change, format_path
from harness.report.page.content import Grid, Page
from harness.report.terminal import printable_lines
from harness.report.wording import count, describe_origin, location
from harness.snapshot.changes import change_blocks
from harness.snapshot.sequences import common_ends

_WORD = re.compile(r"\w+|.")
# Longer changes start folded.
_SHORT_LINES = 60
_TONES = ("bad", "warn", "info", "good", "quiet")

Line = tuple[str, str, str]
"""A line is split into the text before the part that changed, that part, and the text after it."""


def render(page: Page) -> str:
    template, style, script = (
        Path(__file__).with_name(name).read_text("utf-8") for name in ("page.html", "style.css", "script.js")
    )
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable_lines(value) if type(value) is str else value,
    )
    page = page._replace(grids=_worst_first(page))
    cells = [cell for grid in page.grids for cell in grid.cells]
    styles = Counter(cell.style for cell in cells)
    return environment.from_string(template).render(
        page=page,
        style=Markup(style),
        script=Markup(script),
        policy=f"default-src 'none'; style-src '{_hash(style)}'; script-src '{_hash(script)}'",
        legend=sorted(styles.items(), key=lambda pair: _TONES.index(pair[0].tone)),
        case_numbers={cell.case: str(number) for number, cell in enumerate(cells)},
        chart_numbers={grid.title: str(number) for number, grid in enumerate(page.grids)},
        is_short=_is_short,
        table=_table,
        rows=_rows,
        format_path=format_path,
        location=location,
        describe_origin=describe_origin,
        count=count,
    )


def _worst_first(page: Page) -> list[Grid]:
    """Order the charts by their failed cases and errors, then by their warnings, then by their changes."""
    cards = (card for section in page.sections for card in section.items if not card.changes)
    findings = Counter((place.chart, card.tone) for card in cards for place in card.places)

    def rank(grid: Grid) -> list[tuple[int, int]]:
        cells = Counter(cell.style.tone for cell in grid.cells)
        return [(-cells[tone], -findings[grid.title, tone]) for tone in ("bad", "warn", "info")]

    return sorted(page.grids, key=rank)


def _hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _table(grid: Grid) -> tuple[list[str], dict[str, list[object]]]:
    columns = sorted({cell.column for cell in grid.cells})
    cells = {(cell.row, cell.column): cell for cell in grid.cells}
    return columns, {row: [cells.get((row, column)) for column in columns] for row, _ in cells}


def _is_short(changes: Sequence[Change]) -> bool:
    breaks = sum(max((side or "").count("\n") for side in (old, new)) for _, old, new in changes)
    return len(changes) + breaks <= _SHORT_LINES


def _rows(change: Change) -> Iterator[tuple[bool | Line | None, ...]]:
    """Yield each row of a side-by-side diff: whether it is unchanged, and its two sides."""
    for equal, old, new in change_blocks(change):
        for left, right in zip_longest(old, new):
            if equal or left is None or right is None:
                yield equal, *(None if line is None else (line, "", "") for line in (left, right))
            else:
                one, other = _WORD.findall(left), _WORD.findall(right)
                yield False, _marked(one, *common_ends(one, other)), _marked(other, *common_ends(one, other))


def _marked(words: list[str], start: int, end: int) -> Line:
    stop = len(words) - end
    return "".join(words[:start]), "".join(words[start:stop]), "".join(words[stop:])
