"""Finds what two sequences of lines have in common, in time that grows with their length alone."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

# difflib gives the most readable result but is cubic at worst, so it gets only pieces of this size.
_MAX_COMPARISONS = 250_000
# After a difference, this many equal lines show that the two sides are in step again. Each is tried in turn.
_RUN_LENGTHS = (8, 1)

_Match = tuple[int, int]
"""A match gives the index of the same line on each side."""


class Stretch(NamedTuple):
    """A stretch is the same part of two sequences, which is equal on both sides or differs throughout."""

    equal: bool
    before: range
    after: range


def stretches(old: list[str], new: list[str]) -> list[Stretch]:
    """Split both sequences into equal and differing parts, in order."""
    found: list[Stretch] = []
    i = j = 0
    for next_i, next_j in (*_matches(old, new, _RUN_LENGTHS, anchor=True), (len(old), len(new))):
        if (i, j) != (next_i, next_j):
            found.append(Stretch(False, range(i, next_i), range(j, next_j)))
        i, j = next_i + 1, next_j + 1
        if next_i < len(old):
            length = len(found.pop().before) + 1 if found and found[-1].equal else 1
            found.append(Stretch(True, range(i - length, i), range(j - length, j)))
    return found


def common_ends(one: Sequence[str], other: Sequence[str]) -> tuple[int, int]:
    """Return how many items the two share at their start, and how many more at their end."""
    start = common_start(one, other)
    return start, common_start(one[start:][::-1], other[start:][::-1])


def common_start(one: Sequence[str], other: Sequence[str]) -> int:
    """Return how many items the two share at their start."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(other)))


def _matches(old: list[str], new: list[str], runs: Sequence[int], *, anchor: bool = False) -> list[_Match]:
    start, end = common_ends(old, new)
    one, other = old[start : len(old) - end], new[start : len(new) - end]
    middle: list[_Match] = []
    if 0 < len(one) * len(other) <= _MAX_COMPARISONS:
        blocks = SequenceMatcher(None, one, other).get_matching_blocks()
        middle = [(i + step, j + step) for i, j, size in blocks for step in range(size)]
    elif one and other and runs:
        middle = _fill_gaps(one, other, list(_nearest_runs(one, other, runs[0])), runs[1:])
        # Runs are misled by a new block that resembles the next one, and unique lines by a line that moved.
        if anchor and (unique := _unique_lines(one, other)):
            middle = max(_fill_gaps(one, other, unique, runs), middle, key=len)
    return [
        *((index, index) for index in range(start)),
        *((start + i, start + j) for i, j in middle),
        *((len(old) - back, len(new) - back) for back in range(end, 0, -1)),
    ]


def _fill_gaps(old: list[str], new: list[str], known: list[_Match], runs: Sequence[int]) -> list[_Match]:
    """Return the known matches together with those in the gaps between them."""
    found: list[_Match] = []
    i = j = 0
    for next_i, next_j in (*known, (len(old), len(new))):
        if i < next_i and j < next_j:
            found += ((i + a, j + b) for a, b in _matches(old[i:next_i], new[j:next_j], runs))
        found.append((next_i, next_j))
        i, j = next_i + 1, next_j + 1
    return found[:-1]


def _nearest_runs(old: list[str], new: list[str], length: int) -> Iterator[_Match]:
    """Match lines from the top, and after a difference go on at the nearest `length` equal lines."""
    i = j = distance = 0
    old_runs: dict[tuple[str, ...], int] = {}
    new_runs: dict[tuple[str, ...], int] = {}
    while i + distance < len(old) or j + distance < len(new):
        one, other = (
            tuple(side[at + distance : at + distance + length]) for side, at in ((old, i), (new, j))
        )
        old_runs.setdefault(one, i + distance)
        new_runs.setdefault(other, j + distance)
        distance += 1
        if shared := [run for run in (one, other) if run and run in old_runs and run in new_runs]:
            i, j = min(((old_runs[run], new_runs[run]) for run in shared), key=sum)
            while i < len(old) and j < len(new) and old[i] == new[j]:
                yield i, j
                i, j = i + 1, j + 1
            old_runs, new_runs, distance = {}, {}, 0


def _unique_lines(old: list[str], new: list[str]) -> list[_Match]:
    """Match the most lines that occur once on each side and keep their order, as patience diff does."""
    old_counts, new_counts = Counter(old), Counter(new)
    positions = {line: j for j, line in enumerate(new) if old_counts[line] == new_counts[line] == 1}
    ends: list[_Match] = []  # Of the best chain of each length.
    previous: dict[_Match, _Match | None] = {}
    for match in ((i, positions[line]) for i, line in enumerate(old) if line in positions):
        length = bisect(ends, match[1], key=lambda end: end[1])
        previous[match] = ends[length - 1] if length else None
        ends[length : length + 1] = [match]
    chain = ends[-1:]
    while chain and (link := previous[chain[-1]]):
        chain.append(link)
    return chain[::-1]
