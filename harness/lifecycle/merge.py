"""Works out what an update makes of a live object: Helm 3's three-way patch, Helm 4's server-side apply."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import Any, NamedTuple

from harness.kube.defaults import with_defaults
from harness.kube.schemas import Type
from harness.lifecycle.list_keys import item_key
from harness.model import FieldPath, Json, Manifest
from harness.model.paths import dig

# The types in which a patch drops every key that the chart does not write.
_UNIONS = ("DeploymentStrategy", "Volume")
# Up to this length Go's sort leaves items of equal keys in an order that we know.
_KNOWN_SORT = 12


class Clash(NamedTuple):
    """Marks a list whose items Helm 3 confuses, as it tells them apart by one field only."""

    path: FieldPath
    """This path leads to the list item at fault."""
    key: str
    is_refused: bool
    """If this is false, the patch succeeds but leaves a list that differs from the chart's."""
    is_certain: bool


class Merged(NamedTuple):
    before: Json
    """This is the live object, with the server's defaults."""
    after: Json
    """The server is asked to store this object, and then adds defaults again."""
    clashes: list[Clash]
    unknown: list[FieldPath]
    """Helm 3 can't compute a patch for these maps and lists, which change and which the type lacks."""


def merge(old: Manifest, new: Manifest, root: Type, helm_major: int) -> Merged:
    # Immutable fields are alike in a kind's versions.
    live = with_defaults(replace(old, body={**old.body, "apiVersion": new.api_version}), root.minor)
    merger = _Merger(is_apply=helm_major >= 4)
    return Merged(
        live, merger.struct(live, as_applied(old.body), new.body, root, ()), merger.clashes, merger.unknown
    )


def as_applied(old: Json) -> Json:
    """Return the fields of a previous object that Helm knows it applied; a live object doesn't show them."""
    return {} if dig(old, "metadata", "uid") else old


def patched(live: Any, old: Any, new: Json, of: Type | None) -> Json:
    """Return `live` after a three-way patch, which sets what `new` has and removes what only `old` has."""
    return _Merger(is_apply=False).struct(live, old, new, of, ())


class _Merger:
    def __init__(self, is_apply: bool) -> None:
        self.is_apply = is_apply
        self.clashes: list[Clash] = []
        self.unknown: list[FieldPath] = []

    def struct(self, live: Any, old: Any, new: Json, of: Type | None, at: FieldPath) -> Json:
        live, old = (side if isinstance(side, dict) else {} for side in (live, old))
        is_union = not self.is_apply and of is not None and of.name in _UNIONS and old != new
        result = {} if is_union else {key: value for key, value in live.items() if key not in old}
        for key, value in new.items():
            below, sides = of and of.child(key), (live.get(key), old.get(key))
            is_unknown = of and of.fields and not below and not self.is_apply
            if (
                is_unknown
                and type(value) in (dict, list)
                and type(sides[1]) is type(value)
                and sides[1] != value
            ):
                self.unknown.append((*at, key))
            if isinstance(value, dict):
                result[key] = self.struct(*sides, value, below, (*at, key))
            elif isinstance(value, list) and below and below.merge_keys:
                result[key] = self._list(*sides, value, below, (*at, key))
            elif value is not None:
                result[key] = value
            elif (
                self.is_apply and isinstance(sides[0], dict) and (rest := self.struct(*sides, {}, below, at))
            ):
                # An applied null gives up Helm's own fields, and removes none that the server filled in.
                result[key] = rest
            else:
                result.pop(key, None)
        return result

    def _list(self, live: Any, old: Any, new: list[Any], of: Type, at: FieldPath) -> list[Any]:
        if not isinstance(live, list) or not all(isinstance(item, dict) for item in (*live, *new)):
            return new
        keys = of.merge_keys if self.is_apply else of.merge_keys[:1]
        in_live, in_old, in_new = (_by_key(side, keys) for side in (live, old, new))
        repeats = any(len(items) > 1 for side in (in_live, in_new) for items in side.values())
        if repeats and not self.is_apply and in_old and old != new:
            return self._confused(live, in_old, new, of, at)
        merged = []
        for index, item in enumerate(new):
            was, written = (side.get(item_key(item, keys), []) for side in (in_live, in_old))
            is_paired = len(was) == len(written) == 1
            merged.append(self.struct(was[0], written[0], item, of.item, (*at, index)) if is_paired else item)
        return merged

    def _confused(
        self,
        live: list[Json],
        in_old: dict[tuple[Hashable, ...], list[Json]],
        new: list[Json],
        of: Type,
        at: FieldPath,
    ) -> list[Json]:
        """Patch a list that repeats a key.

        Items of one key are paired from the end. Every difference then lands on the first live item of
        that key, and removing one item removes them all.
        """
        keys = of.merge_keys[:1]
        in_live, in_new = _by_key(live, keys), _by_key(new, keys)
        result, sent = [], []
        for key, items in in_new.items():
            was, written = in_live.get(key, []), in_old.get(key, [])
            kept = list(was) if len(written) <= len(items) else []
            for item, before, applied in zip_longest(items[::-1], was[::-1], written[::-1]):
                if item is None:
                    break
                changes = {
                    name: value for name, value in item.items() if not _holds(dig(before, name), value)
                }
                sent += [key] * bool(changes)
                if patch := dict.fromkeys((applied or {}).keys() - item.keys()) | changes:
                    target = kept[0] if kept else {keys[0]: item.get(keys[0])}
                    own = {name: value for name, value in (applied or {}).items() if name in patch}
                    kept[:1] = [patched(target, own, patch, of.item)]
            result += kept
        order = [item_key(item, keys) for item in new]
        is_certain = max(len(live), len(new)) <= _KNOWN_SORT or order == [item_key(i, keys) for i in live]
        rest: Iterator[Hashable] = iter(order)
        # The patch groups its items by key, and the server demands that they follow the chart's order.
        is_refused = not all(key in rest for key in sent)
        for index, item in reversed(list(enumerate(new))):
            key = order[index]
            is_confused = max(len(in_new[key]), len(in_live.get(key, ()))) > 1
            is_hidden = item_key(item, of.merge_keys) in (
                item_key(i, of.merge_keys) for i in new[index + 1 :]
            )
            last = _by_key(result, of.merge_keys).get(item_key(item, of.merge_keys), [None])[-1]
            if is_confused and not is_hidden and (is_refused or not _holds(last, item)):
                path = (*at, index, *keys) if keys == of.merge_keys else (*at, index)
                self.clashes.append(Clash(path, keys[0], is_refused, is_certain))
                break
        return result if is_certain and not is_refused else new


def _by_key(items: Any, keys: tuple[str, ...]) -> dict[tuple[Hashable, ...], list[Json]]:
    groups = defaultdict(list)
    for item in items if isinstance(items, list) else ():
        if isinstance(item, dict):
            groups[item_key(item, keys)].append(item)
    return dict(groups)


def _holds(live: Any, written: Any) -> bool:
    """Tell whether a live value has all that the chart writes. The server stores no zero value."""
    if isinstance(written, dict) and isinstance(live, dict):
        return all(_holds(live.get(name), value) for name, value in written.items())
    return bool(live == written or (live is None and not written))
