"""Writes the report for a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from harness.model.results import CaseResult, Report
from harness.report.coverage import coverage_lines
from harness.report.findings import finding_lines
from harness.report.grouping import describe_cases
from harness.report.terminal import paint, printable
from harness.report.wording import count, listed, totals

_MAX_LISTED_CASES = 60
_CATALOG = (
    "https://raw.githubusercontent.com/datreeio/CRDs-catalog/main/"
    "{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json"
)
_MAX_LISTED_KINDS = 6


def write(report: Report) -> str:
    by_chart = report.by_chart
    is_short = len(report.cases) <= _MAX_LISTED_CASES
    rows = [(case.id, [case]) for case in report.cases] if is_short else list(by_chart.items())
    skipped = (f"{paint('skip', 'dim')}  {printable(f'{case.id}: {case.reason}')}" for case in report.skipped)
    blocks = [[*(_status(name, cases, report) for name, cases in rows), *skipped, *_suites(report)]]
    tests = {test.id for test in report.tests or ()}
    for finding in report.findings:
        cases = by_chart.get(finding.chart or "", [])
        where = (
            describe_cases(finding.cases, cases) if len(cases) > 1 and tests.isdisjoint(finding.cases) else ""
        )
        blocks.append(list(finding_lines(finding, where)))
    blocks += list(coverage_lines(report)), list(_closing(report))
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def _status(name: str, cases: Sequence[CaseResult], report: Report) -> str:
    failed = sum(case.fails(report.fail_on) for case in cases)
    warned = any(case.findings for case in cases)
    mark = paint("FAIL", "red") if failed else paint("warn", "yellow") if warned else paint("ok  ", "green")
    if len(cases) > 1:
        note = f"{failed} of {len(cases)} cases" if failed else count(len(cases), "case")
    else:
        expected = sorted({finding.rule for finding in cases[0].expected})
        note = f"found {', '.join(expected)}, as expected" if expected else ""
    return f"{mark}  {printable(name)}" + (f"  {paint(note, 'dim')}" if note else "")


def _suites(report: Report) -> Iterator[str]:
    for suite, tests in groupby(report.tests or (), lambda test: test.suite):
        found = Counter(map(report.status_of, tests))
        mark = (
            paint("FAIL", "red")
            if found["failed"]
            else paint("ok  ", "green")
            if found["passed"]
            else paint("skip", "dim")
        )
        note = ", ".join(
            f"{found[status]} {status}" for status in ("failed", "passed", "skipped") if found[status]
        )
        yield f"{mark}  {printable(suite)}  {paint(note, 'dim')}"


def _closing(report: Report) -> Iterator[str]:
    yield from map(printable, report.notes)
    if kinds := report.without_schema:
        yield paint(f"No schema for {listed(kinds, _MAX_LISTED_KINDS)}.", "dim")
        yield paint("List their CRDs' files, URLs or charts in harness.yaml, or try a public catalog:", "dim")
        yield paint(f"  crds: ['{_CATALOG}']", "dim")
    yield f"{paint('Failed', 'red') if report.failed else paint('Passed', 'green')}. {totals(report)}"
