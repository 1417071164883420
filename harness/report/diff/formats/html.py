"""Writes the diff as one self-contained HTML page."""

from harness.report.diff.model import ChangeGroup, DiffReport, Highlight, describe_objects, describe_places
from harness.report.page.content import Card, Cell, CellStyle, Grid, Page, PageSection
from harness.report.page.render import render
from harness.report.wording import Tone

_STYLES = {
    "unchanged": CellStyle("=", "quiet", "unchanged"),
    "changed": CellStyle("~", "info", "changed"),
    "added": CellStyle("+", "good", "added"),
    "removed": CellStyle("-", "warn", "removed"),
    "failed": CellStyle("✕", "bad", "does not render"),
}
_AT_FAULT = CellStyle("!", "bad", "needs attention")
_TONES: dict[str, Tone] = {"added": "good", "removed": "bad", "changed": "info", "renamed": "warn"}


def write(report: DiffReport) -> str:
    sections = [
        PageSection(topic.title, topic.tone, [*map(_note, report.highlights_of(topic))])
        for topic in report.topics
    ]
    at_fault = {
        case for section in sections for item in section.items if item.tone == "bad" for case in item.cases
    }
    grids = [
        Grid(
            chart.chart,
            [
                Cell(
                    id_,
                    variant,
                    version,
                    _AT_FAULT if id_ in at_fault and state != "failed" else _STYLES[state],
                )
                for id_, variant, version, state, _ in chart.cases
            ],
            chart.notes,
        )
        for chart in report.charts
        if chart.touched
    ]
    quiet = len(report.charts) - len(grids)
    subtitle = f"The working tree, compared with {report.base_label}."
    subtitle += f" {quiet} of {len(report.charts)} charts render as before." if quiet else ""
    subtitle = " ".join([subtitle, *report.notes])
    sections.append(PageSection("Changes", "info", [*map(_change, report.groups)]))
    tone: Tone = "bad" if at_fault else "info" if report.groups else "good"
    return render(Page("helm-harness diff", report.headline, tone, subtitle, grids, sections))


def _note(highlight: Highlight) -> Card:
    places, finding = highlight.places, highlight.finding
    cases = [case for place in places for case in place.cases]
    tag = finding.rule if finding else ""
    return Card(
        highlight.tone, cases, describe_places(places), describe_objects(places), tag, highlight.text, finding
    )


def _change(group: ChangeGroup) -> Card:
    cases = [case for place in group.places for case in place.cases]
    text = f"new here, so compared with {group.compared_with}" if group.compared_with else ""
    tone = _TONES[group.status]
    return Card(
        tone, cases, describe_places(group.places), group.subject, group.status, text, changes=group.changes
    )
