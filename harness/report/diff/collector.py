"""Collects the changes and findings of all cases, and lists each once with everywhere that it occurs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from harness.model import Case, Change, Finding, ObjectRef
from harness.model.results import CaseResult
from harness.report.diff.model import ChangeGroup, Highlight, Occurrence, Topic
from harness.report.grouping import describe_cases, merge_findings
from harness.snapshot.changes import group_changes
from harness.snapshot.objects import ObjectChange, Status, reading_order


class _ObjectInCase(NamedTuple):
    chart: str
    object: ObjectRef | None
    case: str


_ObjectChanges = tuple[_ObjectInCase, Sequence[Change]]


class DiffCollector:
    def __init__(self, old_side: str) -> None:
        """`old_side` is the flag that names it, with its argument."""
        self._old_side = old_side
        self._cases: dict[str, CaseResult] = {}
        self._findings: dict[Topic, dict[str, list[Finding]]] = defaultdict(lambda: defaultdict(list))
        self._effects: dict[tuple[Topic, str], list[_ObjectInCase]] = defaultdict(list)
        self._changes: dict[tuple[Status, str | None], list[_ObjectChanges]] = defaultdict(list)

    def know_cases(self, cases: Iterable[CaseResult]) -> None:
        self._cases |= {case.id: case for case in cases}

    def finding(self, case: Case, topic: Topic, finding: Finding) -> None:
        # `check` alone can't show a finding that takes the base to see.
        command = finding.reproduce and finding.reproduce.replace("check", f"diff {self._old_side}", 1)
        command = None if topic is Topic.FIXED else command
        self._findings[topic][case.id].append(replace(finding, chart=case.chart.label, reproduce=command))

    def effect(self, case: Case, topic: Topic, ref: ObjectRef | None, text: str) -> None:
        self._effects[topic, text].append(_ObjectInCase(case.chart.label, ref, case.id))

    def change(self, case: Case, change: ObjectChange, compared_with: str | None) -> None:
        spot = _ObjectInCase(case.chart.label, change.ref, case.id)
        status, changes = change.status, change.changes
        if status == "renamed":
            naming = [one for one in changes if one.path == "metadata.name"]
            self._changes[status, compared_with].append((spot, naming))
            status, changes = "changed", tuple(one for one in changes if one not in naming)
        self._changes[status, compared_with].append((spot, changes))

    def highlights(self) -> tuple[Highlight, ...]:
        found = [
            Highlight(topic, text, self._places(spots)) for (topic, text), spots in self._effects.items()
        ]
        for topic, by_case in self._findings.items():
            results = [replace(self._cases[case], findings=tuple(some)) for case, some in by_case.items()]
            for finding in merge_findings(results):
                spots = [_ObjectInCase(finding.chart or "", finding.object, case) for case in finding.cases]
                found.append(Highlight(topic, finding.message, self._places(spots), finding))
        return tuple(sorted(found, key=lambda highlight: list(Topic).index(highlight.topic)))

    def groups(self) -> tuple[ChangeGroup, ...]:
        """Return the groups by chart, the widest first. Label changes, new cases and CRDs come later."""
        ranked = []
        for (status, compared_with), found in self._changes.items():
            for spots, changes in group_changes(found):
                objects = {spot.object for spot in spots if spot.object}
                is_crd, *name = min(map(reading_order, objects))
                labels = all(change.path.startswith("metadata.labels") for change in changes)
                later = is_crd, compared_with is not None, labels
                rank = later, spots[0].chart, -len(objects), name, -len(spots)
                ranked.append((rank, ChangeGroup(status, tuple(changes), self._places(spots), compared_with)))
        return tuple(group for _, group in sorted(ranked, key=lambda pair: pair[0]))

    def _places(self, spots: Iterable[_ObjectInCase]) -> tuple[Occurrence, ...]:
        cases: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        for spot in spots:
            cases[spot.chart, str(spot.object or "")][spot.case] = None
        objects = defaultdict(list)
        for (chart, name), ids in sorted(cases.items()):
            objects[chart, tuple(ids)].append(name)
        return tuple(
            Occurrence(chart, tuple(filter(None, names)), ids, self._scope(chart, ids))
            for (chart, ids), names in objects.items()
        )

    def _scope(self, chart: str, ids: Iterable[str]) -> str:
        return describe_cases(ids, [case for case in self._cases.values() if case.chart == chart])
