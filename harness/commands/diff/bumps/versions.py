"""Renders one version of a chart with every value that is the user's, and finds where a key is set."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from harness.chart.dependencies import place_of as place_of_dependency
from harness.chart.tree import ChartNode, chart_tree
from harness.engine.effects.probe import EffectProbe
from harness.helm.renderer import Renderer
from harness.model import Case, ChartSource, FieldPath, Json, Release, RenderResult, Values
from harness.model.values import InlineValues, Override
from harness.rules.lint.values import place_of
from harness.snapshot.serializer import canonical_json
from harness.system.store import digest
from harness.template.analysis.use_index import UseIndex, use_index

_MAX_RENDERS = 80
# A chart with no more templates than this only hands its values to a library chart.
_WRAPPER_TEMPLATES = 2

Place = tuple[str | None, int | None]


class ChangedChart(NamedTuple):
    """The chart, or one of its dependencies, in two versions."""

    old: ChartNode
    new: ChartNode

    def __str__(self) -> str:
        return f"{self.new.source.name} {self.new.source.version}"


def changed_dependencies(old: ChartSource, new: ChartSource) -> list[ChangedChart]:
    """Return the direct dependencies whose files differ."""
    before = {node.scope: node for node in chart_tree(old).children}
    pairs = ((before.get(node.scope), node) for node in chart_tree(new).children)
    return [ChangedChart(was, node) for was, node in pairs if was and was.source.digest != node.source.digest]


def keys_for(dependencies: Collection[ChangedChart], umbrella: ChartSource) -> set[str]:
    """Return the top-level keys of an umbrella chart's values.yaml that are for these dependencies."""
    has_library = any(each.new.source.metadata.get("type") == "library" for each in dependencies)
    if has_library and len(umbrella.templates) <= _WRAPPER_TEMPLATES:
        return set(umbrella.values)
    return {key for each in dependencies for key in (each.new.name, "global")}


@dataclass(frozen=True, eq=False)
class Version:
    """One version of a chart, rendered with the user's values."""

    renderer: Renderer
    case: Case
    source: ChartSource

    @classmethod
    def of(cls, renderer: Renderer, case: Case, own_keys: Collection[str]) -> "Version":
        """`own_keys` are moved from the chart's values.yaml to the case, so that they can be left out."""
        source = renderer.source(case.chart)
        moved = {key: value for key, value in source.values.items() if key in own_keys}
        if not moved:
            return cls(renderer, case, source)
        kept = {key: value for key, value in source.values.items() if key not in moved}
        first = InlineValues(source.label_of("values.yaml"), source.text("values.yaml"), moved)
        files = {**source.files, "values.yaml": canonical_json(kept).encode()}
        copy = replace(source, values=kept, files=files, digest=digest(source.digest, sorted(moved)))
        return cls(renderer, replace(case, values=Values((first,)) + case.values), copy)

    def with_values(self, values: Json) -> "Version":
        given = Values(overrides=(Override((), values),), skips_schema=self.case.values.skips_schema)
        return replace(self, case=replace(self.case, values=given))

    @cached_property
    def rendered(self) -> RenderResult:
        return replace(self.renderer.render(self.case, self.source), source=self.source)

    @property
    def values(self) -> Json:
        return self.rendered.values.merged

    @property
    def index(self) -> UseIndex:
        return use_index(self.source)

    def probe(self) -> EffectProbe:
        """Return a probe of the objects. A key that only earns a line in NOTES.txt has no effect."""
        return EffectProbe(self.renderer, self.case, self.rendered, _MAX_RENDERS, with_notes=False)

    def place_of(self, key: FieldPath, chart: ChangedChart) -> Place:
        """Return the user's line that sets a key or a map around it, or else the one that names the chart."""
        places = [place_of(above, self._release) for above in prefixes(key)]
        file = places[-1][0]
        lined = (place for place in reversed(places) if place[1] and place[0] == file)
        return next(lined, (file, None) if file else self.place_of_version(chart))

    def place_of_version(self, chart: ChangedChart) -> Place:
        if chart.new.dependency:
            name, line = place_of_dependency(self.source.files, chart.new.dependency)
            return self.source.label_of(name), line
        declaration = self.case.declaration
        return (declaration.file, declaration.line) if declaration else (None, None)

    @cached_property
    def _release(self) -> Release:
        values = self.rendered.values
        return Release(
            (), self.case.cluster, case=self.case, values_texts=values.texts, assigned_keys=values.assigned
        )


def prefixes(key: FieldPath) -> Iterator[FieldPath]:
    """Yield the paths that lead to a key, from the shortest to the key itself."""
    return (key[:end] for end in range(1, len(key) + 1))


def is_under(key: FieldPath, above: FieldPath) -> bool:
    return key[: len(above)] == above
