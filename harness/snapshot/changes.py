"""Turns changes into the lines of a diff, and groups those that occur together."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from harness.model import Change, Finding
from harness.snapshot.sequences import Stretch, stretches

T = TypeVar("T", bound=Hashable)

CONTEXT_LINES = 2
_MOST_DETAIL_LINES = 80


def change_blocks(change: Change) -> Iterator[tuple[bool, list[str], list[str]]]:
    """Yield each part of a change: whether it is unchanged, and its lines on each side."""
    old, new = ([] if side is None else side.split("\n") for side in (change.before, change.after))
    for equal, before, after in stretches(old, new):
        yield equal, old[before.start : before.stop], new[after.start : after.stop]


def change_lines(changes: Iterable[Change]) -> Iterator[str]:
    """Yield each change's path, and then its lines, which start with `-`, `+` or a space."""
    for change in changes:
        if change.path:
            yield f"@@ {change.path}"
        for equal, old, new in change_blocks(change):
            yield from (f"{' ' if equal else '-'} {line}" for line in old)
            yield from (f"+ {line}" for line in new if not equal)


def with_changes(finding: Finding, changes: Sequence[Change]) -> Finding:
    """Return the finding with these changes, and with the first lines of their diff as its details."""
    lines = list(change_lines(changes))
    if (more := len(lines) - _MOST_DETAIL_LINES) > 0:
        lines[-more:] = [f"@@ {more:,} more lines, which `git diff` shows after an update"]
    return replace(finding, changes=tuple(changes), details="\n".join(lines))


def group_changes(
    found: Iterable[tuple[T, Iterable[Change]]],
) -> list[tuple[tuple[T, ...], list[Change]]]:
    """Return each change once, grouped with the others that occur in exactly the same places."""
    places: dict[tuple[Change, int], list[T]] = defaultdict(list)
    for place, changes in found:
        for change, times in Counter(changes).items():
            for repeat in range(times):
                places[change, repeat].append(place)
    bundles = defaultdict(list)
    for (change, _), where in places.items():
        bundles[tuple(where)].append(change)
    return list(bundles.items())


def line_changes(path: str, before: str, after: str) -> Iterator[Change]:
    """Yield a change for each group of changed lines, with the lines around it."""
    if before.endswith("\n") and after.endswith("\n"):
        before, after = before[:-1], after[:-1]
    old, new = before.split("\n"), after.split("\n")
    groups: list[list[Stretch]] = []
    for stretch in stretches(old, new):
        if stretch.equal:
            continue
        if groups and stretch.before.start - groups[-1][-1].before.stop <= 2 * CONTEXT_LINES:
            groups[-1].append(stretch)
        else:
            groups.append([stretch])
    for group in groups:
        first, last = group[0], group[-1]
        yield Change(path, _around(old, first.before, last.before), _around(new, first.after, last.after))


def _around(lines: list[str], first: range, last: range) -> str:
    return "\n".join(lines[max(first.start - CONTEXT_LINES, 0) : last.stop + CONTEXT_LINES])
