"""Guesses what an unknown field was meant to be: a misspelling, or a slip of indentation."""

from collections.abc import Iterator, Mapping
from typing import Any, Protocol

from harness.model import FieldPath, format_path
from harness.model.paths import dig
from harness.model.spelling import closest

# How many levels up or down a field may have slipped.
_REACH = 3
_FARTHEST = 2.5
_CLOSE_SPELLING = 0.85


class FieldTree(Protocol):
    """A field tree is a built-in type or a part of a CRD's schema."""

    @property
    def fields(self) -> Mapping[str, "FieldTree"]: ...

    def child(self, step: str | int) -> "FieldTree | None": ...


def suggestion(root: FieldTree, body: Any, path: FieldPath, at: FieldPath = ()) -> str:
    """Return a hint to end the message about the unknown field at `path`, if any. `body` lies at `at`."""
    nodes = [root]
    for step in path[:-1]:
        if (child := nodes[-1].child(step)) is None:
            return ""
        nodes.append(child)
    name, written = str(path[-1]), dig(body, *path[:-1])
    unused = [field for field in nodes[-1].fields if field not in written]
    if match := closest(name, unused, _CLOSE_SPELLING):
        return f"; did you mean {match!r}?"
    if homes := sorted(_homes(nodes, body, path), key=lambda home: home[0]):
        home = (*at, *homes[0][1])
        return f"; it belongs under {format_path(home)}" if home else "; it belongs at the top of the object"
    match = closest(name, unused)
    return f"; did you mean {match!r}?" if match else ""


def _homes(nodes: list[FieldTree], body: Any, path: FieldPath) -> Iterator[tuple[float, FieldPath]]:
    """Yield the nearby paths that have such a field, each with its distance."""
    name, climbed = str(path[-1]), 0
    for end in range(len(path) - 1, -1, -1):
        if not nodes[end].fields:
            continue
        reach = _REACH - climbed if climbed < _REACH else 0
        for descended, home, node in _below(nodes[end], path[:end], reach, avoid=path[end]):
            if name in node.fields and dig(body, *home, name) is None:
                # A place that the object already has is likelier than one that it doesn't mention.
                distance = climbed + descended + (0 if isinstance(dig(body, *home), dict) else 1.5)
                # So is a namesake, such as a container's securityContext for the pod's.
                distance -= 2 * (home[-1:] == path[-2:-1] and isinstance(home[-1], str))
                if distance <= _FARTHEST:
                    yield distance, home
        climbed += 1


def _below(
    node: FieldTree, path: FieldPath, reach: int, avoid: str | int | None = None
) -> Iterator[tuple[int, FieldPath, FieldTree]]:
    yield 0, path, node
    if reach == 0:
        return
    for name, field in node.fields.items():
        if name not in (avoid, "status", "managedFields", "ownerReferences"):
            item = None if field.fields else field.child(0)
            start = (item, (*path, name, 0)) if item else (field, (*path, name))
            for depth, home, found in _below(*start, reach - 1):
                yield depth + 1, home, found
