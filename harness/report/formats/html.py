"""Writes the report as one self-contained HTML page."""

from dataclasses import replace

from harness.model import Finding, Severity
from harness.model.results import CaseResult, Report
from harness.report.coverage import headline as coverage_headline
from harness.report.coverage import shortfall
from harness.report.grouping import by_section, describe_cases, merge_findings
from harness.report.page.content import Card, Cell, CellStyle, Grid, Page, PageSection, Place
from harness.report.page.coverage import coverage_cards
from harness.report.page.render import render
from harness.report.wording import Tone, count, totals

_TONES: dict[Severity, Tone] = {Severity.ERROR: "bad", Severity.WARNING: "warn"}


def write(report: Report) -> str:
    charts = report.by_chart
    grids = []
    for chart in dict.fromkeys([*charts, *(case.chart for case in report.skipped)]):
        cases = charts.get(chart, ())
        cells = [Cell(one.id, one.variant or one.id, str(one.version), _style(one, report)) for one in cases]
        skipped = [f"{case.id} is skipped: {case.reason}" for case in report.skipped if case.chart == chart]
        grids.append(Grid(chart, cells, skipped))
    sections = []
    for title, some in by_section(report.findings).items():
        if cards := [_card(one, charts.get(one.chart or "", [])) for one in some]:
            sections.append(PageSection(title, cards[0].tone, cards))
    expected = merge_findings(replace(case, findings=case.expected) for case in report.cases)
    cards = [_card(one, charts.get(one.chart or "", []))._replace(tone="info") for one in expected]
    sections.append(PageSection("Expected failures", "info", cards))
    kinds = f"No schema for {', '.join(report.without_schema)}." if report.without_schema else ""
    notes = [*report.notes, kinds, shortfall(report) if report.lacks_coverage else ""]
    if failed := sum(case.fails(report.fail_on) for case in report.cases):
        headline = f"{failed} of {count(len(report.cases), 'case')} failed"
        notes.insert(0, f"{totals(report)}.")
    else:
        headline = f"{'Failed' if report.failed else 'Passed'}. {totals(report)}"
    if report.coverage:
        notes.append(f"Template coverage: {coverage_headline(report.coverage)}.")
        sections.append(PageSection("Coverage", "quiet", [*coverage_cards(report.coverage)]))
    tone: Tone = "bad" if report.failed else "good"
    return render(Page("helm-harness check", headline, tone, " ".join(filter(None, notes)), grids, sections))


def _style(case: CaseResult, report: Report) -> CellStyle:
    if case.fails(report.fail_on):
        return CellStyle("✕", "bad", "failed")
    if case.findings:
        return CellStyle("!", "warn", "has warnings")
    return CellStyle("•", "info", "fails as expected") if case.expected else CellStyle("✓", "good", "passed")


def _card(finding: Finding, cases: list[CaseResult]) -> Card:
    where = " ".join(filter(None, [finding.chart, describe_cases(finding.cases, cases)]))
    place = Place(finding.chart or "", where, finding.cases)
    subject = str(finding.object or "")
    return Card(_TONES[finding.severity], [place], subject, finding.rule, finding=finding)
