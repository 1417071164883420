"""Holds an object before and after an update, and finds where the server sees a difference."""

import base64
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from harness.gocompat.quantity import parse_quantity
from harness.kube.defaults import with_defaults
from harness.kube.schemas import Type, root_type
from harness.lifecycle import Outcome
from harness.lifecycle.merge import Merged, merge
from harness.model import FieldPath, Json, Key, Manifest
from harness.model.paths import dig


class RefusedChange(NamedTuple):
    path: FieldPath
    why: str = ""
    """This completes "X changes from A to B, but ..."; by default, the field is immutable."""
    unless: str = ""
    """In this state of the cluster, the server accepts the change after all."""


class Update(NamedTuple):
    """An update has both sides with the server's defaults; `new` is what Helm's patch makes of `old`."""

    old: Json
    new: Json
    type: Type
    written: Json
    """This is the new object as the chart wrote it."""
    merged: Merged

    @property
    def minor(self) -> int:
        return self.type.minor

    def sides(self, *path: str | int) -> tuple[Any, Any]:
        return dig(self.old, *path), dig(self.new, *path)

    def differences(self, *path: str | int) -> Iterator[FieldPath]:
        of: Type | None = self.type
        for step in path:
            of = of and of.child(step)
        if of:
            yield from differences(*self.sides(*path), of, path)


def updates(outcome: Outcome) -> Iterator[tuple[Manifest, Manifest, Update]]:
    """Yield each built-in object that the command changes in place: before, after, and as merged."""
    for old, new in outcome.changes:
        if root := root_type(outcome.store.minor, new.api_version, new.kind):
            yield old, new, _update(old, new, root, outcome.helm_major)


@lru_cache(maxsize=256)
def _update(old: Manifest, new: Manifest, root: Type, helm_major: int) -> Update:
    merged = merge(old, new, root, helm_major)
    return Update(merged.before, with_defaults(Manifest(merged.after), root.minor), root, new.body, merged)


def differences(old: Any, new: Any, of: Type, at: FieldPath = ()) -> Iterator[FieldPath]:
    """Yield the deepest paths at which two values differ. `1Gi` is `1024Mi`."""
    if old == new:
        return
    if of.shape == "map" or (of.fields and isinstance(old, dict) and isinstance(new, dict)):
        old, new = old or {}, new or {}
        for key in dict.fromkeys((*new, *old)):
            if below := of.child(key):
                yield from differences(old.get(key), new.get(key), below, (*at, Key(key) if of.item else key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new) and of.item:
        for index, sides in enumerate(zip(old, new, strict=True)):
            yield from differences(sides[0], sides[1], of.item, (*at, index))
    elif old is None or new is None or _meaning(old, of) != _meaning(new, of):
        yield at


def _meaning(value: Any, of: Type) -> Any:
    if of.shape == "quantity":
        return parse_quantity(value)
    return base64.b64decode(value) if of.shape == "bytes" else value
