"""Writes the diff as one self-contained HTML page."""

from harness.report.page.content import Cell, Grid, Item, Look, Page, Section
from harness.report.page.render import render
from harness.report.review.model import Entry, Highlight, Review, Tone, subject_of, where

_LOOKS = {
    "unchanged": Look("=", "quiet", "unchanged"),
    "changed": Look("~", "info", "changed"),
    "added": Look("+", "good", "added"),
    "removed": Look("-", "warn", "removed"),
    "failed": Look("✕", "bad", "does not render"),
}
_AT_FAULT = Look("!", "bad", "needs attention")
_TONES: dict[str, Tone] = {"added": "good", "removed": "bad", "changed": "info", "renamed": "warn"}


def write(review: Review) -> str:
    sections = [
        Section(topic.title, topic.tone, [*map(_note, review.about(topic))]) for topic in review.topics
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
                    _AT_FAULT if id_ in at_fault and state != "failed" else _LOOKS[state],
                )
                for id_, variant, version, state, _ in chart.cases
            ],
            chart.news,
        )
        for chart in review.charts
        if chart.touched
    ]
    quiet = len(review.charts) - len(grids)
    subtitle = f"The working tree, compared with {review.base_label}."
    subtitle += f" {quiet} of {len(review.charts)} charts render as before." if quiet else ""
    subtitle = " ".join([subtitle, *review.notes])
    sections.append(Section("Changes", "info", [*map(_change, review.entries)]))
    tone: Tone = "bad" if at_fault else "info" if review.entries else "good"
    return render(Page("helm-harness diff", review.headline, tone, subtitle, grids, sections))


def _note(highlight: Highlight) -> Item:
    places, finding = highlight.places, highlight.finding
    cases = [case for place in places for case in place.cases]
    tag = finding.rule if finding else ""
    return Item(highlight.tone, cases, where(places), subject_of(places), tag, highlight.text, finding)


def _change(entry: Entry) -> Item:
    cases = [case for place in entry.places for case in place.cases]
    text = f"new here, so compared with {entry.compared_with}" if entry.compared_with else ""
    tone = _TONES[entry.status]
    return Item(tone, cases, where(entry.places), entry.subject, entry.status, text, changes=entry.changes)
