"""Compares what a case renders with its stored snapshot."""

from dataclasses import replace

from harness.model import Change, Finding, Json, Manifest, Release
from harness.rules.snapshot.stored import CHANGED, MISSING
from harness.snapshot.changes import group_changes, with_changes
from harness.snapshot.fields import first_difference
from harness.snapshot.objects import ObjectChange, compare_objects
from harness.snapshot.restore import restore_objects
from harness.snapshot.secrets import is_secret

_VERBS = {
    "added": "not in the snapshot",
    "removed": "in the snapshot, but no longer rendered",
    "changed": "not as in the snapshot",
    "renamed": "not as in the snapshot",
}


def stored_release(stored: list[Json], masked: list[Json], release: Release) -> Release:
    """Return the snapshot as the release that `release` upgrades. What it masks counts as unchanged."""
    manifests = restore_objects(stored, masked, release.manifests)
    return Release(tuple(manifests), release.cluster, release.name, release.namespace)


def compare(label: str, stored: list[Json] | None, bodies: list[Json], release: Release) -> list[Finding]:
    """Return a finding for each difference between the stored objects and the release's masked ones."""
    if stored is None:
        return [MISSING.finding(None, None, f"{label} has no snapshot of this case")]
    real = {id(body): manifest for body, manifest in zip(bodies, release.manifests, strict=True)}
    objects = compare_objects(stored, bodies)
    return [
        _difference([objects[index] for index in indices], changes, real)
        for indices, changes in group_changes((index, each.changes) for index, each in enumerate(objects))
    ]


def _difference(objects: list[ObjectChange], changes: list[Change], real: dict[int, Manifest]) -> Finding:
    first = objects[0]
    names = ", ".join(str(each.ref) for each in objects)
    message = f"{names} {'are' if objects[1:] else 'is'} {_VERBS[first.status]}"
    path = None
    # A report quotes the line that a path leads to, and in a Secret that may be a value.
    if first.before and first.after and changes[0] == first.changes[0] and not is_secret(first.after.body):
        path = first_difference(first.before.body, first.after.body)
    finding = CHANGED.finding(first.after and real[id(first.after.body)], path, message)
    # By the masked name, which is the same on every run.
    return with_changes(replace(finding, object=first.ref), changes)
