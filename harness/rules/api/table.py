"""Provides the functions with which a table declares and combines the checks of an API type."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from harness.model.cluster import FAR_FUTURE
from harness.rules.api.node import FieldFault, Node, NodeCheck, listed, quoted


class TypeChecks(NamedTuple):
    types: list[str]
    whole: tuple[NodeCheck, ...]
    fields: dict[str, tuple[NodeCheck, ...]]


def of(types: str, /, *whole: NodeCheck, **fields: NodeCheck | tuple[NodeCheck, ...]) -> TypeChecks:
    """Declare the checks of one or more types, such as `core.PodSpec`, wherever they occur.

    Each of `whole` gets the struct. A field's checks get its value if it is set, and stop at the first that
    finds a fault; put `required` first if it must be set. Write `except_` for the field `except`.
    """
    listed_fields = {
        name.rstrip("_"): checks if isinstance(checks, tuple) else (checks,)
        for name, checks in fields.items()
    }
    return TypeChecks(types.split(), whole, listed_fields)


def first_faults(node: Node, checks: Iterable[NodeCheck]) -> list[FieldFault]:
    for check in checks:
        if faults := list(check(node)):
            return faults
    return []


def in_turn(*checks: NodeCheck) -> NodeCheck:
    """Apply the checks in order, and stop at the first that finds a fault."""
    return lambda node: first_faults(node, checks)


def each(*checks: NodeCheck) -> NodeCheck:
    """Check every item of a list, or every value of a map."""
    return lambda node: (fault for item in node for fault in first_faults(item, checks))


def keys(*checks: NodeCheck) -> NodeCheck:
    """Check every key of a map."""
    return lambda node: (
        fault for item in node for fault in first_faults(item.holding(str(item.step)), checks)
    )


def at(pattern: str, *checks: NodeCheck) -> NodeCheck:
    """Check what is set further down, such as `ports.*.name`, for a rule that holds only from here."""
    return lambda node: (fault for found in node.each(pattern) for fault in first_faults(found, checks))


def in_minors(first: int, last: int, *checks: NodeCheck) -> NodeCheck:
    return lambda node: first_faults(node, checks) if first <= node.minor <= last else ()


def since(minor: int, *checks: NodeCheck) -> NodeCheck:
    return in_minors(minor, FAR_FUTURE, *checks)


def before(minor: int, *checks: NodeCheck) -> NodeCheck:
    return in_minors(0, minor - 1, *checks)


def later(created: str, *checks: NodeCheck) -> NodeCheck:
    """Mark faults that the server accepts in this object and refuses in its `created` pods or claims."""
    return lambda node: (fault._replace(later=created) for fault in first_faults(node, checks))


def in_pods(*checks: NodeCheck) -> NodeCheck:
    """Apply checks that the server makes on a Pod; in a template, their faults are refused later."""
    deferred = later("pods", *checks)
    return lambda node: first_faults(node, checks) if node.kind == "Pod" else deferred(node)


class Condition(NamedTuple):
    """A condition is a test of a struct, with the words that a message gives as the reason."""

    holds: Callable[[Node], bool]
    words: str


def is_(field: str, *values: object) -> Condition:
    spelled = (value if isinstance(value, str) and value else quoted(value) for value in values)
    return Condition(lambda node: node.get(field) in values, f"{field} is {listed(spelled)}")


def is_not(field: str, value: object) -> Condition:
    return Condition(lambda node: node.get(field) != value, f"{field} is not {value}")


def has(field: str) -> Condition:
    return Condition(lambda node: node.get(field) is not None, f"{field} is set")


def kind_is(*kinds: str) -> Condition:
    return Condition(lambda node: node.kind in kinds, f"the kind is {listed(kinds)}")


def version_is(*versions: str) -> Condition:
    return Condition(lambda node: node.version in versions, f"the API version is {listed(versions)}")


def when(condition: Condition, *checks: NodeCheck) -> NodeCheck:
    def check(node: Node) -> Iterator[FieldFault]:
        if condition.holds(node):
            for each_check in checks:
                yield from each_check(node)

    return check
