"""Compares what a case renders with its stored snapshot."""

import json
from dataclasses import replace
from itertools import islice

from harness.engine.session import Session
from harness.engine.snapshots.masking import masked_objects
from harness.engine.snapshots.scope import case_key
from harness.engine.snapshots.stored import stored_for
from harness.model import Case, Finding, Json, Manifest, Release
from harness.rules.snapshot.stored import CHANGED, MISSING
from harness.snapshot.changes import Change, bundled, change_lines
from harness.snapshot.fields import first_difference
from harness.snapshot.objects import ObjectChange, compare_objects
from harness.snapshot.redaction import redactor
from harness.snapshot.restore import restored
from harness.snapshot.secrets import is_secret

_MOST_LINES = 80
_VERBS = {
    "added": "not in the snapshot",
    "removed": "in the snapshot, but no longer rendered",
    "changed": "not as in the snapshot",
    "renamed": "not as in the snapshot",
}


def stored_release(session: Session, case: Case, release: Release) -> Release | None:
    """The snapshot as the release that `release` upgrades. What it masks counts as unchanged."""
    stored = stored_for(session, case)
    if not stored or release.unreadable or (texts := stored.cases.get(case_key(case))) is None:
        return None
    manifests = restored([*map(json.loads, texts)], masked_objects(session, case, release), release.manifests)
    return Release(tuple(manifests), release.cluster, release.name, release.namespace)


def compare(session: Session, case: Case, release: Release) -> list[Finding]:
    stored = stored_for(session, case)
    if not stored or release.unreadable:
        return []
    if (texts := stored.cases.get(case_key(case))) is None:
        return [MISSING.finding(None, None, f"{stored.label} has no snapshot of this case")]
    return differences(session, case, release, [*map(json.loads, texts)])


def differences(session: Session, case: Case, release: Release, stored: list[Json]) -> list[Finding]:
    bodies = masked_objects(session, case, release)
    real = {id(body): manifest for body, manifest in zip(bodies, release.manifests, strict=True)}
    objects = compare_objects(stored, bodies)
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
    # A report quotes the line that a path leads to, and in a Secret that may be a value.
    if first.before and first.after and changes[0] == first.changes[0] and not is_secret(first.after.body):
        path = first_difference(first.before.body, first.after.body)
    lines = map(redactor(release), change_lines(changes))
    shown = list(islice(lines, _MOST_LINES))
    if more := sum(1 for _ in lines):
        shown.append(f"@@ {more:,} more lines, which `git diff` shows after an update")
    finding = CHANGED.finding(first.after and real[id(first.after.body)], path, message)
    # By the masked name, which is the same on every run.
    return replace(finding, object=first.ref, details="\n".join(shown))
