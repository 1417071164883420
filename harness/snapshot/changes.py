"""Turns changes into the lines of a diff, and groups those that occur together."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from harness.snapshot.sequences import Stretch, stretches

T = TypeVar("T", bound=Hashable)

CONTEXT_LINES = 2


class Change(NamedTuple):
    path: str
    """Such as `spec.containers[web].args[--port]`; empty for a whole object."""
    before: str | None
    """YAML, or some lines of a long text. None if the field was absent."""
    after: str | None

    @property
    def size(self) -> int:
        return 1 + max((side or "").count("\n") for side in (self.before, self.after))

    def blocks(self) -> Iterator[tuple[bool, list[str], list[str]]]:
        """Yield each part of a change: whether it is unchanged, and its lines on each side."""
        old, new = ([] if side is None else side.split("\n") for side in (self.before, self.after))
        for equal, before, after in stretches(old, new):
            yield equal, old[before.start : before.stop], new[after.start : after.stop]

    def lines(self) -> Iterator[str]:
        """Each begins with `-`, `+` or a space, and then a space."""
        for equal, old, new in self.blocks():
            yield from (f"{' ' if equal else '-'} {line}" for line in old)
            yield from (f"+ {line}" for line in new if not equal)


def change_lines(changes: Iterable[Change]) -> Iterator[str]:
    """Yield each change's path, and then its lines."""
    for change in changes:
        if change.path:
            yield f"@@ {change.path}"
        yield from change.lines()


def changes_in(text: str) -> list[Change]:
    """Reads back what `change_lines` wrote."""
    found: list[tuple[str, list[str], list[str]]] = []
    for line in text.split("\n"):
        if line.startswith("@@ "):
            found.append((line[3:], [], []))
            continue
        if not found:
            found.append(("", [], []))
        for side, other_sign in zip(found[-1][1:], "+-", strict=True):
            if not line.startswith(other_sign):
                side.append(line[2:])
    return [Change(path, *("\n".join(side) if side else None for side in sides)) for path, *sides in found]


def bundled(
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
