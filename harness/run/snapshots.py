"""Compares what a case renders with its stored snapshot."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from harness.model import Case, Finding, Manifest, Release
from harness.plan.planner import Plan
from harness.rules.snapshot.stored import CHANGED, MISSING, UNUSED
from harness.run.session import Session
from harness.run.snapshot_scope import Scope, case_key, chart_key, has_snapshot
from harness.snapshot.changes import Change, bundled, change_lines
from harness.snapshot.fields import first_difference
from harness.snapshot.layout import INDEX, Snapshot, from_files, stored_cases, stray_files
from harness.snapshot.objects import ObjectChange, compare_objects
from harness.snapshot.restore import restored
from harness.snapshot.secrets import redactor
from harness.snapshot.store import opened
from harness.system.files import label
from harness.system.memo import SizedMemo
from harness.system.store import digest

_MOST_LINES = 80
_VERBS = {
    "added": "not in the snapshot",
    "removed": "in the snapshot, but no longer rendered",
    "changed": "not as in the snapshot",
    "renamed": "not as in the snapshot",
}


class _Stored:
    """One reading of a chart's files, so that the digest and the comparison agree."""

    def __init__(self, folder: Path, chart: str) -> None:
        with opened(folder) as store:
            self._files = store.read(chart)
        self.label = label(folder / chart)
        self.digest = digest(self.label, *(part for item in self._files.items() for part in item))

    @cached_property
    def cases(self) -> Snapshot:
        return from_files(self._files, self.label)


_readings: SizedMemo[tuple[Session, str], _Stored] = SizedMemo(4)


def _stored(session: Session, case: Case) -> _Stored | None:
    if not has_snapshot(session.plan, case):
        return None
    chart = chart_key(session.config, case.chart)
    return _readings.get((session, chart), 1, _Stored, session.config.snapshots, chart)


def stored_digest(session: Session, case: Case) -> str:
    """Changes whenever the case's snapshot does."""
    stored = _stored(session, case)
    return stored.digest if stored else ""


def stored_release(session: Session, case: Case, release: Release) -> Release | None:
    """The snapshot as the release that `release` upgrades. What it masks counts as unchanged."""
    from harness.run.masking import masked_objects

    stored = _stored(session, case)
    if not stored or release.unreadable or (texts := stored.cases.get(case_key(case))) is None:
        return None
    manifests = restored([*map(json.loads, texts)], masked_objects(session, case, release), release.manifests)
    return Release(tuple(manifests), release.cluster, release.name, release.namespace)


def compare(session: Session, case: Case, release: Release) -> list[Finding]:
    from harness.run.masking import masked_objects

    stored = _stored(session, case)
    if not stored or release.unreadable:
        return []
    if (texts := stored.cases.get(case_key(case))) is None:
        return [MISSING.finding(None, None, f"{stored.label} has no snapshot of this case")]
    bodies = masked_objects(session, case, release)
    real = {id(body): manifest for body, manifest in zip(bodies, release.manifests, strict=True)}
    objects = compare_objects([*map(json.loads, texts)], bodies)
    return [
        _difference([objects[index] for index in indices], changes, real, release)
        for indices, changes in bundled((index, each.changes) for index, each in enumerate(objects))
    ]


def _difference(
    objects: list[ObjectChange], changes: list[Change], real: dict[int, Manifest], release: Release
) -> Finding:
    first = objects[0]
    names = ", ".join(str(each.ref) for each in objects)
    message = f"{names} {'are' if objects[1:] else 'is'} {_VERBS[first.status]}"
    path = None
    if first.before and first.after and changes[0] == first.changes[0]:
        path = first_difference(first.before.body, first.after.body)
    lines = map(redactor(release), change_lines(changes))
    shown = list(islice(lines, _MOST_LINES))
    if more := sum(1 for _ in lines):
        shown.append(f"… and {more:,} more lines, which `git diff` shows after an update")
    finding = CHANGED.finding(first.after and real[id(first.after.body)], path, message)
    # By the masked name, which is the same on every run.
    return replace(finding, object=first.ref, details="\n".join(shown))


def unused(session: Session, plan: Plan) -> list[Finding]:
    folder = session.config.snapshots
    return list(_unused(folder, plan)) if folder else []


def _unused(folder: Path, plan: Plan) -> Iterator[Finding]:
    scope = Scope(plan)
    labels = {chart_key(plan.config, chart): chart.label for chart in plan.charts}
    with opened(folder) as store:
        for chart in filter(scope.covers, store.charts()):
            files, place = store.read(chart), label(folder / chart)
            faults = {name: "no case uses this snapshot file" for name in stray_files(files, place)}
            if keys := scope.unused(chart, stored_cases(files, place)):
                faults[INDEX] = f"there is a snapshot, but no case, for {', '.join(map(str, keys))}"
            for name, message in faults.items():
                finding = UNUSED.finding(None, None, message, file=f"{place}/{name}")
                yield replace(finding, chart=labels.get(chart))
