"""Picks a few matrix combinations that together hold every allowed pair of choices."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

Row = dict[str, str]
Pair = frozenset[tuple[str, str]]

_MAX_STEPS = 10_000


def pairwise(axes: Mapping[str, Sequence[str]], excluded: Callable[[Row], bool]) -> list[Row]:
    """Pick the rows greedily, the same on every run. `excluded` is also asked about partial rows."""
    if len(axes) < 2:
        return [row for name in axes for choice in axes[name] if not excluded(row := {name: choice})]
    unmet: dict[Pair, None] = {
        frozenset({(first, a), (second, b)}): None
        for first, second in combinations(axes, 2)
        for a in axes[first]
        for b in axes[second]
    }
    steps = 0

    def complete(row: Row) -> Row | None:
        nonlocal steps
        if (steps := steps + 1) > _MAX_STEPS:
            raise ValueError("exclude rules out too much for pairwise to find the rest")
        if excluded(row):
            return None
        name = next((name for name in axes if name not in row), None)
        if name is None:
            return row
        gains = {
            choice: sum(frozenset({(name, choice), chosen}) in unmet for chosen in row.items())
            for choice in axes[name]
        }
        attempts = (complete(row | {name: choice}) for choice in sorted(gains, key=lambda c: -gains[c]))
        return next(filter(None, attempts), None)

    rows = []
    for pair in list(unmet):
        steps = 0
        if pair in unmet and (full := complete(dict(pair))):
            rows.append({name: full[name] for name in axes})
            for met in combinations(full.items(), 2):
                unmet.pop(frozenset(met), None)
    return rows
