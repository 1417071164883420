"""Holds the phrases that several formats share."""

from collections.abc import Sequence
from typing import Literal

from harness.model import Finding, format_path
from harness.model.finding import ValueOrigin
from harness.model.results import Report

Tone = Literal["bad", "warn", "good", "info", "quiet"]


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int = 3) -> str:
    """Join the first names, and say how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def location(finding: Finding) -> str:
    """Return the finding's `file:line`, as far as it is known."""
    place = finding.file or finding.chart or ""
    return f"{place}:{finding.line}" if finding.file and finding.line else place


def describe_origin(origin: ValueOrigin) -> str:
    """Return a value's key and where it was set, such as `image.tag (values.yaml:3)`."""
    written = ":".join(str(part) for part in (origin.file, origin.line) if part)
    return f"{origin.key} ({written})" if written else origin.key


def subject(finding: Finding) -> str:
    """Return the finding's object and field, such as `Deployment/web spec.replicas`."""
    return " ".join(filter(None, [finding.object and str(finding.object), format_path(finding.path or ())]))


def totals(report: Report) -> str:
    summary = report.summary
    extras = [f"{summary[name]} {name}" for name in ("unchecked", "skipped", "silenced") if summary[name]]
    ran = [f"{count(summary['cases'], 'case')}, {count(summary['objects'], 'object')}"]
    if report.tests is not None:
        ran = [*ran * bool(report.cases), f"{summary['passed']} of {count(summary['tests'], 'test')} passed"]
    return (
        f"{', '.join(ran)}: "
        f"{count(summary['errors'], 'error')}, {count(summary['warnings'], 'warning')}"
        + (f" ({', '.join(extras)})" if extras else "")
    )
