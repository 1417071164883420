"""Writes the diff as one self-contained HTML page."""

from harness.report.diff import model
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


def write(report: model.DiffReport) -> str:
    sections = [
        PageSection(topic.title, topic.tone, [*map(_note, report.highlights_of(topic))])
        for topic in report.topics
    ]
    at_fault = {case for each in report.highlights if each.tone == "bad" for case in _cases(each.places)}

    def cell(case: model.CaseState) -> Cell:
        style = _AT_FAULT if case.id in at_fault and case.state != "failed" else _STYLES[case.state]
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
    return Card(highlight.tone, _cases(places), model.describe_places(places), subject, tag, text, finding)


def _change(group: model.ChangeGroup) -> Card:
    status, changes, places, other = group
    text = f"new here, so compared with {other}" if other else ""
    where = model.describe_places(places)
    return Card(_TONES[status], _cases(places), where, group.subject, status, text, changes=changes)


def _cases(places: tuple[model.Occurrence, ...]) -> list[str]:
    return [case for place in places for case in place.cases]
