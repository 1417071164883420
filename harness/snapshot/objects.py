"""Pairs the objects of two releases, and finds what changed in each pair."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import Literal, NamedTuple

from harness.model import Change, Json, Manifest, ObjectRef
from harness.model.paths import leaves
from harness.snapshot.canonical import as_shown
from harness.snapshot.fields import field_changes
from harness.snapshot.serializer import canonical_json

Status = Literal["added", "removed", "changed", "renamed"]
_Pair = tuple[Manifest, Manifest]

# The share of their fields that two objects of one kind need in common to count as one, renamed.
_RENAME_SIMILARITY = 0.6
_MAX_RENAME_PAIRS = 40_000
_IDENTITIES: tuple[Callable[[Manifest], Hashable], ...] = (
    lambda manifest: canonical_json(manifest.body),
    lambda manifest: (manifest.group, manifest.kind, manifest.namespace, manifest.name),
    lambda manifest: (manifest.kind, manifest.namespace, manifest.name),
    lambda manifest: (manifest.group, manifest.kind, manifest.name),
)


class ObjectChange(NamedTuple):
    before: Manifest | None
    after: Manifest | None
    changes: tuple[Change, ...]

    @property
    def ref(self) -> ObjectRef:
        return next(side.ref for side in (self.after, self.before) if side)

    @property
    def status(self) -> Status:
        if self.before and self.after:
            return "changed" if self.before.name == self.after.name else "renamed"
        return "added" if self.after else "removed"


def compare_objects(old: Sequence[Json], new: Sequence[Json]) -> list[ObjectChange]:
    """Return the objects that differ. CRDs come last: they are long, and seldom what a change is about."""
    found = (object_change(*pair) for pair in pair_objects(old, new))
    return sorted((each for each in found if each.changes), key=lambda each: reading_order(each.ref))


def reading_order(ref: ObjectRef) -> tuple[bool, str, str, str]:
    return ref.kind == "CustomResourceDefinition", ref.kind, ref.name, ref.namespace or ""


def object_change(before: Manifest | None, after: Manifest | None) -> ObjectChange:
    if before and after:
        return ObjectChange(before, after, tuple(field_changes(before.body, after.body)))
    whole = Change("", as_shown(before.body) if before else None, as_shown(after.body) if after else None)
    return ObjectChange(before, after, (whole,))


def pair_objects(old: Sequence[Json], new: Sequence[Json]) -> list[tuple[Manifest | None, Manifest | None]]:
    """Return every object once, with its counterpart on the other side if it has one."""
    before, after = [*map(Manifest, old)], [*map(Manifest, new)]
    pairs = pair_by(before, after, _IDENTITIES)
    pairs += _renamed(*_unpaired(before, after, pairs))
    removed, added = _unpaired(before, after, pairs)
    return [*pairs, *((one, None) for one in removed), *((None, one) for one in added)]


def pair_by(
    before: Sequence[Manifest], after: Sequence[Manifest], keys: Sequence[Callable[[Manifest], Hashable]]
) -> list[_Pair]:
    """Pair the objects that agree on the first key, then of the rest those that agree on the next."""
    pairs: list[_Pair] = []
    for key in keys:
        before, after = _unpaired(before, after, pairs)
        waiting: dict[Hashable, deque[Manifest]] = defaultdict(deque)
        for manifest in before:
            waiting[key(manifest)].append(manifest)
        pairs += [(same.popleft(), manifest) for manifest in after if (same := waiting.get(key(manifest)))]
    return pairs


def _unpaired(
    before: Sequence[Manifest], after: Sequence[Manifest], pairs: list[_Pair]
) -> tuple[list[Manifest], list[Manifest]]:
    taken = {manifest for pair in pairs for manifest in pair}
    return [one for one in before if one not in taken], [one for one in after if one not in taken]


def _renamed(before: list[Manifest], after: list[Manifest]) -> list[_Pair]:
    if not 0 < len(before) * len(after) <= _MAX_RENAME_PAIRS:
        return []
    features = {manifest: _features(manifest) for manifest in (*before, *after)}

    def similarity(pair: _Pair) -> float:
        one, other = features[pair[0]], features[pair[1]]
        return 2 * len(one & other) / (len(one) + len(other))

    candidates = [(old, new) for old in before for new in after if old.kind == new.kind]
    pairs: list[_Pair] = []
    taken: set[Manifest] = set()
    for pair in sorted(candidates, key=similarity, reverse=True):
        if similarity(pair) >= _RENAME_SIMILARITY and taken.isdisjoint(pair):
            pairs.append(pair)
            taken.update(pair)
    return pairs


def _features(manifest: Manifest) -> set[str]:
    """Return an object's fields without its name. Metadata counts only if there is nothing else."""
    content = {key: manifest.body[key] for key in manifest.body.keys() - {"apiVersion", "kind", "metadata"}}
    return {
        f"{[step for step in path if isinstance(step, str)]}{str(value).replace(manifest.name, '')}"
        for path, value in leaves(content or manifest.body)
    }
