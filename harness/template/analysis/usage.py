"""Analyses a whole chart: which values its templates read, how, and under which conditions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import NamedTuple

from harness.chart.dependencies import Dependency
from harness.chart.tree import ChartNode, chart_tree
from harness.model import ChartSource, Json
from harness.model.coverage import FILE_OFFSET
from harness.model.paths import dig, leaves, merged
from harness.system.memoize import memoize
from harness.template.analysis.conditions import (
    EACH,
    UNKNOWN,
    Condition,
    Fact,
    ValuePath,
    any_of,
    both,
    describe,
)
from harness.template.analysis.interpreter import TemplateInterpreter
from harness.template.analysis.records import AnalysedFile, BranchSite, Demand, Invocation, TagSite, Use
from harness.template.analysis.schema import ValuesSchema
from harness.template.analysis.symbols import ANYTHING, Collection, Context, Derived, Symbolic, ValueRef, just
from harness.template.syntax.tree import Node, Tag, TemplateSyntaxError, parse

MAX_STEPS = 2_000_000
"""A step takes a few microseconds and keeps at most a few small objects, so this bounds time and memory."""
MAX_CALL_DEPTH = 12
MAX_READINGS = 1024
"""This many arguments of one call tag are followed in full. It halves with each level of nesting."""


class ScopedChart(NamedTuple):
    """A scoped chart is the chart or one of its subcharts, with the condition that enables it."""

    chart: ChartSource
    scope: ValuePath
    """This is the path of its values within the top chart's."""
    enabled: Condition


class _TemplateBody(NamedTuple):
    file: AnalysedFile
    start: int
    nodes: Sequence[Node]
    scope: ValuePath


class _OutOfSteps(Exception):
    pass


class ValuesUsage:
    """This is the analysis of one chart with its subcharts. Get it from `analyse`, which caches it."""

    def __init__(self, source: ChartSource) -> None:
        self.members = list(_members(chart_tree(source), True))
        self.defaults: Json = {}
        for chart, scope, _ in reversed(self.members):
            self.defaults = merged(self.defaults, _nested(scope, chart.values))
        self._schemas = [(scope, ValuesSchema(chart)) for chart, scope, _ in self.members]
        self.uses: list[Use] = []
        self.branches: list[BranchSite] = []
        self.demands: list[Demand] = []
        self.frames: list[Invocation] = []
        self.calls_undefined = False
        """This is True if a template is called that no chart at hand defines."""
        self.gave_up: str | None = None
        """This says why some template was not read to its end, in which case any value may be in use."""
        self._steps = 0
        self._loose_scopes: set[ValuePath] = set()
        self._named: dict[object, _TemplateBody] = {}
        self._read: dict[tuple[object, Symbolic], Invocation] = {}
        self._open: list[object] = []
        self._readings: Counter[tuple[Tag, object]] = Counter()
        self._deferred: set[object] = set()
        self._queue: list[tuple[object, Symbolic]] = []
        self._default_texts = cache(lambda path: _templated(dig(self.defaults, *path)))
        try:
            self._read_all()
        except _OutOfSteps:
            self.gave_up = f"its templates take more than {MAX_STEPS:,} steps to analyse"
        except RecursionError:
            self.gave_up = "its templates are nested too deeply to analyse"

    def guard_of(self, file: str, offset: int, taken: bool = True) -> Condition:
        """Return when the arm or named template at an offset runs or, if not `taken`, when no arm does."""
        return any_of(self._guards.get((file, offset, taken), (UNKNOWN,)))

    def schema_at(self, path: ValuePath) -> list[Json]:
        """Return each part of any chart's values.schema.json that describes the value at a path."""
        inside = ((scope, schema) for scope, schema in self._schemas if path[: len(scope)] == scope)
        return [part for scope, schema in inside for part in schema.at(path[len(scope) :])]

    def guards_in_words(self, file: str, offset: int, taken: bool = True) -> list[str]:
        return describe(self.guard_of(file, offset, taken))

    @cached_property
    def _guards(self) -> dict[tuple[str, int, bool], list[Condition]]:
        guards: dict[tuple[str, int, bool], list[Condition]] = {}
        for site, taken in self.branches:
            guards.setdefault((site.frame.file.label, site.tag.start, taken), []).append(site.guard)
        for frame in self.frames:
            guards.setdefault((frame.file.label, frame.start, True), []).append(frame.guard)
        return guards

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise _OutOfSteps

    def defines(self, name: object) -> bool:
        return name in self._named

    def note_undefined(self, name: object, contexts: Iterable[Context]) -> None:
        """Record a call that cannot be followed. A computed name may reach any uncalled template."""
        if isinstance(name, str):
            self.calls_undefined = True
        else:
            self._loose_scopes.update(context.scope for context in contexts)

    def call(self, name: object, argument: Symbolic, site: TagSite) -> Symbolic | None:
        """Return a named template's output, or None if the call is recursive, too deep or too frequent."""
        frame = self._read.get((name, argument))
        if name in self._open or len(self._open) + (frame.height if frame else 1) > MAX_CALL_DEPTH:
            return None
        if frame is None:
            self._readings[site.tag, name] += 1
            if self._readings[site.tag, name] > MAX_READINGS >> len(self._open):
                return None
            frame = self._frame(name, argument)
        frame.callers.append(site)
        site.frame.height = max(site.frame.height, frame.height + 1)
        site.frame.asks_cluster |= frame.asks_cluster
        return frame.output

    def defer(self, name: object, contexts: Iterable[tuple[str | None, Context]]) -> None:
        """Have a template read later, with an argument of which only these contexts are known."""
        known = Collection({EACH: ANYTHING})
        for key, context in (found := tuple(dict.fromkeys(contexts))):
            if key is None:
                known.merged += just(context)
            else:
                known.entries[key] = known.entries.get(key, ()) + just(context)
        if (name, found) not in self._deferred:
            self._deferred.add((name, found))
            self._queue.append((name, just(known)))

    def templates_in(self, text: Symbolic) -> Iterator[object]:
        """Yield a name for each text that `tpl` may be given: a value's defaults, or any chart file."""
        for _, symbol in text:
            if isinstance(symbol, ValueRef | Derived):
                path = symbol.path[: symbol.path.index(EACH)] if EACH in symbol.path else symbol.path
                yield from map(self._add_text, self._default_texts(path))
            else:
                yield from map(self._add_text, self._loose_texts)

    @cached_property
    def _loose_texts(self) -> list[str]:
        return [
            chart.text(name)
            for chart, _, _ in self.members
            for name, data in chart.files.items()
            if not name.startswith(("templates/", "ci/", "values.", "README"))
            and b"{{" in data
            and (b".Values" in data or b"include " in data or b"template " in data)
        ]

    def _add_text(self, text: str) -> object:
        name = ("text", text)
        if name not in self._named:
            with suppress(TemplateSyntaxError):
                file = AnalysedFile(self.members[0].chart, "values.yaml")
                self._named[name] = _TemplateBody(file, FILE_OFFSET, parse(text).body, ())
        return name

    def _read_all(self) -> None:
        entries: list[tuple[str, Condition]] = []
        for chart, scope, enabled in reversed(self.members):
            for name in sorted(chart.templates, reverse=True):
                try:
                    template = parse(chart.text(name))
                except TemplateSyntaxError as error:
                    self.gave_up = f"{chart.label_of(name)} could not be parsed ({error})"
                    continue
                file, key = AnalysedFile(chart, name), "/".join((*scope, name))
                self._named[key] = _TemplateBody(file, FILE_OFFSET, template.body, scope)
                for define in template.defines:
                    self._named[define.name] = _TemplateBody(file, define.start, define.body, scope)
                if not name.rpartition("/")[2].startswith("_"):
                    entries.append((key, enabled))
        for key, enabled in reversed(entries):
            self._frame(key, just(Context(self._named[key].scope))).entry = enabled
        # A parent chart, or a user's `tpl` text, may call what nothing here does.
        for text in _templated(self.defaults):
            self._add_text(text)
        called = {name for name, _ in self._read}
        for unused, body in list(self._named.items()):
            if unused not in called:
                for scope in sorted({body.scope, *self._loose_scopes}):
                    self._frame(unused, just(Context(scope)))
        while self._queue:
            self._frame(*self._queue.pop())

    def _frame(self, name: object, argument: Symbolic) -> Invocation:
        if (frame := self._read.get((name, argument))) is None:
            body = self._named[name]
            frame = self._read[name, argument] = Invocation(body.file, body.start)
            self.frames.append(frame)
            self._open.append(name)
            TemplateInterpreter(self, frame, argument).read(body.nodes)
            self._open.pop()
        return frame


@memoize(4, key=lambda source: (source.label, source.digest or source))
def analyse(source: ChartSource) -> ValuesUsage:
    return ValuesUsage(source)


def _templated(value: object) -> list[str]:
    pieces = (piece for path, leaf in leaves(value) for piece in (*path[-1:], leaf))
    return list(dict.fromkeys(piece for piece in pieces if isinstance(piece, str) and "{{" in piece))


def _nested(path: ValuePath, values: Json) -> Json:
    return {path[0]: _nested(path[1:], values)} if path else values


def _members(node: ChartNode, enabled: Condition) -> Iterator[ScopedChart]:
    yield ScopedChart(node.source, node.scope, enabled)
    for child in node.children:
        paths = switches(child.dependency, node.scope) if child.dependency else ()
        switch = any_of(Fact("true", path) for path in paths) if paths else True
        yield from _members(child, both(enabled, switch))


def switches(dependency: Dependency, scope: ValuePath) -> list[ValuePath]:
    """Return the paths of the values that turn a dependency on and off."""
    return dependency.condition_paths(scope) + dependency.tag_paths
