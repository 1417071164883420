"""Writes the report as one self-contained HTML page."""

from collections.abc import Iterator

from harness.model import Finding, Severity
from harness.model.coverage import Coverage
from harness.model.results import CaseResult, Report
from harness.report.coverage import describe, shortfall
from harness.report.coverage import headline as coverage_headline
from harness.report.grouping import by_section, describe_cases
from harness.report.page.content import Card, Cell, CellStyle, Grid, Page, PageSection
from harness.report.page.render import render
from harness.report.wording import Tone, totals

_TONES: dict[Severity, Tone] = {Severity.ERROR: "bad", Severity.WARNING: "warn"}


def write(report: Report) -> str:
    charts = report.by_chart
    grids = []
    for chart in dict.fromkeys([*charts, *(case.chart for case in report.skipped)]):
        cases = charts.get(chart, ())
        cells = [Cell(one.id, one.variant or one.id, str(one.version), _style(one, report)) for one in cases]
        skipped = [f"{case.id} is skipped: {case.reason}" for case in report.skipped if case.chart == chart]
        grids.append(Grid(chart, cells, skipped))
    grids.sort(
        key=lambda grid: [all(cell.style.tone != tone for cell in grid.cells) for tone in _TONES.values()]
    )
    sections = []
    for title, some in by_section(report.findings).items():
        if cards := [_card(one, charts.get(one.chart or "", [])) for one in some]:
            sections.append(PageSection(title, cards[0].tone, cards))
    headline = f"{'Failed' if report.failed else 'Passed'}. {totals(report)}"
    kinds = f"No schema for {', '.join(report.without_schema)}." if report.without_schema else ""
    notes = [*report.notes, kinds, shortfall(report) if report.lacks_coverage else ""]
    if report.coverage:
        notes.append(f"Template coverage: {coverage_headline(report.coverage)}.")
        sections.append(PageSection("Templates with missed branches", "quiet", [*_missed(report.coverage)]))
    tone: Tone = "bad" if report.failed else "good"
    return render(Page("helm-harness check", headline, tone, " ".join(filter(None, notes)), grids, sections))


def _missed(coverage: Coverage) -> Iterator[Card]:
    for file in sorted(coverage.files):
        part = coverage.of_file(file)
        if lines := [f"Line {branch.line}: {describe(branch)}" for branch in part.missed()]:
            yield Card("quiet", (), [coverage_headline(part)], file, lines=lines)


def _style(case: CaseResult, report: Report) -> CellStyle:
    if case.fails(report.fail_on):
        return CellStyle("✕", "bad", "failed")
    if case.findings:
        return CellStyle("!", "warn", "has warnings")
    return CellStyle("•", "info", "fails as expected") if case.expected else CellStyle("✓", "good", "passed")


def _card(finding: Finding, cases: list[CaseResult]) -> Card:
    where = " ".join(filter(None, [finding.chart, describe_cases(finding.cases, cases)]))
    subject = str(finding.object or "")
    return Card(_TONES[finding.severity], finding.cases, [where], subject, finding.rule, finding=finding)
