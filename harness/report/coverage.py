"""Describes template coverage in words and as JSON."""

import math
from collections.abc import Iterator

from harness.model import Json
from harness.model.coverage import Branch, Coverage, Tally
from harness.model.results import Report
from harness.report.terminal import paint, printable

_MAX_CODE = 70
_MAX_GUARD = 120
_MAX_LISTED = 20
_MIN_LISTED_A_CHART = 3


def percent(tally: Tally) -> str:
    """Return the percentage rounded down, so that 100% means all."""
    return f"{math.floor(tally.percent * 10) / 10:g}%"


def headline(coverage: Coverage) -> str:
    branches, lines = coverage.branches, coverage.lines
    return (
        f"{percent(branches)} of branches ({branches.reached} of {branches.total}), "
        f"{percent(lines)} of lines ({lines.reached} of {lines.total})"
    )


def describe(branch: Branch) -> str:
    """Say which branch never ran, and which values would make it run."""
    code = _cut(branch.code, _MAX_CODE)
    needs = ", ".join(_cut(guard, _MAX_GUARD) for guard in branch.guards)
    return f"`{f'{branch.keyword} {code}'.strip()}` {outcome(branch)}" + (needs and f"; needs {needs}")


def outcome(branch: Branch) -> str:
    return "never ran" if branch.id.taken else "was never false"


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def coverage_lines(report: Report) -> Iterator[str]:
    """Yield the total, then each chart with the missed branches that keep the most lines from running."""
    if report.coverage is None or not (report.cases or report.tests):
        return
    charts = report.coverage.by_chart()
    yield f"{paint('Template coverage:', 'bold')} {headline(report.coverage)}"
    indent = "    " if len(charts) > 1 else "  "
    for chart, part in charts.items():
        if len(charts) > 1:
            yield f"  {paint(chart, 'bold')}: {headline(part)}"
        largest = sorted(part.outermost_missed(), key=lambda branch: min(branch.line - branch.last_line, 0))
        listed = sorted(largest[: max(_MAX_LISTED // len(charts), _MIN_LISTED_A_CHART)])
        for branch in listed:
            yield f"{indent}{paint(f'{branch.id.file}:{branch.line}', 'cyan')} {printable(describe(branch))}"
        if others := len(part.missed()) - len(listed):
            yield paint(f"{indent}and {others} more, which --format html and json list", "dim")
    if report.lacks_coverage:
        yield paint(shortfall(report), "red")


def shortfall(report: Report) -> str:
    """Say why a run fails that is below its minimum coverage."""
    reached = percent(report.coverage.branches) if report.coverage and report.coverage.reached else "None"
    return f"{reached} of the template branches were reached, below the minimum of {report.min_coverage:g}%."


def coverage_json(report: Report) -> Json | None:
    if report.coverage is None:
        return None
    missed = [
        {
            "file": branch.id.file,
            "line": branch.line,
            "branch": f"{branch.keyword} {branch.code}".strip(),
            "taken": branch.id.taken,
            "needs": branch.guards,
        }
        for branch in report.coverage.missed()
    ]
    return {
        "branches": report.coverage.branches._asdict(),
        "lines": report.coverage.lines._asdict(),
        "minimum": report.min_coverage,
        "missed": missed,
    }
