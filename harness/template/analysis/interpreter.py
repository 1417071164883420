"""Runs templates on symbols in place of values, takes every branch, and records what they do."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from harness.template.analysis.comparisons import compare
from harness.template.analysis.conditions import EACH, Condition, both, negate
from harness.template.analysis.functions import MAX_CONSTANT_LENGTH, apply, as_text
from harness.template.analysis.records import BranchSite, Demand, Invocation, TagSite, Use, UseKind
from harness.template.analysis.symbols import (
    ANYTHING,
    Collection,
    Context,
    KnownValue,
    Predicate,
    Symbolic,
    ValueRef,
    choose,
    deduplicated,
    just,
    member,
    size,
    truth,
    when,
)
from harness.template.syntax.pipelines import Command, Field, Function, Literal, Operand, Pipeline, Variable
from harness.template.syntax.tree import Action, Control, Define, Node, Tag, TemplateCall, Text

MAX_ALTERNATIVES = 32
MAX_OUTPUT_PIECES = 12
_ASKS_CLUSTER = frozenset(("lookup", "Capabilities", "IsInstall", "IsUpgrade", "Revision"))
_NOWHERE = Tag(0, 0, 0, 0, False, False, "")


class TemplateLibrary(Protocol):
    """Declares what the interpreter needs of `ValuesUsage`: other templates and the shared records."""

    uses: list[Use]
    branches: list[BranchSite]
    demands: list[Demand]

    def spend(self, steps: int) -> None: ...
    def call(self, name: object, argument: Symbolic, site: TagSite) -> Symbolic | None: ...
    def note_undefined(self, name: object, contexts: Iterable[Context]) -> None: ...
    def defines(self, name: object) -> bool: ...
    def defer(self, name: object, contexts: Iterable[tuple[str | None, Context]]) -> None: ...
    def templates_in(self, text: Symbolic) -> Iterable[object]: ...


class TemplateInterpreter:
    def __init__(self, library: TemplateLibrary, frame: Invocation, dot: Symbolic) -> None:
        self.library = library
        self.frame = frame
        self.dot = dot
        self.scopes: list[dict[str, Symbolic]] = [{"$": dot}]
        self.guard: Condition = True
        self.tag = _NOWHERE
        self.output: list[Symbolic] = []

    def read(self, body: Sequence[Node]) -> None:
        self._nodes(body)
        short = len(self.output) <= MAX_OUTPUT_PIECES
        pieces = tuple(way for piece in self.output for way in piece)
        self.frame.output = self.limited(pieces) if short else ANYTHING

    def spend(self, steps: int) -> None:
        self.library.spend(steps)

    def use(self, value: Symbolic, kind: UseKind) -> None:
        """Record a use of each of the chart's values that a symbolic value is or holds."""
        shallow = kind in (UseKind.TESTED, UseKind.RANGED)
        pending, seen = [(value, kind)], set()
        for ways, kind in pending:
            self.spend(len(ways))
            for condition, symbol in ways:
                if isinstance(symbol, ValueRef):
                    self.library.uses.append(Use(symbol.path, kind, self._site(condition)))
                elif isinstance(symbol, Context) and not symbol.names and not shallow:
                    self.library.uses.append(Use(symbol.scope, UseKind.OTHER, self._site()))
                elif isinstance(symbol, Collection) and symbol not in seen:
                    seen.add(symbol)
                    pending.append((symbol.merged, kind))
                    pending += (
                        [] if shallow else [(entry, UseKind.OTHER) for entry in symbol.entries.values()]
                    )

    def limited(self, value: Symbolic) -> Symbolic:
        """Return a value with at most MAX_WAYS alternatives. If it has more, all of them count as read."""
        self.spend(len(value))
        if len(value) <= MAX_ALTERNATIVES or len(value := deduplicated(value)) <= MAX_ALTERNATIVES:
            return value
        self.use(value, UseKind.OTHER)
        return ANYTHING

    def field(self, value: Symbolic, name: str) -> Symbolic:
        self.frame.asks_cluster |= name in _ASKS_CLUSTER
        return self.limited(member(value, name))

    def demand(self, needs: Condition) -> None:
        self.library.demands.append(Demand(self._site(), needs))

    def include(self, name: object, argument: Symbolic) -> Symbolic:
        """Return the output of a named template."""
        self.spend(1)
        if not self.library.defines(name):
            self.library.note_undefined(name, (s for _, s in argument if isinstance(s, Context)))
            self.use(tuple(way for way in argument if not isinstance(way[1], Context)), UseKind.OTHER)
            return ANYTHING
        output = self.library.call(name, argument, self._site())
        if output is None:
            self.library.defer(name, self._contexts_in(argument))
        return ANYTHING if output is None else output

    def _contexts_in(self, argument: Symbolic) -> Iterator[tuple[str | None, Context]]:
        """Yield each `$` that an argument is or holds, with its key. All else in it counts as read."""
        for _, symbol in argument:
            known = symbol if isinstance(symbol, Collection) else Collection(merged=just(symbol))
            for key, part in ((None, known.merged), *known.entries.items()):
                self.use(tuple(way for way in part if not isinstance(way[1], Context)), UseKind.OTHER)
                yield from ((key, found) for _, found in part if isinstance(found, Context))

    def expand(self, text: Symbolic, argument: Symbolic) -> None:
        for name in self.library.templates_in(text):
            self.include(name, argument)

    def _site(self, condition: Condition = True) -> TagSite:
        return TagSite(self.frame, self.tag, both(self.guard, condition))

    def _nodes(self, nodes: Sequence[Node]) -> None:
        self.library.spend(len(nodes))
        for node in nodes:
            if isinstance(node, Text):
                if len(self.output) <= MAX_OUTPUT_PIECES and not node.text.isspace():
                    self._write(just(KnownValue(node.text[:MAX_CONSTANT_LENGTH].strip())))
            elif isinstance(node, Action):
                self.tag = node
                pipeline = node.pipeline
                value = self._pipeline(pipeline)
                if not pipeline.variables:
                    self.use(value, UseKind.PRINTED)
                    self._write(value)
            elif isinstance(node, Control):
                self._control(node)
            elif isinstance(node, TemplateCall) or (isinstance(node, Define) and node.keyword == "block"):
                self.tag = node
                self._write(self.include(node.name, self._pipeline(node.pipeline)))

    def _write(self, value: Symbolic) -> None:
        if len(self.output) <= MAX_OUTPUT_PIECES:
            self.output.append(when(self.guard, as_text(value)))

    def _control(self, control: Control) -> None:
        guard, dot = self.guard, self.dot
        self.scopes.append({})
        for arm in control.arms:
            self.tag = arm
            pipeline = arm.pipeline
            value = self._pipeline(pipeline) if arm.keyword != "else" else just(KnownValue(True))
            self.use(value, UseKind.RANGED if arm.keyword == "range" else UseKind.TESTED)
            if arm.keyword == "range":
                self.dot = self.field(value, EACH) or ANYTHING
                self.scopes[-1].update(zip(reversed(pipeline.variables), (self.dot, ANYTHING), strict=False))
                if len(pipeline.variables) == 2:
                    self._use_keys(value)
            elif arm.keyword == "with":
                self.dot = value
            self.spend(size(value))
            holds, untried = truth(value), self.guard
            self.guard = both(untried, holds)
            self.library.branches.append(BranchSite(self._site(), True))
            self.scopes.append({})
            self._nodes(arm.body)
            self.scopes.pop()
            self.guard, self.dot, self.tag = both(untried, negate(holds)), dot, arm
        if control.arms[-1].keyword != "else":
            self.library.branches.append(BranchSite(self._site(), False))
        self.scopes.pop()
        self.guard = guard

    def _use_keys(self, value: Symbolic) -> None:
        """Record `range $key, $item` as a use of a map, unless the first variable is named like an index."""
        name = self.tag.pipeline.variables[0].lower()
        counts = name in ("$i", "$j", "$n", "$_") or name.endswith(("idx", "index"))
        self.use(
            tuple(way for way in value if isinstance(way[1], ValueRef)),
            UseKind.RANGED if counts else UseKind.KEYED,
        )

    def _pipeline(self, pipeline: Pipeline) -> Symbolic:
        piped: list[Symbolic] = []
        for command in pipeline.commands:
            piped = [self.limited(self._command(command, piped))]
        value = piped[0] if piped else ANYTHING
        for name in pipeline.variables:
            scope = self._scope_of(name) if pipeline.assigns else None
            if scope is None:
                self.scopes[-1][name] = value
            else:
                scope[name] = self.limited(choose(self.guard, value, scope[name]))
        return value

    def _command(self, command: Command, piped: list[Symbolic]) -> Symbolic:
        head = command[0]
        if len(command) == 1 and not piped and not isinstance(head, Function):
            return self._operand(head)
        arguments = [*map(self._operand, command[1:]), *piped]
        self.spend(sum(map(size, arguments)))
        if isinstance(head, Function):
            self.frame.asks_cluster |= head.name in _ASKS_CLUSTER
            return apply(self, head.name, arguments)
        for argument in arguments:
            self.use(argument, UseKind.TEXT)
        method = self._operand(head)
        if any(isinstance(symbol, Context) and symbol.names[-1:] == ("Has",) for _, symbol in method):
            return just(Predicate(compare("has", arguments[0], [method])))
        return ANYTHING

    def _operand(self, operand: Operand) -> Symbolic:
        if isinstance(operand, Field):
            value = self.dot
        elif isinstance(operand, Literal):
            return just(KnownValue(operand.value))
        elif isinstance(operand, Variable):
            scope = self._scope_of(operand.name)
            value = scope[operand.name] if scope else ANYTHING
        elif isinstance(operand, Function):
            value = apply(self, operand.name, [])
        else:
            value = self._pipeline(operand.pipeline)
        for name in operand.names:
            if name != "AsMap":
                value = self.field(value, name)
        return value

    def _scope_of(self, name: str) -> dict[str, Symbolic] | None:
        return next((scope for scope in reversed(self.scopes) if name in scope), None)
