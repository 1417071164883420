"""Resolves a chart's subcharts as Helm does: their aliases, conditions, tags and values."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from harness.chart.dependencies import Dependency, declared_dependencies, missing_dependency
from harness.model import ChartSource, Json
from harness.model.paths import dig, dig_map, merged
from harness.system.memoize import memoize

Keys = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class ChartNode:
    """Represents one use of a chart in a release. A subchart with two aliases has two nodes."""

    source: ChartSource
    path: str
    """Helm puts this prefix before the names of the chart's templates: `web/charts/db`."""
    scope: Keys = ()
    """The chart's values lie under these keys in the values of the top chart."""
    dependency: Dependency | None = None
    """This is the chart's entry in its parent's Chart.yaml, which can disable it."""
    children: tuple["ChartNode", ...] = ()
    switched_off: tuple[Dependency, ...] = ()
    """The values disable these dependencies of the chart, whether or not they are present."""

    @property
    def name(self) -> str:
        """Return the chart's alias or else its name, which templates see as `.Chart.Name`."""
        return self.path.rpartition("/")[2]

    def walk(self) -> Iterator["ChartNode"]:
        """Yield this node and then those below it, at any depth."""
        yield self
        for child in self.children:
            yield from child.walk()

    def find_file(self, name: str) -> tuple[ChartSource, str]:
        """Return the chart that holds the file that Helm calls `name`, and the file's path in that chart."""
        inside = name.partition("/")[2]
        if inside.startswith("charts/"):
            below = inside.removeprefix("charts/")
            # In the names of a subchart's own subcharts, Helm 3 sometimes leaves out its alias.
            children = {child.source.name: child for child in self.children}
            children |= {child.name: child for child in self.children}
            if child := children.get(below.partition("/")[0]):
                return child.find_file(below)
        return self.source, inside


@memoize(4)  # It is asked for once for each template.
def chart_tree(source: ChartSource) -> ChartNode:
    """Return the chart with all of its subcharts under their aliases, whether they are enabled or not."""
    return _resolved(_as_loaded(source, source.name), None)


def enabled_tree(source: ChartSource, values: Json) -> ChartNode:
    """Return the chart with the subcharts that Helm renders when the user passes `values`."""
    return _resolved(_as_loaded(source, source.name), values)


def skipped_dependencies(source: ChartSource, values: Json) -> tuple[str, ...]:
    """Return a note for each dependency that could not be had. Raises MissingDependency if one is enabled."""
    unavailable = [dependency for chart in source.family() for dependency in chart.unavailable]
    needed = [
        dependency
        for node in (enabled_tree(source, values).walk() if unavailable else ())
        for dependency in node.source.unavailable
        if all(dependency.position != entry.position for entry in node.switched_off)
    ]
    if needed:
        raise missing_dependency(list(dict.fromkeys(needed)))
    return tuple(
        f"{each.file} {each.message}. The cases that switch it off were checked." for each in unavailable
    )


def final_values(tree: ChartNode, values: Json) -> Json:
    """Return the top chart's `.Values` when the user passes `values`. A subchart's lie under its `scope`.

    Keys that are null are left out; Helm 3 and 4 differ on which of those a template can still see.
    """
    return without_null_keys(_with_defaults(with_imports(tree), values))


def without_null_keys(values: Json) -> Json:
    """Return the values without the keys that are null. Like Helm, this leaves lists as they are."""
    kept = ((key, value) for key, value in values.items() if value is not None)
    return {key: without_null_keys(value) if isinstance(value, dict) else value for key, value in kept}


def _as_loaded(source: ChartSource, path: str, scope: Keys = ()) -> ChartNode:
    """Return the tree before Helm applies aliases: each subchart once, under its own name."""
    children = (_as_loaded(sub, f"{path}/charts/{sub.name}", (*scope, sub.name)) for sub in source.subcharts)
    return ChartNode(source, path, scope, children=tuple(children))


def _resolved(node: ChartNode, values: Json | None) -> ChartNode:
    """Apply the aliases below a node and, given values, drop the subcharts that they switch off."""
    # Below a chart with no `dependencies` key, Helm applies no alias or condition at any depth.
    if node.source.metadata.get("dependencies") is None:
        return node
    node = replace(node, children=tuple(_aliased_children(node)))
    children = node.children
    if values is not None:
        # Helm lays each chart's defaults under the top chart's values, so a subchart's `tags` count.
        values = _with_defaults(node, values)
        declared = declared_dependencies(node.source.metadata)
        off = tuple(entry for entry in declared if not _is_enabled(entry, node.scope, values))
        node = replace(node, switched_off=off)
        children = tuple(child for child in children if child.name not in {entry.key for entry in off})
    return replace(node, children=tuple(_resolved(child, values) for child in children))


def _aliased_children(node: ChartNode) -> Iterator[ChartNode]:
    dependencies = declared_dependencies(node.source.metadata)
    by_key = {dependency.key: dependency for dependency in dependencies}
    subcharts = node.source.subcharts
    # Helm also renders a subchart that no dependency accepts, under its own name.
    uses = [(sub, sub.name) for sub in subcharts if not any(entry.accepts(sub) for entry in dependencies)]
    for dependency in dependencies:
        uses += [(sub, dependency.key) for sub in subcharts if dependency.accepts(sub)][:1]
    for subchart, key in uses:
        child = _as_loaded(subchart, f"{node.path}/charts/{key}", (*node.scope, key))
        yield replace(child, dependency=by_key.get(key))


def _is_enabled(dependency: Dependency, scope: Keys, values: Json) -> bool:
    """Return whether a dependency is on. The first boolean condition decides, or else the tags do."""
    for path in dependency.condition_paths(scope):
        if isinstance(state := dig(values, *path), bool):
            return state
    tags = [state for path in dependency.tag_paths if isinstance(state := dig(values, *path), bool)]
    return any(tags) or not tags


def _with_defaults(node: ChartNode, given: Json) -> Json:
    """Fill in the defaults of a chart and its subcharts, and hand the globals down."""
    values = merged(node.source.values, given)
    for child in node.children:
        below = dig_map(values, child.name)
        shared = merged(dig_map(below, "global"), dig_map(values, "global"))
        values[child.name] = _with_defaults(child, below | {"global": shared})
    return values


def with_imports(node: ChartNode) -> ChartNode:
    """Return the tree with what each chart's `import-values` bring added to its defaults."""
    node = replace(node, children=tuple(map(with_imports, node.children)))
    if node.source.metadata.get("dependencies") is None:
        return node
    own = defaults = _with_defaults(node, {})
    for child in node.children:
        for origin, destination in child.dependency.imports if child.dependency else ():
            if isinstance(table := dig(own, child.name, *origin.split(".")), dict):
                for key in reversed(destination.split(".")):
                    table = {key: table} if key else table
                defaults = merged(table, defaults)
    return replace(node, source=replace(node.source, values=defaults))
