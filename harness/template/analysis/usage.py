"""Which values a chart's templates read, how, and under which conditions. Nothing is rendered."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from harness.model import ChartSource, Json
from harness.model.coverage import FILE_OFFSET
from harness.model.paths import dig, dig_list, dig_text, leaves, merged
from harness.system.memo import SizedMemo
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
from harness.template.analysis.reader import FrameReader
from harness.template.analysis.records import Branch, Demand, File, Frame, Site, Use
from harness.template.analysis.symbols import Context, Echo, Ref, Symbolic, just
from harness.template.syntax.tree import Node, TemplateSyntaxError, parse

MAX_STEPS = 1_000_000
MAX_CALL_DEPTH = 12


class Member(NamedTuple):
    """The chart or one of its subcharts."""

    chart: ChartSource
    scope: ValuePath
    """Where its values lie in the top chart's."""
    enabled: Condition


class _Body(NamedTuple):
    file: File
    start: int
    nodes: Sequence[Node]
    scope: ValuePath


class _TooLong(Exception):
    pass


class Usage:
    """The analysis of one chart with its subcharts. Get it from `analyse`."""

    def __init__(self, source: ChartSource) -> None:
        self.members = list(_members(source, (), True))
        self.defaults: Json = {}
        for chart, scope, _ in reversed(self.members):
            self.defaults = merged(self.defaults, _nested(scope, chart.values))
        self.uses: list[Use] = []
        self.branches: list[Branch] = []
        self.demands: list[Demand] = []
        self.frames: list[Frame] = []
        self.complete = True
        """False if some template could not be read to its end, so that any value may be in use."""
        self._steps = 0
        self._named: dict[object, _Body] = {}
        self._read: dict[tuple[object, Symbolic], Frame] = {}
        self._open: list[object] = []
        try:
            self._read_all()
        except (_TooLong, RecursionError):
            self.complete = False

    def guard_of(self, file: str, offset: int, taken: bool = True) -> Condition:
        """When the arm or named template at an offset runs or, if not `taken`, when no arm up to it does."""
        return any_of(self._guards.get((file, offset, taken), (UNKNOWN,)))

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
            raise _TooLong

    def call(self, name: object, argument: Symbolic, site: Site) -> Symbolic | None:
        """The output of a named template; None if it can't be followed."""
        if name not in self._named or name in self._open or len(self._open) >= MAX_CALL_DEPTH:
            return None
        frame = self._frame(name, argument)
        frame.callers.append(site)
        return frame.output

    def expand(self, text: Symbolic, argument: Symbolic, site: Site) -> None:
        """Read what `tpl` may be given: the defaults of the value, or else any of the chart's files."""
        for _, symbol in text:
            if isinstance(symbol, Ref | Echo):
                path = symbol.path[: symbol.path.index(EACH)] if EACH in symbol.path else symbol.path
                texts = _templated(dig(self.defaults, *path))
            else:
                texts = self._loose_texts
            for template in texts:
                self.call(self._add_text(template), argument, site)

    @cached_property
    def _loose_texts(self) -> list[str]:
        return [
            chart.text(name)
            for chart, _, _ in self.members
            for name, data in chart.files.items()
            if not name.startswith(("templates/", "ci/", "values.", "README"))
            and (b".Values" in data or b"include " in data or b"template " in data)
        ]

    def _add_text(self, text: str) -> object:
        name = ("text", text)
        if name not in self._named:
            with suppress(TemplateSyntaxError):
                file = File(self.members[0].chart, "values.yaml")
                self._named[name] = _Body(file, FILE_OFFSET, parse(text).body, ())
        return name

    def _read_all(self) -> None:
        entries: list[tuple[str, Condition]] = []
        for chart, scope, enabled in reversed(self.members):
            for name in sorted(chart.templates, reverse=True):
                try:
                    template = parse(chart.text(name))
                except TemplateSyntaxError:
                    self.complete = False
                    continue
                file, key = File(chart, name), "/".join((*scope, name))
                self._named[key] = _Body(file, FILE_OFFSET, template.body, scope)
                for define in template.defines:
                    self._named[define.name] = _Body(file, define.start, define.body, scope)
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
                self._frame(unused, just(Context(body.scope)))

    def _frame(self, name: object, argument: Symbolic) -> Frame:
        if (frame := self._read.get((name, argument))) is None:
            body = self._named[name]
            frame = self._read[name, argument] = Frame(body.file, body.start)
            self.frames.append(frame)
            self._open.append(name)
            FrameReader(self, frame, argument).read(body.nodes)
            self._open.pop()
        return frame


_analyses: SizedMemo[object, Usage] = SizedMemo(4)


def analyse(source: ChartSource) -> Usage:
    return _analyses.get((source.label, source.digest or source), 1, Usage, source)


def _templated(value: object) -> list[str]:
    pieces = (piece for path, leaf in leaves(value) for piece in (*path[-1:], leaf))
    return list(dict.fromkeys(piece for piece in pieces if isinstance(piece, str) and "{{" in piece))


def _nested(path: ValuePath, values: Json) -> Json:
    return {path[0]: _nested(path[1:], values)} if path else values


def _members(chart: ChartSource, scope: ValuePath, enabled: Condition) -> Iterator[Member]:
    yield Member(chart, scope, enabled)
    dependencies = dig_list(chart.metadata, "dependencies")
    for subchart in chart.subcharts:
        names = (subchart.name, dig_text(subchart.metadata, "name"))
        for entry in [entry for entry in dependencies if dig_text(entry, "name") in names] or [{}]:
            key = dig_text(entry, "alias") or subchart.name
            paths = switches(entry, scope)
            switch = any_of(Fact("true", path) for path in paths) if paths else True
            yield from _members(subchart, (*scope, key), both(enabled, switch))


def switches(dependency: object, scope: ValuePath) -> list[ValuePath]:
    """The values that turn a dependency on and off."""
    conditions = (text.strip() for text in dig_text(dependency, "condition").split(","))
    tags = [("tags", str(tag)) for tag in dig_list(dependency, "tags")]
    return [(*scope, *text.split(".")) for text in conditions if text] + tags
