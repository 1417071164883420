"""Shows a snapshot difference once, also where some cases have further differences in the same object."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from harness.model import Finding, Severity
from harness.rules.snapshot.stored import CHANGED
from harness.snapshot.changes import bundled, change_lines, changes_in


def by_section(findings: Sequence[Finding]) -> dict[str, list[Finding]]:
    """Sort findings under headings. Snapshot differences stand apart, since they would bury an error."""
    sections: dict[str, list[Finding]] = {"Errors": [], "Snapshot differences": [], "Warnings": []}
    for finding in findings:
        title = "Errors" if finding.severity is Severity.ERROR else "Warnings"
        sections["Snapshot differences" if finding.rule == CHANGED.id else title].append(finding)
    return sections


def merge_differences(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    alike: dict[object, list[Finding]] = defaultdict(list)
    for index, finding in enumerate(findings):
        alike[(finding.chart, finding.message) if finding.rule == CHANGED.id else index].append(finding)
    return tuple(finding for some in alike.values() for finding in (_regrouped(some) if some[1:] else some))


def _regrouped(findings: list[Finding]) -> Iterator[Finding]:
    changes = [changes_in(finding.details or "") for finding in findings]
    for indices, shared in bundled(enumerate(changes)):
        # A finding points at its first change, so only one that begins with this change has the right line.
        unplaced = replace(findings[indices[0]], path=None, line=None, source_line=None, value_origin=None)
        yield replace(
            next((findings[index] for index in indices if changes[index][0] == shared[0]), unplaced),
            details="\n".join(change_lines(shared)),
            cases=tuple(dict.fromkeys(case for index in indices for case in findings[index].cases)),
        )
