"""Writes the diff as Markdown, for a pull-request comment or a job summary."""

from harness.report.diff.model import (
    ChangeGroup,
    DiffReport,
    Highlight,
    Topic,
    describe_objects,
    describe_places,
)
from harness.report.findings import finding_markdown
from harness.report.markup import CommentSection, code, code_block, collapsible, fit_comment, prose, table
from harness.snapshot.changes import change_lines

_MOST_LINES = 120
_MOST_CRD_LINES = 40
_MOST_PLACES = 8
# A diff of no more lines than this is shown unfolded.
_SHORT = 60


def write(report: DiffReport) -> str:
    opening = f"### helm-harness diff\n\n**{report.headline}.** "
    opening += f"Compared with {code(report.base_label)}.\n"
    opening += "".join(f"\n{prose(note)}\n" for note in report.notes)
    if report.topics:
        counts = [str(len(report.highlights_of(topic))) for topic in report.topics]
        opening += "\n" + table([topic.title for topic in report.topics], [counts])
    if touched := [chart for chart in report.charts if chart.touched]:
        rows = [(code(chart.chart), chart.tally, prose("; ".join(chart.notes))) for chart in touched]
        opening += "\n" + table(("Chart", "Cases", "Notes"), rows)
    parts = [CommentSection(topic.title, [*map(_highlight, report.highlights_of(topic))]) for topic in Topic]
    lines = [list(change_lines(group.changes)) for group in report.groups]
    short = sum(map(len, lines)) <= _SHORT
    parts.append(
        CommentSection("Changes", [_group(*pair, short) for pair in zip(report.groups, lines, strict=True)])
    )
    return fit_comment(opening, parts, "helm-harness diff --format html")


def _highlight(highlight: Highlight) -> str:
    places = _some(describe_places(highlight.places))
    if highlight.finding:
        return finding_markdown(highlight.finding, "; ".join(places), brief=highlight.topic is Topic.FIXED)
    subject = describe_objects(highlight.places)
    text = (code if highlight.topic in (Topic.IMAGE, Topic.DEFAULTS) else prose)(highlight.text)
    return f"- {f'{code(subject)}: ' if subject else ''}{text}<br>{prose('; '.join(places))}\n"


def _group(group: ChangeGroup, lines: list[str], shown: bool) -> str:
    places = [prose(place) for place in _some(describe_places(group.places))]
    if group.compared_with:
        places.append(f"New, so compared with {code(group.compared_with)}")
    most = _MOST_CRD_LINES if group.is_crd else _MOST_LINES
    body = "<br>".join(places) + "\n\n" + code_block(lines, most)
    return collapsible(group.status.capitalize(), group.subject, body, shown=shown)


def _some(places: list[str]) -> list[str]:
    more = len(places) - _MOST_PLACES
    return places if more <= 0 else [*places[:_MOST_PLACES], f"{more} more places"]
