"""Writes the diff as one self-contained HTML page."""

from harness.report.diff import model
from harness.report.page.content import Card, Cell, CellStyle, Grid, Page, PageSection, Place
from harness.report.page.render import render
from harness.report.wording import Tone

_STYLES = {
    "unchanged": CellStyle("=", "quiet", "unchanged"),
    "changed": CellStyle("~", "info", "changed"),
    "added": CellStyle("+", "good", "added"),
    "removed": CellStyle("-", "warn", "removed"),
    "failed": CellStyle("✕", "bad", "does not render"),
}
# A case with several faults gets the first of these marks.
_FAULTS = {
    model.Topic.REFUSED: CellStyle("⊘", "bad", "upgrade refused"),
    model.Topic.DATA: CellStyle("▲", "bad", "data at risk"),
    model.Topic.VALUES: CellStyle("≠", "bad", "values broken"),
    model.Topic.NEW: CellStyle("!", "bad", "new error"),
    model.Topic.UNREVIEWED: CellStyle("?", "bad", "not compared"),
}
_TONES: dict[str, Tone] = {"added": "good", "removed": "bad", "changed": "info", "renamed": "warn"}


def write(report: model.DiffReport) -> str:
    sections = [
        PageSection(topic.title, topic.tone, [*map(_note, report.highlights_of(topic))])
        for topic in report.topics
    ]
    at_fault = {
        case: style
        for topic, style in reversed(_FAULTS.items())
        for highlight in report.highlights_of(topic)
        if highlight.tone == "bad"
        for place in highlight.places
        for case in place.cases
    }

    def cell(case: model.CaseState) -> Cell:
        style = _STYLES[case.state] if case.state == "failed" else at_fault.get(case.id, _STYLES[case.state])
        return Cell(case.id, case.variant, case.kube_version, style)

    grids = [Grid(one.chart, [*map(cell, one.cases)], one.notes) for one in report.charts if one.touched]
    quiet = len(report.charts) - len(grids)
    subtitle = f"Compared with {report.base_label}."
    subtitle += f" {quiet} of {len(report.charts)} charts render as before." if quiet else ""
    subtitle = " ".join([subtitle, *report.notes])
    sections.append(PageSection("Changes", "info", [*map(_change, report.groups)]))
    tone: Tone = "bad" if at_fault else "info" if report.groups else "good"
    return render(Page("helm-harness diff", report.headline, tone, subtitle, grids, sections))


def _note(highlight: model.Highlight) -> Card:
    _, text, places, finding = highlight
    subject, tag = model.describe_objects(places), finding.rule if finding else ""
    return Card(highlight.tone, _places(places), subject, tag, text, finding)


def _change(group: model.ChangeGroup) -> Card:
    status, changes, places, other = group
    text = f"new here, so compared with {other}" if other else ""
    return Card(_TONES[status], _places(places), group.subject, status, text, changes=changes)


def _places(places: tuple[model.Occurrence, ...]) -> list[Place]:
    texts = model.describe_places(places)
    return [Place(place.chart, text, place.cases) for place, text in zip(places, texts, strict=True)]
