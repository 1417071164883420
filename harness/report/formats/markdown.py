"""Writes the report as Markdown, for a pull-request comment or a job summary."""

from harness.model import Severity
from harness.model.results import Report
from harness.report.coverage import headline, shortfall
from harness.report.findings import finding_markdown
from harness.report.grouping import by_section, describe_cases
from harness.report.markup import CommentSection, code, fit_comment, prose, table
from harness.report.wording import count, totals


def write(report: Report) -> str:
    charts = report.by_chart
    opening = f"### helm-harness check\n\n**{'Failed' if report.failed else 'Passed'}.** {totals(report)}.\n"
    opening += "".join(f"\n{prose(note)}\n" for note in report.notes)
    if report.coverage:
        opening += f"\nTemplate coverage: {headline(report.coverage)}.\n"
    if report.lacks_coverage:
        opening += f"\n**{shortfall(report)}**\n"
    rows: list[tuple[str, list[int]]] = []
    for chart, cases in charts.items():
        severities = [finding.severity for finding in report.findings if finding.chart == chart]
        failed = sum(case.fails(report.fail_on) for case in cases)
        rows.append((chart, [len(cases), failed, *map(severities.count, Severity)]))
    rows = sorted((row for row in rows if any(row[1][1:])), key=lambda row: row[1][1:], reverse=True)
    if rows:
        cells = [(code(chart), *map(str, numbers)) for chart, numbers in rows]
        opening += "\n" + table(("Chart", "Cases", "Failed", "Errors", "Warnings"), cells)
        if clean := len(charts) - len(rows):
            opening += f"\nNo findings in {count(clean, 'other chart')}.\n"
    parts = []
    for title, some in by_section(report.findings).items():
        places = (describe_cases(found.cases, charts.get(found.chart or "", [])) for found in some)
        parts.append(CommentSection(title, [*map(finding_markdown, some, places)]))
    skipped = [f"- {code(case.id)}: {prose(case.reason)}" for case in report.skipped]
    parts.append(CommentSection("Skipped", skipped))
    return fit_comment(opening, parts, "helm-harness check --format html")
