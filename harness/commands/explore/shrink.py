"""Finds the few settings of a probe that a fault needs, in few renders."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from harness.commands.explore.settings import Setting

T = TypeVar("T")


def shrink(suspects: Sequence[T], shows: Callable[[frozenset[T]], bool]) -> frozenset[T]:
    """Return a small subset of `suspects` for which `shows` is true.

    All of them together must show the fault, and the empty set must not. The result is minimal if more
    settings never hide the fault. Put the likeliest first: the cost is logarithmic in their positions.
    """
    needed: frozenset[T] = frozenset()
    while suspects:
        too_few, enough, step = 0, len(suspects), 1
        while enough - too_few > 1:
            count = min(too_few + step, (too_few + enough) // 2)
            if shows(needed.union(suspects[:count])):
                enough = count
            else:
                too_few, step = count, step * 3
        needed |= {suspects[enough - 1]}
        suspects = suspects[: enough - 1]
        if suspects and shows(needed):
            break
    return needed


def first_entry(setting: Setting) -> Setting:
    """Return a setting with its list, or its map of like values, cut down to one entry."""
    value = setting.value
    if isinstance(value, list):
        value = value[:1]
    elif isinstance(value, dict) and len({type(item) for item in value.values()}) == 1:
        value = dict([next(iter(value.items()))])
    return Setting.of(setting.path, value, setting.trust)
