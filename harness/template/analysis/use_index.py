"""Looks up what a chart's templates do with one key of its values."""

from collections import defaultdict
from typing import Any

from harness.chart.tree import chart_tree, final_values
from harness.model import ChartSource, FieldPath
from harness.system.memoize import memoize
from harness.template.analysis.conditions import EACH, ValuePath, facts
from harness.template.analysis.read_keys import descend, keys_read_outside_templates
from harness.template.analysis.records import TagSite, Use, UseKind
from harness.template.analysis.usage import analyse, switches


class UseIndex:
    """Looks up the uses of a chart's values by key. Get it from `use_index`, which caches it."""

    def __init__(self, source: ChartSource) -> None:
        self.usage = usage = analyse(source)
        self.defaults = final_values(tree := chart_tree(source), {})
        self.switches = {
            path
            for node in tree.walk()
            for child in node.children
            if child.dependency
            for path in switches(child.dependency, node.scope)
        }
        self._read = keys_read_outside_templates(usage)
        self._uses: dict[ValuePath, list[Use]] = defaultdict(list)
        self._untracked: list[Use] = []
        scopes = {member.scope for member in usage.members}
        for use in usage.uses:
            is_untracked = _named_part(use.path) in scopes
            (self._untracked if is_untracked else self._uses[use.path]).append(use)
        self._prefixes = {path[:end] for path in self._uses for end in range(len(path) + 1)}
        self._arms = {(site.frame, site.tag): site for site, taken in usage.branches if taken}

    def aliases(self, key: FieldPath) -> list[FieldPath]:
        """Return the key, and for a global its path in each subchart that it is handed down to."""
        if "global" not in key:
            return [key]
        depth = key.index("global")
        below = (scope for _, scope, _ in self.usage.members if scope[:depth] == key[:depth])
        return list(dict.fromkeys([key, *((*scope, *key[depth:]) for scope in below)]))

    def uses_of(self, key: FieldPath) -> list[Use]:
        """Return the uses of a key, of anything below it, and of the collections that hold it."""
        found: list[Use] = []
        for alias in self.aliases(key):
            paths: list[ValuePath] = [()]
            for step in alias:
                found += (use for path in paths for use in self._uses.get(path, ()))
                longer = ((*path, name) for path in paths for name in dict.fromkeys((str(step), EACH)))
                paths = [path for path in longer if path in self._prefixes]
            for path in paths:
                found += (
                    use for read, uses in self._uses.items() if read[: len(path)] == path for use in uses
                )
        return found

    def untracked_uses(self, key: FieldPath) -> list[Use]:
        """Return the uses of all `.Values`, or of a computed key in them, which may touch this key."""
        whole = (use for use in self._untracked if use.kind is not UseKind.TESTED)
        return [use for use in whole if self.is_about(use.path, key)]

    def arm_at(self, site: TagSite) -> TagSite | None:
        """Return the site of the body that an `if`, `with` or `range` opens."""
        return self._arms.get((site.frame, site.tag))

    def may_be_read_elsewhere(self, key: FieldPath) -> bool:
        """Tell whether Helm, a parent chart or an absent dependency may read a key."""
        nodes = [self._read]
        for step in key:
            if any(node.whole for node in nodes):
                return True
            nodes = descend(nodes, str(step))
        return bool(nodes)

    def compared_with(self, key: FieldPath) -> list[Any]:
        """Return the constants that templates compare a key with."""
        guards = ((self.arm_at(use.site) or use.site).local_guard for use in self.uses_of(key))
        about = (fact for guard in guards for fact, _ in facts(guard) if self.is_about(fact.path, key))
        return list(dict.fromkeys(fact.operand for fact in about if fact.operator in ("equals", "holds")))

    def is_about(self, path: ValuePath, key: FieldPath) -> bool:
        """Tell whether a path leads to a key, or to something above or below it."""
        return any(
            all(name in (step, EACH) for name, step in zip(path, alias, strict=False))
            for alias in self.aliases(key)
        )


def _named_part(path: ValuePath) -> ValuePath:
    return _named_part(path[:-1]) if path[-1:] == (EACH,) else path


@memoize(4, key=lambda source: (source.label, source.digest or source))
def use_index(source: ChartSource) -> UseIndex:
    return UseIndex(source)
