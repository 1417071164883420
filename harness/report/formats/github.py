"""Writes GitHub Actions workflow commands, which annotate the lines of a pull request."""

from harness.model import Finding
from harness.model.results import Report
from harness.report.annotations import annotation_lines, locate_finding
from harness.report.coverage import shortfall
from harness.report.terminal import printable, printable_lines
from harness.report.wording import listed, totals

_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})
_MAX_LISTED_CASES = 5


def write(report: Report) -> str:
    lines = [*map(annotation, report.findings)]
    if report.lacks_coverage:
        lines.append(f"::error title=coverage::{shortfall(report).translate(_IN_MESSAGE)}")
    return "".join(f"{line}\n" for line in (*lines, totals(report)))


def annotation(finding: Finding) -> str:
    file, line = locate_finding(finding) or (None, None)
    place = {"file": file, "line": line, "title": finding.rule}
    properties = (
        f"{name}={printable(str(value)).translate(_IN_PROPERTY)}" for name, value in place.items() if value
    )
    cases = listed(finding.cases, _MAX_LISTED_CASES)
    lines = [*annotation_lines(finding), cases and f"In {cases}"]
    message = printable_lines("\n".join(filter(None, lines))).translate(_IN_MESSAGE)
    return f"::{finding.severity} {','.join(properties)}::{message}"
