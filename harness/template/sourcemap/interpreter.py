"""Runs a chart's templates again, in Python, to learn which line and which value wrote each piece of text.

The result counts only where it equals what Helm wrote. Text that can't be known is left as a hole.
"""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from itertools import compress
from typing import NamedTuple

from harness.model import ChartSource
from harness.model.coverage import BranchId
from harness.template.sourcemap.budget import Budget, BudgetExceeded
from harness.template.sourcemap.builtin_objects import ChartContext, file_text
from harness.template.sourcemap.evaluator import TemplateEvaluator
from harness.template.sourcemap.traced_values import (
    ANY_TEXT,
    NO_VALUE,
    Piece,
    PieceIndex,
    SourceSite,
    TooLarge,
    Undecidable,
    Value,
    ValuesKey,
    joined,
    known,
    pieces_of,
    wrap,
)
from harness.template.syntax.tree import Arm, Node, TemplateSyntaxError, Text, parse, prints_nothing


class _FileSource(NamedTuple):
    """Gives the lines of a template that lies in a chart's file and was called from `caller`."""

    chart: ChartSource
    name: str
    caller: SourceSite | None

    def pieces(self, node: Text) -> list[Piece]:
        first, *others = node.text.split("\n")
        lines = enumerate((first, *["\n" + other for other in others]), node.line)
        return [
            Piece(text, SourceSite(self.chart, self.name, line, True, self.caller), None)
            for line, text in lines
        ]

    def position(self, line: int, offset: int, literal: bool) -> tuple[SourceSite | None, ValuesKey | None]:
        return SourceSite(self.chart, self.name, line, literal, self.caller), None


class _TplSource(NamedTuple):
    """Gives the lines of a string that `tpl` runs. Its parts keep the lines and origins that they had."""

    text: PieceIndex
    caller: SourceSite | None

    def pieces(self, node: Text) -> list[Piece]:
        found = self.text.between(node.start, node.end)
        return [Piece(text, site or self.caller, origin) for text, site, origin in found]

    def position(self, line: int, offset: int, literal: bool) -> tuple[SourceSite | None, ValuesKey | None]:
        if not line:
            return self.caller and self.caller._replace(line=0), None
        piece = self.text.at(offset)
        return piece.site or self.caller, piece.origin


class _Body(NamedTuple):
    chart: ChartSource
    name: str
    nodes: Sequence[Node]


class Interpreter:
    def __init__(self, contexts: Sequence[ChartContext], has_objects: bool, budget: Budget) -> None:
        """Collect the charts' named templates. `has_objects` says whether `lookup` may find anything."""
        self._has_objects = has_objects
        files = {
            f"{context.path}/{name}": (context, name)
            for context in contexts
            for name in context.chart.templates
        }
        # Helm's order, in which a later definition replaces an earlier one.
        self._files = dict(
            sorted(files.items(), key=lambda item: (item[0].count("/"), item[0]), reverse=True)
        )
        self._contexts = contexts
        self._named: dict[str, _Body] = {}
        self._reached: Callable[[], Collection[BranchId]] | None = None
        self.budget = budget
        for context, name in self._files.values():
            if b"define" in context.chart.files[name] or b"block" in context.chart.files[name]:
                self._add_defines(context.chart, name)

    def _add_defines(self, chart: ChartSource, name: str) -> None:
        with suppress(TemplateSyntaxError):
            for define in parse(chart.text(name)).defines:
                if not all(map(prints_nothing, define.body)) or define.name not in self._named:
                    self._named[define.name] = _Body(chart, name, define.body)

    def outputs(self, file: str) -> list[list[Piece]]:
        """Return what a file writes, once for each alias of its chart."""
        for chart, _, _ in self._contexts:
            if names := [name for name in chart.crd_files if chart.label_of(name) == file]:
                with suppress(Undecidable):
                    return [pieces_of(file_text(chart, names[0]))]
        return [self._run_file(path) for path in self._files if self._label(path) == file]

    def outputs_in_order(self, file: str, reached: Callable[[], Collection[BranchId]]) -> list[list[Piece]]:
        """Return what a file writes after the files before it have run, since they may change the values."""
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
        context, name = self._files[path]
        return context.chart.label_of(name)

    def _run_file(self, path: str) -> list[Piece]:
        context = self._files[path][0]
        context.root.data["Template"] = wrap({"Name": path, "BasePath": f"{context.path}/templates"})
        try:
            return _without_no_value(self._run(self._body(path), context.root, None))
        except (BudgetExceeded, RecursionError):
            self.budget.limit_reached = True
        except TemplateSyntaxError:
            pass
        return []

    def _body(self, name: str) -> _Body:
        if name in self._named:
            return self._named[name]
        context, inside = self._files[name]
        return _Body(context.chart, inside, parse(context.chart.text(inside)).body)

    def _run(self, body: _Body, context: Value, caller: SourceSite | None) -> list[Piece]:
        chart, name, nodes = body
        evaluator = TemplateEvaluator(self, _FileSource(chart, name, caller), context)
        evaluator.run(nodes, context)
        return evaluator.output

    def call(self, function: str, arguments: list[Value], site: SourceSite | None) -> Value:
        if function == "lookup":
            return Value(ANY_TEXT if self._has_objects else {})
        try:
            subject, context = arguments[0], arguments[1]
            if isinstance(subject.data, str):
                return (self._tpl if function == "tpl" else self._include)(subject, context, site)
        except (Undecidable, LookupError, TemplateSyntaxError) as error:
            self.budget.limit_reached |= isinstance(error, TooLarge)
        return Value(ANY_TEXT, arguments[0].origin if arguments and function == "tpl" else None)

    def _include(self, name: Value, context: Value, site: SourceSite | None) -> Value:
        pieces = self._run(self._body(known(name)), context, site)
        own = [piece.site is not None and piece.site.caller is site for piece in pieces]
        if any(piece.site and piece.site.literal and piece.text.strip() for piece in compress(pieces, own)):
            return joined(pieces)
        # It wrote no text of its own, so it is a mere function: the line to edit is the caller's.
        marked = zip(pieces, own, strict=True)
        return joined([Piece(piece.text, None, piece.origin) if mine else piece for piece, mine in marked])

    def _tpl(self, text: Value, context: Value, site: SourceSite | None) -> Value:
        if "{{" not in text.data:
            return text
        self.budget.spend(len(text.pieces or ()) + 4 * text.data.count("{{"), len(text.data))
        source = _TplSource(PieceIndex(pieces_of(text)), site)
        evaluator = TemplateEvaluator(self, source, context)
        # Helm reports no branches for this text.
        reached, self._reached = self._reached, None
        try:
            evaluator.run(parse(text.data).body, context)
        finally:
            self._reached = reached
        return joined(_without_no_value(evaluator.output))

    def only_arm(self, arms: Sequence[Arm], site: SourceSite | None) -> Arm | None:
        """Return the only arm that Helm took, or None if it took none. Raise Undecidable if that varied."""
        if not self._reached or not site or arms[0].keyword == "range":
            raise Undecidable
        file, reached = site.chart.label_of(site.name), self._reached()
        taken: list[Arm | None] = [arm for arm in arms if BranchId(file, arm.start) in reached]
        taken += [None] * (BranchId(file, arms[-1].start, taken=False) in reached)
        if len(taken) != 1:
            raise Undecidable
        return taken[0]


def _without_no_value(pieces: list[Piece]) -> list[Piece]:
    return [p._replace(text=p.text.replace(NO_VALUE, "")) if NO_VALUE in p.text else p for p in pieces]
