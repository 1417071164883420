"""Implements CEL's functions of lists, maps and sets."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

from harness.cel.library.core import ORDERED, int64
from harness.cel.library.overloads import OverloadTable, reserve
from harness.cel.values import (
    NONE,
    EvaluationError,
    Opaque,
    UInt,
    Unordered,
    Unsupported,
    equal,
    identity,
    some,
    type_name,
)


def _lookup(container: Any, key: Any) -> Opaque:
    if isinstance(container, Opaque):
        return _lookup(container.value[0], key) if container.value else NONE
    if isinstance(container, list):
        return some(container[key]) if 0 <= key < len(container) else NONE
    return some(container[key]) if key in container else NONE


def _index(container: Any, key: Any) -> Any:
    if found := _lookup(container, key).value:
        return found[0]
    raise EvaluationError("index out of bounds" if isinstance(container, list) else "no such key")


def _concatenate(left: list[Any], right: list[Any]) -> list[Any]:
    if type(left) is not Unordered:
        return left + right
    if any(isinstance(item, dict) for item in left):
        raise Unsupported("it merges lists by their keys")
    return Unordered(_distinct(left + right))


def _distinct(items: list[Any]) -> list[Any]:
    return list({identity(item): item for item in items}.values())


def _position(pick: Callable[..., int]) -> Callable[[list[Any], Any], int]:
    return lambda items, wanted: pick(
        (at for at, item in enumerate(items) if equal(item, wanted)), default=-1
    )


def _extreme(pick: Callable[..., Any]) -> Callable[[list[Any]], Any]:
    def run(items: list[Any]) -> Any:
        if not items:
            raise EvaluationError(f"{pick.__name__} of an empty list")
        return pick(items)

    return run


def _sum(items: list[Any]) -> Any:
    kind = type_name(items[0]) if items else "int"
    if kind == "duration":
        return Opaque(kind, int64(sum(item.value for item in items)))
    return sum(items) if kind == "double" else (UInt if kind == "uint" else int64)(sum(items))


def _as_sets(compare: Callable[[set[Any], set[Any]], Any]) -> Callable[[list[Any], list[Any]], bool]:
    return lambda left, right: bool(compare(set(map(identity, left)), set(map(identity, right))))


def _slice(items: list[Any], start: int, end: int) -> list[Any]:
    if not 0 <= start <= end <= len(items):
        raise EvaluationError("slice out of bounds")
    return items[start:end]


def _flatten(items: list[Any], depth: int = 1) -> list[Any]:
    return [
        leaf
        for item in items
        for leaf in (_flatten(item, depth - 1) if depth and isinstance(item, list) else [item])
    ]


def _range(count: int) -> list[int]:
    reserve(count)
    return list(range(count))


def _merge_maps(maps: list[dict[Any, Any]]) -> dict[Any, Any]:
    merged = {key: value for entries in maps for key, value in entries.items()}
    if len(merged) < sum(map(len, maps)):
        raise EvaluationError("a key occurs twice")
    return merged


def _sort_by(items: list[Any], keys: list[Any]) -> list[Any]:
    return [items[at] for at in sorted(range(len(items)), key=keys.__getitem__)]


OVERLOADS: OverloadTable = {
    0: {
        **{
            f"{name}({kind}) int": len
            for name in ("size", ".size")
            for kind in ("list", "map", "string", "bytes")
        },
        "_[_](list<A>, int) A": _index,
        "_[_](map<A,B>, A) B": _index,
        "_+_(list<A>, list<A>) list<A>": _concatenate,
        "@in(A, list<A>) bool": lambda wanted, items: any(equal(wanted, item) for item in items),
        "@in(A, map<A,B>) bool": lambda key, entries: key in entries,
        ".indexOf(list<A>, A) int": _position(min),
        ".lastIndexOf(list<A>, A) int": _position(max),
        **{
            f".isSorted(list<{kind}>) bool": lambda items: all(a <= b for a, b in pairwise(items))
            for kind in ORDERED
        },
        **{
            f".{pick.__name__}(list<{kind}>) {kind}": _extreme(pick)
            for pick in (min, max)
            for kind in ORDERED
        },
        **{f".sum(list<{kind}>) {kind}": _sum for kind in ("int", "uint", "double", "duration")},
        "@mergeMaps(list<map<A,B>>) map<A,B>": _merge_maps,
    },
    29: {
        "_[?_](list<A>, int) optional<A>": _lookup,
        "_[?_](map<A,B>, A) optional<B>": _lookup,
        **{f"{name}(optional<list<A>>, int) optional<A>": _lookup for name in ("_[_]", "_[?_]")},
        **{f"{name}(optional<map<A,B>>, A) optional<B>": _lookup for name in ("_[_]", "_[?_]")},
    },
    30: {
        "sets.contains(list<A>, list<A>) bool": _as_sets(set.issuperset),
        "sets.equivalent(list<A>, list<A>) bool": _as_sets(set.__eq__),
        "sets.intersects(list<A>, list<A>) bool": _as_sets(set.intersection),
    },
    35: {
        ".slice(list<A>, int, int) list<A>": _slice,
        ".flatten(list) list<dyn>": _flatten,
        ".flatten(list, int) list<dyn>": _flatten,
        ".distinct(list<A>) list<A>": _distinct,
        ".reverse(list<A>) list<A>": lambda items: items[::-1],
        ".sort(list<A>) list<A>": sorted,
        "@sortBy(list<A>, list) list<A>": _sort_by,
        "lists.range(int) list<int>": _range,
    },
}
