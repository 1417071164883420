"""Merges the findings that several cases share, and says what those cases have in common."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from harness.model import Finding, Severity
from harness.model.paths import without_indices
from harness.model.results import CaseResult
from harness.report.wording import listed
from harness.snapshot.changes import group_changes, with_changes


def merge_findings(cases: Iterable[CaseResult], others: Iterable[Finding] = ()) -> tuple[Finding, ...]:
    """Return each finding of the cases once, with the `others` that belong to no case, errors first."""
    firsts: dict[object, Finding] = {}
    ids: dict[object, list[str]] = {}
    for case in cases:
        seen: Counter[object] = Counter()
        for finding in case.findings:
            identity = _identity(finding, case)
            seen[identity] += 1
            firsts.setdefault((identity, seen[identity]), finding)
            ids.setdefault((identity, seen[identity]), []).append(case.id)
    merged = [replace(finding, cases=tuple(ids[key])) for key, finding in firsts.items()]
    return tuple(sorted([*merged, *others], key=_reading_order))


def _identity(finding: Finding, case: CaseResult) -> object:
    message = re.sub(rf"\b1\.{case.version.minor}\b", "", finding.message).replace(case.id, "")
    place = finding.file, finding.line, finding.object, without_indices(finding.path or ())
    return case.chart, finding.rule, finding.severity, message, finding.details, finding.changes, place


def _reading_order(finding: Finding) -> tuple[object, ...]:
    return finding.severity != Severity.ERROR, finding.chart or "", finding.file or "", finding.line or 0


def by_section(findings: Sequence[Finding]) -> dict[str, list[Finding]]:
    """Sort findings under headings. Snapshot differences stand apart, since they would bury an error."""
    sections: dict[str, list[Finding]] = {"Errors": [], "Snapshot differences": [], "Warnings": []}
    for finding in findings:
        title = "Errors" if finding.severity is Severity.ERROR else "Warnings"
        sections["Snapshot differences" if finding.changes else title].append(finding)
    return sections


def merge_differences(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """Show each snapshot difference once, even if some cases have further differences in that object."""
    alike: dict[object, list[Finding]] = defaultdict(list)
    for index, finding in enumerate(findings):
        alike[(finding.chart, finding.message) if finding.changes else index].append(finding)
    return tuple(finding for some in alike.values() for finding in (_regrouped(some) if some[1:] else some))


def _regrouped(findings: list[Finding]) -> Iterator[Finding]:
    for indices, shared in group_changes(enumerate(finding.changes for finding in findings)):
        some = [findings[index] for index in indices]
        # A finding points at its first change, so only one that begins with this change has the right line.
        unplaced = replace(some[0], path=None, line=None, source_line=None, value_origin=None)
        placed = next((finding for finding in some if finding.changes[0] == shared[0]), unplaced)
        cases = dict.fromkeys(case for finding in some for case in finding.cases)
        yield with_changes(replace(placed, cases=tuple(cases)), shared)


def describe_cases(ids: Iterable[str], chart_cases: Sequence[CaseResult]) -> str:
    """Describe exactly these cases, as in "when orm=on, on 1.26 and newer", or else list them."""
    wanted = set(ids)
    hit = [case for case in chart_cases if case.id in wanted]
    if not wanted:
        return ""
    if 1 < len(hit) == len(chart_cases):
        return f"in all {len(hit)} cases"
    if len(hit) > 1:
        shared = [axis for axis in hit[0].axes if all(axis in case.axes for case in hit)]
        alike = [case for case in chart_cases if all(axis in case.axes for axis in shared)]
        minors = sorted({case.version.minor for case in hit})
        if sum(case.version.minor in minors for case in alike) == len(hit):
            when = " and ".join(f"{axis}={choice}" for axis, choice in shared)
            versions = _versions(minors, sorted({case.version.minor for case in alike}))
            return f"{', '.join(filter(None, [when and f'when {when}', versions]))} ({len(hit)} cases)"
    variants = list(dict.fromkeys(case.variant for case in hit))
    others = list(dict.fromkeys(case.variant for case in chart_cases if case.id not in wanted))
    if len(hit) < 2 or not set(variants).isdisjoint(others):
        return f"in {listed([case.id for case in hit] or sorted(wanted))}"
    which = f"all but {listed(others)}" if len(others) < len(variants) else listed(variants)
    return f"in {which} ({len(hit)} cases)"


def _versions(hit: list[int], tried: list[int]) -> str:
    if hit == tried:
        return ""
    if len(hit) > 1 and hit == tried[-len(hit) :]:
        return f"on 1.{hit[0]} and newer"
    if len(hit) > 1 and hit == tried[: len(hit)]:
        return f"on 1.{hit[-1]} and older"
    return "on " + ", ".join(f"1.{minor}" for minor in hit)
