"""Writes the report as one self-contained HTML page."""

from collections.abc import Iterator

from harness.model import Finding, Severity
from harness.model.coverage import Coverage
from harness.model.results import CaseResult, Report
from harness.report.coverage import describe, shortfall
from harness.report.coverage import headline as coverage_headline
from harness.report.grouping import describe_cases
from harness.report.page.content import Cell, Grid, Item, Look, Page, Section
from harness.report.page.render import render
from harness.report.review.model import Tone
from harness.report.snapshot_grouping import by_section
from harness.report.wording import totals
from harness.snapshot.changes import changes_in

_TONES: dict[Severity, Tone] = {Severity.ERROR: "bad", Severity.WARNING: "warn"}


def write(report: Report) -> str:
    charts = report.by_chart
    grids = [
        Grid(
            chart,
            [
                Cell(case.id, case.variant or case.id, str(case.version), _look(case, report))
                for case in charts.get(chart, ())
            ],
            [f"{case.id} is skipped: {case.reason}" for case in report.skipped if case.chart == chart],
        )
        for chart in dict.fromkeys([*charts, *(case.chart for case in report.skipped)])
    ]
    grids.sort(
        key=lambda grid: [all(cell.look.tone != tone for cell in grid.cells) for tone in _TONES.values()]
    )
    sections = [
        Section(
            title, _TONES[some[0].severity], [_item(one, charts.get(one.chart or "", [])) for one in some]
        )
        for title, some in by_section(report.findings).items()
        if some
    ]
    headline = f"{'Failed' if report.failed else 'Passed'}. {totals(report)}"
    kinds = f"No schema for {', '.join(report.unchecked)}." if report.unchecked else ""
    notes = [*report.notes, kinds, shortfall(report) if report.lacks_coverage else ""]
    if report.coverage:
        notes.append(f"Template coverage: {coverage_headline(report.coverage)}.")
        sections.append(Section("Templates with missed branches", "quiet", list(_missed(report.coverage))))
    subtitle = " ".join(filter(None, notes))
    return render(
        Page("helm-harness check", headline, "bad" if report.failed else "good", subtitle, grids, sections)
    )


def _missed(coverage: Coverage) -> Iterator[Item]:
    for file in sorted(coverage.files):
        part = coverage.of_file(file)
        if lines := [f"Line {branch.line}: {describe(branch)}" for branch in part.missed()]:
            yield Item("quiet", (), [coverage_headline(part)], file, lines=lines)


def _look(case: CaseResult, report: Report) -> Look:
    if case.fails(report.fail_on):
        return Look("✕", "bad", "failed")
    if case.findings:
        return Look("!", "warn", "has warnings")
    return Look("•", "info", "fails as expected") if case.expected else Look("✓", "good", "passed")


def _item(finding: Finding, cases: list[CaseResult]) -> Item:
    where = " ".join(
        filter(None, [finding.chart, describe_cases(finding.cases, cases) if finding.cases else ""])
    )
    changes = changes_in(finding.details or "") if finding.rule.startswith("snapshot/") else ()
    subject = str(finding.object or "")
    return Item(
        _TONES[finding.severity],
        finding.cases,
        [where],
        subject,
        finding.rule,
        finding=finding,
        changes=changes,
    )
