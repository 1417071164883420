"""Runs a chart's templates again, in Python, to learn which line and which value wrote each piece of text.

The result is never trusted by itself: it counts only where it equals what Helm wrote.
"""

import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from harness.model import ChartSource
from harness.model.coverage import BranchId
from harness.template.sourcemap.frames import Frame, Place
from harness.template.sourcemap.scopes import Scope, file_text
from harness.template.sourcemap.values import (
    ANY_TEXT,
    MAX_ITEMS,
    NO_VALUE,
    Origin,
    Piece,
    Site,
    Unknown,
    Value,
    by_line,
    joined,
    known,
    pieces_of,
    wrap,
)
from harness.template.syntax.tree import Arm, Comment, Node, TemplateSyntaxError, Text, parse

MAX_SECONDS = 10


class _GiveUp(Exception):
    pass


class _Body(NamedTuple):
    chart: ChartSource
    name: str
    nodes: Sequence[Node]


class Replay:
    def __init__(self, scopes: Sequence[Scope], has_objects: bool) -> None:
        """`has_objects` says whether `lookup` may find anything."""
        self._has_objects = has_objects
        files = {f"{scope.path}/{name}": (scope, name) for scope in scopes for name in scope.chart.templates}
        # Helm's order, in which a later definition replaces an earlier one.
        self._files = dict(
            sorted(files.items(), key=lambda item: (item[0].count("/"), item[0]), reverse=True)
        )
        self._scopes = scopes
        self._named: dict[str, _Body] = {}
        self._reached: Callable[[], Collection[BranchId]] | None = None
        self._deadline = time.monotonic() + MAX_SECONDS
        for scope, name in self._files.values():
            if b"define" in scope.chart.files[name] or b"block" in scope.chart.files[name]:
                self._add_defines(scope.chart, name)

    def _add_defines(self, chart: ChartSource, name: str) -> None:
        with suppress(TemplateSyntaxError):
            for define in parse(chart.text(name)).defines:
                blank = all(
                    isinstance(n, Comment) or (isinstance(n, Text) and n.text.isspace()) for n in define.body
                )
                if not blank or define.name not in self._named:
                    self._named[define.name] = _Body(chart, name, define.body)

    def outputs(self, file: str) -> list[list[Piece]]:
        """What a file writes: once for each alias of its chart."""
        crds = [
            (s.chart, name)
            for s in self._scopes
            for name in s.chart.crd_files
            if s.chart.label_of(name) == file
        ]
        if crds:
            with suppress(Unknown):
                return [pieces_of(file_text(*crds[0]))]
        return [self._run_file(path) for path in self._files if self._label(path) == file]

    def outputs_in_order(self, file: str, reached: Callable[[], Collection[BranchId]]) -> list[list[Piece]]:
        """Slower and surer: earlier files may have changed the values, and Helm says which arms it took."""
        outputs = []
        last = next((path for path in reversed(self._files) if self._label(path) == file), None)
        for path in self._files if last else ():
            wanted = self._label(path) == file
            self._reached = reached if wanted else None
            if wanted:
                outputs.append(self._run_file(path))
            elif not path.rpartition("/")[2].startswith("_"):
                self._run_file(path)
            if path == last:
                break
        return outputs

    def _label(self, path: str) -> str:
        scope, name = self._files[path]
        return scope.chart.label_of(name)

    def _run_file(self, path: str) -> list[Piece]:
        scope = self._files[path][0]
        scope.context.data["Template"] = wrap({"Name": path, "BasePath": f"{scope.path}/templates"})
        try:
            return _without_no_value(self._run(self._body(path), scope.context, None))
        except (_GiveUp, RecursionError, TemplateSyntaxError):
            return []

    def _body(self, name: str) -> _Body:
        if name in self._named:
            return self._named[name]
        scope, inside = self._files[name]
        return _Body(scope.chart, inside, parse(scope.chart.text(inside)).body)

    def _run(self, body: _Body, context: Value, caller: Site | None) -> list[Piece]:
        chart, name, nodes = body
        frame = Frame(self, lambda line, literal: (Site(chart, name, line, literal, caller), None), context)
        frame.run(nodes, context)
        return frame.output

    def spend(self, pieces: int) -> None:
        if pieces > MAX_ITEMS or time.monotonic() > self._deadline:
            raise _GiveUp

    def call(self, function: str, arguments: list[Value], site: Site | None) -> Value:
        if function == "lookup":
            return Value(ANY_TEXT if self._has_objects else {})
        with suppress(Unknown, LookupError, TemplateSyntaxError):
            subject, context = arguments[0], arguments[1]
            if isinstance(subject.data, str):
                return (self._tpl if function == "tpl" else self._include)(subject, context, site)
        return Value(ANY_TEXT, arguments[0].origin if arguments and function == "tpl" else None)

    def _include(self, name: Value, context: Value, site: Site | None) -> Value:
        pieces = self._run(self._body(known(name)), context, site)
        if any(piece.site and piece.site.literal and piece.text.strip() for piece in pieces):
            return joined(pieces)
        # It wrote no text of its own, so it is a mere function: the line to edit is the caller's.
        return joined([Piece(text, None, origin) for text, _, origin in pieces])

    def _tpl(self, text: Value, context: Value, site: Site | None) -> Value:
        if "{{" not in known(text):
            return text
        lines = by_line(pieces_of(text))

        def place(line: int, _literal: bool) -> tuple[Site | None, Origin | None]:
            if not line:
                return site and site._replace(line=0), None
            piece = lines[line - 1]
            return (piece.site or site, piece.origin) if piece else (site, None)

        return joined(_without_no_value(self._run_text(text.data, place, context)))

    def _run_text(self, text: str, place: Place, context: Value) -> list[Piece]:
        reached, self._reached = self._reached, None
        try:
            frame = Frame(self, place, context)
            frame.run(parse(text).body, context)
        finally:
            self._reached = reached
        return frame.output

    def only_arm(self, arms: Sequence[Arm], site: Site | None) -> Arm | None:
        """The one of these that Helm ever took, or None if it always took none."""
        if not self._reached or not site or arms[0].keyword == "range":
            raise Unknown
        file, reached = site.chart.label_of(site.name), self._reached()
        taken: list[Arm | None] = [arm for arm in arms if BranchId(file, arm.start) in reached]
        taken += [None] * (BranchId(file, arms[-1].start, taken=False) in reached)
        if len(taken) != 1:
            raise Unknown
        return taken[0]


def _without_no_value(pieces: list[Piece]) -> list[Piece]:
    return [p._replace(text=p.text.replace(NO_VALUE, "")) if NO_VALUE in p.text else p for p in pieces]
