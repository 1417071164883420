"""Writes the diff for a terminal."""

from collections.abc import Iterator
from itertools import chain, groupby

from harness.report.diff.model import (
    ChangeGroup,
    DiffReport,
    Highlight,
    Topic,
    describe_objects,
    describe_places,
)
from harness.report.findings import finding_lines
from harness.report.terminal import paint, printable
from harness.snapshot.changes import change_lines

_TONES = {"bad": "red", "warn": "yellow", "good": "green", "info": "cyan"}
_SIGNS = {"+": "green", "-": "removed", "@": "cyan"}
_MOST_CRD_LINES = 60
_LISTED = (Topic.DEFAULTS, Topic.ANNOUNCED)


def write(report: DiffReport) -> str:
    blocks: list[list[str]] = []
    for topic in report.topics:
        highlights = report.highlights_of(topic)
        lines = list(_listing(highlights) if topic in _LISTED else chain(*map(_highlight, highlights)))
        blocks.append([paint(topic.title, _TONES[topic.tone]), *(f"  {line}" for line in lines)])
    blocks += [list(_group(group)) for group in report.groups]
    blocks.append(
        [
            f"{paint(chart.chart, 'bold')}: {printable('; '.join([chart.tally, *chart.notes]))}"
            for chart in report.charts
            if chart.touched
        ]
    )
    blocks.append([paint(note, "yellow") for note in report.notes])
    blocks.append([f"{report.headline}. " + paint(f"Compared with {report.base_label}.", "dim")])
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _listing(highlights: list[Highlight]) -> Iterator[str]:
    """Yield one line for each highlight, and name the cases once for each run of them."""
    for places, some in groupby(highlights, lambda highlight: highlight.places):
        yield from (printable(highlight.text) for highlight in some)
        yield from (f"  {paint(place, 'dim')}" for place in describe_places(places))


def _highlight(highlight: Highlight) -> Iterator[str]:
    places = describe_places(highlight.places)
    if highlight.finding and highlight.topic is not Topic.FIXED:
        yield from finding_lines(highlight.finding, "; ".join(places))
        return
    rule = f"{highlight.finding.rule}: " if highlight.finding else ""
    subject = describe_objects(highlight.places)
    yield (f"{paint(subject, 'bold')}: " if subject else "") + printable(rule + highlight.text)
    yield from (f"  {paint(place, 'dim')}" for place in places)


def _group(group: ChangeGroup) -> Iterator[str]:
    yield paint(f"{group.status} {group.subject}", "bold")
    yield from (f"  {paint(place, 'dim')}" for place in describe_places(group.places))
    if group.compared_with:
        yield f"  {paint(f'new here, so compared with {group.compared_with}', 'dim')}"
    lines = list(change_lines(group.changes))
    shown = lines[:_MOST_CRD_LINES] if group.is_crd else lines
    for line in shown:
        yield f"  {paint(line, _SIGNS[line[0]]) if line[0] in _SIGNS else printable(line)}"
    if more := len(lines) - len(shown):
        yield f"  {paint(f'… and {more:,} more lines, which --format html or json shows', 'dim')}"
