"""Collects the keys that a chart reads into a tree in which paths can be looked up."""

from dataclasses import dataclass, field

from harness.chart.dependencies import declared_dependencies
from harness.model.paths import dig
from harness.template.analysis.conditions import EACH, ValuePath
from harness.template.analysis.records import UseKind
from harness.template.analysis.usage import ValuesUsage, switches


@dataclass(slots=True)
class ReadKey:
    children: dict[str, "ReadKey"] = field(default_factory=dict)
    whole: bool = False
    """This is True if anything below the key may be read."""

    def add(self, path: ValuePath, whole: bool = True) -> None:
        node = self
        for step in path:
            node = node.children.get(step) or node.children.setdefault(step, ReadKey())
        node.whole |= whole


def read_keys(usage: ValuesUsage) -> ReadKey:
    """Return the keys that templates read, that Helm reads, or that an absent dependency may read."""
    root = keys_read_outside_templates(usage)
    for path, kind in {(use.path, use.kind) for use in usage.uses}:
        root.add(
            (*path, EACH) if kind is UseKind.RANGED else path, kind not in (UseKind.TESTED, UseKind.RANGED)
        )
    return root


def keys_read_outside_templates(usage: ValuesUsage) -> ReadKey:
    """Return the keys that Helm, a parent chart or an absent dependency may read."""
    root = ReadKey(whole=bool(usage.gave_up))
    scopes = {member.scope for member in usage.members}
    for chart, scope, _ in usage.members:
        # Any chart may become a subchart, whose `enabled` is there for its parent's `condition`.
        for shared in ("global", "exports", "tags", "enabled"):
            root.add((*scope, shared))
        if dig(chart.metadata, "type") == "library":
            root.add(scope)
        for dependency in declared_dependencies(chart.metadata):
            below = (*scope, dependency.key)
            for path in switches(dependency, scope):
                root.add(path)
            if below not in scopes or dependency.imports:
                root.add(below)
            if below not in scopes and usage.calls_undefined:
                root.add(scope)
    return root


def descend(nodes: list[ReadKey], key: str) -> list[ReadKey]:
    return [node.children[step] for node in nodes for step in {key, EACH} if step in node.children]
