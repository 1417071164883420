"""Holds the shared checks that relate fields or list items to each other."""

from collections.abc import Callable, Hashable, Iterable, Iterator

from harness.model import format_path
from harness.rules.api import ids
from harness.rules.api.node import FieldFault, Node, NodeCheck, listed, quoted
from harness.rules.api.table import Condition, in_turn
from harness.rules.api.values import required


def requires(*fields: str) -> NodeCheck:
    return lambda node: (fault for field in fields for fault in required(node[field]))


def needs(field: str, condition: Condition, hint: str | None = None) -> NodeCheck:
    def check(node: Node) -> Iterator[FieldFault]:
        if condition.holds(node) and not node[field]:
            yield node[field].fault(ids.REQUIRED, f"{field} is required when {condition.words}", hint)

    return check


def only_when(condition: Condition, *patterns: str) -> NodeCheck:
    """Check that the fields are set only under a condition."""
    return _excluded(
        patterns, lambda node: not condition.holds(node), f"may be set only when {condition.words}"
    )


def never_when(condition: Condition, *patterns: str) -> NodeCheck:
    return _excluded(patterns, condition.holds, f"may not be set when {condition.words}")


def _excluded(patterns: tuple[str, ...], applies: Callable[[Node], bool], complaint: str) -> NodeCheck:
    def check(node: Node) -> Iterator[FieldFault]:
        if applies(node):
            for field in node.each(*patterns):
                yield field.fault(ids.CONFLICT, f"{field.name} {complaint}")

    return check


def at_most_one(*fields: str) -> NodeCheck:
    def check(node: Node) -> Iterator[FieldFault]:
        chosen = [field for field in fields if field in node.value]
        if len(chosen) > 1:
            yield node.fault(ids.CONFLICT, f"{node.name} sets {listed(chosen, 'and')}, but may set only one")

    return check


def at_least_one(*fields: str, called: str | None = None) -> NodeCheck:
    def check(node: Node) -> Iterator[FieldFault]:
        if node.value.keys().isdisjoint(fields):
            yield node.fault(ids.REQUIRED, f"{node.name} needs {called or 'one of ' + listed(fields)}")

    return check


def exactly_one(*fields: str, called: str | None = None) -> NodeCheck:
    return in_turn(at_least_one(*fields, called=called), at_most_one(*fields))


def not_above(lower: str, upper: str) -> NodeCheck:
    def check(node: Node) -> Iterator[FieldFault]:
        if node[lower] and node[upper] and node.get(lower) > node.get(upper):
            yield node[lower].fault(ids.OUT_OF_RANGE, f"{node[lower]} is greater than {node[upper]}")

    return check


def repeats(nodes: Iterable[Node], identity: Callable[[Node], Hashable]) -> Iterator[tuple[Node, Node]]:
    """Yield each node whose identity an earlier one has, with that earlier one."""
    first: dict[Hashable, Node] = {}
    for node in nodes:
        if (earlier := first.setdefault(identity(node), node)) is not node:
            yield node, earlier


def unique(*patterns: str, per: tuple[str, ...] = ()) -> NodeCheck:
    """Check that no value at the patterns repeats, unless one of its sibling fields `per` differs."""

    def identity(node: Node) -> Hashable:
        return (node.value, *map(node.up.get, per)) if per else node.value

    def check(node: Node) -> Iterator[FieldFault]:
        for again, earlier in repeats(node.each(*patterns), identity):
            place = format_path(earlier.path[max(len(node.path) - isinstance(node.value, list), 0) :])
            same = f" with the same {listed(per, 'and')}" if per else ""
            yield again.fault(ids.DUPLICATE, f"{again} is already used by {place}{same}")

    return check


def alone(wildcard: str) -> NodeCheck:
    """Check that a list that holds this value holds nothing else."""

    def check(node: Node) -> Iterator[FieldFault]:
        if wildcard in node.value and len(node.value) > 1:
            yield node.fault(
                ids.CONFLICT, f"{node.name} holds {quoted(wildcard)}, so it may hold nothing else"
            )

    return check


distinct = unique("*")
