"""Turns a stored snapshot into the objects of the previous release.

A mark is not a value: compared with the real output, it would look like a change. So wherever the snapshot
can't show that something changed, it takes the value that the chart renders now.
"""

import base64
import re
from collections.abc import Iterator, Sequence
from typing import Any

from harness.model import Json, Manifest
from harness.model.paths import dig, dig_map, without_nulls
from harness.snapshot.deterministic import PINNED_VERSION
from harness.snapshot.masks import FROM_CRDS
from harness.snapshot.merge_keys import item_names
from harness.snapshot.objects import pair_objects
from harness.snapshot.secrets import FINGERPRINT, MARK, is_secret
from harness.snapshot.serializer import canonical_json

_HIDDEN = re.compile(f"{MARK.pattern}|{re.escape(PINNED_VERSION)}")


def restore_objects(
    stored: Sequence[Json], masked: Sequence[Json], real: Sequence[Manifest]
) -> Iterator[Manifest]:
    """Yield the stored objects with their marks filled in. `masked` is the masked form of `real`."""
    originals = {id(body): manifest for body, manifest in zip(masked, real, strict=True)}
    for before, after in pair_objects(stored, masked):
        if before is None:
            continue
        if after is None or before.name != after.name:
            yield _manifest(before.body)
        elif canonical_json(before.body) == canonical_json(after.body):
            yield originals[id(after.body)]
        # An object whose name varies is made anew by an upgrade, not changed.
        elif after.name == (original := originals[id(after.body)]).name or FINGERPRINT.search(after.name):
            body = _restore(before.body, after.body, without_nulls(original.body))
            yield _manifest(_with_changed_secrets(body, before.body, after.body) if is_secret(body) else body)


def has_marks(manifest: Manifest) -> bool:
    """Tell whether a restored object still has a mark in place of a value."""
    return not manifest.text and _is_hidden(canonical_json(manifest.body))


def _manifest(body: Json) -> Manifest:
    file = "crds/stored.yaml" if FROM_CRDS.items() <= body.items() else "templates/stored.yaml"
    return Manifest({key: value for key, value in body.items() if key not in FROM_CRDS}, file=file)


def _restore(stored: Any, masked: Any, real: Any, field: str = "") -> Any:
    if real is None:
        return stored
    if canonical_json(stored) == canonical_json(masked) or _is_hidden(stored):
        return real
    if isinstance(stored, dict) and isinstance(real, dict):
        plain = {key: value for key, value in stored.items() if not _is_hidden(key)}
        result = {key: _restore(value, dig(masked, key), real.get(key), key) for key, value in plain.items()}
        if len(plain) < len(stored):
            result |= {key: value for key, value in real.items() if key not in dig_map(masked)}
        return result
    if isinstance(stored, list) and isinstance(masked, list):
        indices = _current_indices(stored, masked, field)
        return [
            _restore(item, dig(masked, at), dig(real, at)) for item, at in zip(stored, indices, strict=True)
        ]
    return stored


def _current_indices(stored: list[Any], masked: list[Any], field: str) -> list[int]:
    """Return the index of each stored item in today's list, or -1 if it is gone."""
    if names := next(item_names(field, stored, masked), None):
        named = {name: index for index, name in enumerate(names[1])}
        return [named.get(name, -1) for name in names[0]]
    first = {canonical_json(item): index for index, item in reversed(list(enumerate(masked)))}
    return [first.get(canonical_json(item), index) for index, item in enumerate(stored)]


def _is_hidden(value: Any) -> bool:
    return isinstance(value, str) and _HIDDEN.search(value) is not None


def _with_changed_secrets(body: Json, stored: Json, masked: Json) -> Json:
    """Give a Secret another value where its fingerprint changed, which an immutable Secret refuses."""
    for field in ("data", "stringData"):
        for key, old in dig_map(stored, field).items():
            new = dig(masked, field, key)
            if old != new and all(FINGERPRINT.fullmatch(str(side)) for side in (old, new)):
                value = base64.b64encode(old.encode()).decode() if field == "data" else old
                body = {**body, field: {**dig_map(body, field), key: value}}
    return body
