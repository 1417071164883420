"""Defines the node that a check is given, which is a field of an object, and the fault that it reports."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from harness.model import FieldPath, Key, Manifest, format_path
from harness.rules.rule import Rule

_LONGEST_SHOWN = 70


class FieldFault(NamedTuple):
    rule: Rule
    path: FieldPath
    message: str
    hint: str | None = None
    later: str | None = None
    """If the object itself is accepted, this names what it creates that is refused, such as `pods`."""


class CheckedObject(NamedTuple):
    manifest: Manifest
    minor: int


class Node:
    """A node is a field of a decoded object. Its value has the schema's type, or is None if not set."""

    __slots__ = ("parent", "step", "target", "value")

    def __init__(
        self, value: Any, target: CheckedObject, parent: "Node | None" = None, step: str | int = ""
    ) -> None:
        self.value = value
        self.target = target
        self.parent = parent
        self.step = step

    def __getitem__(self, dotted: str) -> "Node":
        """Return the field at a path such as `spec.template`, whether or not it is set."""
        node = self
        for name in dotted.split("."):
            node = Node(node.value.get(name) if node.value else None, self.target, node, name)
        return node

    def __iter__(self) -> Iterator["Node"]:
        """Yield a list's items, or a map's values."""
        if isinstance(self.value, dict):
            return (Node(value, self.target, self, Key(key)) for key, value in self.value.items())
        return (Node(value, self.target, self, index) for index, value in enumerate(self.value or ()))

    def __bool__(self) -> bool:
        return self.value is not None

    def get(self, dotted: str, default: Any = None) -> Any:
        value = self.value
        for name in dotted.split("."):
            value = value.get(name) if value else None
        return default if value is None else value

    def entry(self, key: str) -> "Node":
        """Return a map's value, whether or not it is set."""
        return Node((self.value or {}).get(key), self.target, self, Key(key))

    def each(self, *patterns: str) -> list["Node"]:
        """Return the nodes that are set at patterns such as `containers.*.ports.*`."""
        found = []
        for pattern in patterns:
            nodes = [self]
            for step in pattern.split("."):
                if step == "*":
                    nodes = [item for node in nodes for item in node]
                else:
                    nodes = [node[step] for node in nodes if step in node.value]
            found += nodes
        return found

    def holding(self, value: Any) -> "Node":
        """Return a node at the same path with another value, such as a part of this one."""
        return Node(value, self.target, self.parent, self.step)

    @property
    def up(self) -> "Node":
        assert self.parent is not None
        return self.parent

    @property
    def root(self) -> "Node":
        return self if self.parent is None else self.parent.root

    @property
    def minor(self) -> int:
        return self.target.minor

    @property
    def kind(self) -> str:
        return self.target.manifest.kind

    @property
    def version(self) -> str:
        """Return the version in the object's apiVersion, such as `v1beta1`."""
        return self.target.manifest.api_version.rpartition("/")[2]

    @property
    def path(self) -> FieldPath:
        return () if self.parent is None else (*self.parent.path, self.step)

    @property
    def name(self) -> str:
        """Return what messages call this field, such as `image`, `ports[0]` or `limits[cpu]`."""
        if self.parent is None:
            return self.kind
        return str(self.step) if type(self.step) is str else format_path(self.path[-2:])

    def __str__(self) -> str:
        return f"{self.name} {quoted(self.value)}"

    def fault(self, rule: Rule, message: str, hint: str | None = None) -> FieldFault:
        return FieldFault(rule, self.path, message, hint)


NodeCheck = Callable[[Node], Iterable[FieldFault]]


def quoted(value: Any) -> str:
    if isinstance(value, str) and len(value) > _LONGEST_SHOWN:
        value = value[: _LONGEST_SHOWN - 3] + "..."
    return json.dumps(value, ensure_ascii=not str(value).isprintable())


def listed(words: Iterable[object], joint: str = "or") -> str:
    *others, last = map(str, words)
    return f"{', '.join(others)} {joint} {last}" if others else last
