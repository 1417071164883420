"""Evaluates the statements and expressions of one template. What can't be known becomes a hole."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Protocol

from harness.template.sourcemap.budget import Budget
from harness.template.sourcemap.functions import call_function, call_method
from harness.template.sourcemap.traced_values import (
    ANY_TEXT,
    NIL,
    NO_VALUE,
    ONE_LINE,
    HelmObject,
    Piece,
    SourceSite,
    TooLarge,
    Undecidable,
    Value,
    ValuesKey,
    is_true,
    known,
    pieces_of,
    spend_on_walk,
)
from harness.template.syntax.pipelines import Command, Field, Function, Literal, Operand, Pipeline, Variable
from harness.template.syntax.tree import (
    Action,
    Arm,
    Control,
    Define,
    Jump,
    Node,
    Tag,
    TemplateCall,
    Text,
    walk,
)

_HASHES = ("sha1sum", "sha256sum", "sha512sum", "adler32sum")


class TemplateSource(Protocol):
    """Tells where each part of the running template's text came from."""

    def pieces(self, node: Text) -> list[Piece]: ...
    def position(
        self, line: int, offset: int, literal: bool
    ) -> tuple[SourceSite | None, ValuesKey | None]: ...


class TemplateRunner(Protocol):
    budget: Budget

    def call(self, function: str, arguments: list[Value], site: SourceSite | None) -> Value: ...
    def only_arm(self, arms: Sequence[Arm], site: SourceSite | None) -> Arm | None: ...


class TemplateEvaluator:
    def __init__(self, runner: TemplateRunner, source: TemplateSource, context: Value) -> None:
        self.runner = runner
        self.source = source
        self.output: list[Piece] = []
        self.variables = [("$", context)]
        self.tag = Tag(0, 0, 1, 1, False, False, "")

    def run(self, body: Sequence[Node], dot: Value) -> str | None:
        """Run the nodes, adding to `output`. Return `break` or `continue` if one ended the run."""
        self.runner.budget.spend(1 + len(body))
        for node in body:
            if isinstance(node, Text):
                self.write(self.source.pieces(node))
            elif isinstance(node, Action):
                self.tag, pipeline = node, node.pipeline
                value = self.evaluate(pipeline, dot)
                if not pipeline.variables:
                    self.print(value)
            elif isinstance(node, Control):
                depth = len(self.variables)
                jump = self.choose(node.arms, dot)
                del self.variables[depth:]
                if jump:
                    return jump
            elif isinstance(node, Jump):
                return node.keyword
            elif isinstance(node, TemplateCall) or (isinstance(node, Define) and node.keyword == "block"):
                self.tag = node
                context = self.evaluate(node.pipeline, dot) if node.code else NIL
                self.print(self.runner.call("include", [Value(node.name), context], self.site()))
        return None

    def site(self) -> SourceSite | None:
        return self.source.position(self.tag.line, self.tag.start, False)[0]

    def literal(self, data: object) -> Value:
        """Return a constant. A string has its line, in case it becomes a key or an item of YAML."""
        if not isinstance(data, str):
            return Value(data)
        tag, line = self.tag, self.tag.line
        if tag.last_line > line:
            line += tag.code.count("\n", 0, max(tag.code.find(f'"{data}"'), 0))
        return Value(data, None, self.source.position(line, tag.start, True)[0])

    def write(self, pieces: list[Piece]) -> None:
        self.runner.budget.spend(len(pieces), sum(len(piece.text) for piece in pieces))
        self.output += pieces

    def print(self, value: Value) -> None:
        if isinstance(value.data, dict | list):
            try:
                spend_on_walk(value, self.runner.budget)
            except TooLarge:
                self.runner.budget.limit_reached, value = True, Value(ANY_TEXT)
        here, source = self.source.position(self.tag.line, self.tag.start, False)
        pieces = [Piece(NO_VALUE, None, value.origin)] if value.data is None else pieces_of(value)
        self.write([Piece(text, site or here, origin or source) for text, site, origin in pieces])

    def choose(self, arms: Sequence[Arm], dot: Value) -> str | None:
        for index, arm in enumerate(arms):
            if arm.keyword == "else":
                return self.run(arm.body, dot)
            self.tag = arm
            value = self.evaluate(arm.pipeline, dot)
            try:
                if arm.keyword == "range":
                    entries = _entries(value)
                    self.runner.budget.spend(len(entries))
                    holds = bool(entries)
                else:
                    holds = is_true(value)
            except Undecidable:
                return self.guess(arms[index:], dot)
            if holds and arm.keyword == "range":
                self.repeat(arm, entries)
                return None
            if holds:
                return self.run(arm.body, value if arm.keyword == "with" else dot)
        return None

    def repeat(self, arm: Arm, entries: Iterable[tuple[Value, Value]]) -> None:
        depth = len(self.variables)
        for entry in entries:
            self.variables += zip(reversed(arm.pipeline.variables), reversed(entry), strict=False)
            jump = self.run(arm.body, entry[1])
            del self.variables[depth:]
            if jump == "break":
                return

    def guess(self, arms: Sequence[Arm], dot: Value) -> str | None:
        """Handle an unknown condition: run the only arm that Helm took, or else write a hole."""
        with suppress(Undecidable):
            arm = self.runner.only_arm(arms, self.site())
            return self.run(arm.body, Value(ANY_TEXT) if arm.keyword == "with" else dot) if arm else None
        nodes = [node for arm in arms for node in walk(arm.body)]
        self.runner.budget.spend(len(nodes))
        for node in nodes:
            if isinstance(node, Action):
                self.bind(node.pipeline, Value(ANY_TEXT), declare=False)
        if any(
            not isinstance(n, Arm | Control) and not (isinstance(n, Action) and n.pipeline.variables)
            for n in nodes
        ):
            self.output.append(Piece(ANY_TEXT, self.source.position(0, 0, True)[0], None))
        return None

    def bind(self, pipeline: Pipeline, value: Value, declare: bool = True) -> None:
        for name in pipeline.variables:
            if pipeline.assigns:
                for index in reversed(range(len(self.variables))):
                    if self.variables[index][0] == name:
                        self.variables[index] = name, value
                        break
            elif declare:
                self.variables.append((name, value))

    def evaluate(self, pipeline: Pipeline, dot: Value) -> Value:
        commands = pipeline.commands
        piped: list[Value] = []
        # A checksum is never needed, and its input is often a whole other file.
        if len(commands) > 1 and isinstance(head := commands[-1][0], Function) and head.name in _HASHES:
            commands, piped = (), [Value(ONE_LINE)]
        for command in commands:
            piped = [self.command(command, dot, piped)]
        value = piped[0] if piped else Value(ANY_TEXT)
        if pipeline.variables:
            self.bind(pipeline, value)
        return value

    def command(self, command: Command, dot: Value, piped: list[Value]) -> Value:
        self.runner.budget.spend(len(command))
        head = command[0]
        if isinstance(head, Function) and head.name in ("and", "or"):
            return self.logic(head.name == "or", command[1:], dot, piped)
        return self.operand(head, dot, [self.operand(operand, dot, []) for operand in command[1:]] + piped)

    def logic(self, stop_at: bool, operands: Command, dot: Value, piped: list[Value]) -> Value:
        value, sure = NIL, True
        for operand in (*operands, *piped):
            value = operand if isinstance(operand, Value) else self.operand(operand, dot, [])
            try:
                if is_true(value) == stop_at:
                    # Past an unknown operand only the truth is certain, which is all that a bool holds.
                    return value if sure or isinstance(value.data, bool) else Value(ANY_TEXT)
            except Undecidable:
                sure = False
        return value if sure else Value(ANY_TEXT)

    def operand(self, operand: Operand, dot: Value, arguments: list[Value]) -> Value:
        if isinstance(operand, Literal):
            return self.literal(operand.value)
        if isinstance(operand, Field):
            value = dot
        elif isinstance(operand, Variable):
            value = next((held for name, held in reversed(self.variables) if name == operand.name), NIL)
        elif not isinstance(operand, Function):
            value = self.evaluate(operand.pipeline, dot)
        elif operand.name in ("include", "tpl", "lookup"):
            value = self.runner.call(operand.name, arguments, self.site())
        else:
            value = call_function(operand.name, arguments, self.runner.budget)
        for name in operand.names:
            data = value.data
            if isinstance(data, dict):
                value = data.get(name, NIL)
            elif isinstance(data, HelmObject) and name in data.fields:
                value = data.fields[name]
                if callable(value.data):
                    value = call_method(value.data, arguments, self.runner.budget)
            elif data is not None:
                return Value(ANY_TEXT)
        return value


def _entries(value: Value) -> list[tuple[Value, Value]]:
    data = known(value)
    if isinstance(data, HelmObject) and data.items is not None:
        data = data.items
    if isinstance(data, dict):
        return [(Value(key, data[key].origin, data[key].site), data[key]) for key in sorted(data)]
    if isinstance(data, list | None):
        return [(Value(index), item) for index, item in enumerate(data or ())]
    raise Undecidable
