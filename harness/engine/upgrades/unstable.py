"""Finds output that differs between two renders, which keeps an Argo CD application out of sync."""

from collections.abc import Iterator

from harness.model import FieldPath, Finding, Manifest, Release, format_path
from harness.model.paths import dig, leaves
from harness.rules.upgrade.renders import UNSTABLE_OUTPUT
from harness.snapshot.objects import pair_by

_MAX_NAMED = 10


def unstable_output(first: Release, second: Release) -> list[Finding]:
    """Return one finding, on `second`, for all the fields in which two renders of a case differ."""
    places = list(_differences(first, second))
    if not places:
        return []
    (manifest, path), *others = places
    names = [f"{owner.ref} {format_path(field)}" for owner, field in others]
    more = f", and {len(names) - _MAX_NAMED} more" if names[_MAX_NAMED:] else ""
    also = f"; so does {', '.join(names[:_MAX_NAMED])}{more}" if names else ""
    message = f"{format_path(path)} changes on every render, so the application never gets in sync{also}"
    return [UNSTABLE_OUTPUT.finding(manifest, path, message)]


def _differences(first: Release, second: Release) -> Iterator[tuple[Manifest, FieldPath]]:
    keys = (lambda one: (one.file, one.ref), lambda one: (one.file, one.kind))
    for old, new in pair_by(first.manifests, second.manifests, keys):
        # Hooks don't count towards being in sync.
        if old.text != new.text and not new.hooks and "argocd.argoproj.io/hook" not in new.annotations:
            yield from ((new, path) for path, value in leaves(new.body) if dig(old.body, *path) != value)
