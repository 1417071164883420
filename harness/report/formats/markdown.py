"""For a pull-request comment or a job summary."""

from harness.model import Severity
from harness.report.coverage import headline, shortfall
from harness.report.findings_markdown import finding_block
from harness.report.grouping import describe_cases
from harness.report.markup import Part, code, fitted, prose, table
from harness.report.results import Report
from harness.report.wording import totals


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
    rows.sort(key=lambda row: row[1][1:], reverse=True)
    if rows:
        cells = [(code(chart), *map(str, numbers)) for chart, numbers in rows]
        opening += "\n" + table(("Chart", "Cases", "Failed", "Errors", "Warnings"), cells)
    parts = [
        Part(
            f"{severity.capitalize()}s",
            [
                finding_block(
                    found,
                    describe_cases(found.cases, charts.get(found.chart or "", [])) if found.cases else "",
                )
                for found in report.findings
                if found.severity is severity
            ],
        )
        for severity in Severity
    ]
    parts.append(Part("Skipped", [f"- {code(case.id)}: {prose(case.reason)}" for case in report.skipped]))
    return fitted(opening, parts, "helm-harness check --format html")
