"""Turns several warnings that have one cause into one."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace

from harness.model import Finding, Severity
from harness.rules.names import listing


def once_per_cause(findings: Iterable[tuple[Hashable, Finding]]) -> Iterator[Finding]:
    """Yield the first warning of each cause, naming the other objects that have it.

    Errors all stay, so that silencing one object never hides the failure of another.
    """
    by_cause: dict[Hashable, list[Finding]] = {}
    for index, (cause, finding) in enumerate(findings):
        key = (finding.rule, cause) if finding.severity is Severity.WARNING else index
        by_cause.setdefault(key, []).append(finding)
    for first, *rest in by_cause.values():
        others = dict.fromkeys(finding.object for finding in rest if finding.object != first.object)
        yield replace(first, details=f"The same goes for {listing(others)}.") if others else first
