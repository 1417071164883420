"""The tree of an expression, read from the `cel.expr.ParsedExpr` message that the parser gives."""

import struct
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from harness.cel.values import CompileError, UInt, Unsupported

MAX_DEPTH = 100
MAX_LENGTH = 100_000
RESULT = "@result"
RESERVED_WORDS = frozenset(
    ("true", "false", "null", "in", "as", "break", "const", "continue", "else", "for", "function", "if",
     "import", "let", "loop", "package", "namespace", "return", "var", "void", "while")
)  # fmt: skip
_NAMESPACES = frozenset({"optional", "sets", "strings", "lists", "format", "ip"})


@dataclass(frozen=True, eq=False)
class Constant:
    value: Any


@dataclass(frozen=True, eq=False)
class Name:
    name: str


@dataclass(frozen=True, eq=False)
class Select:
    operand: "Node"
    field: str
    tests_presence: bool = False


@dataclass(frozen=True, eq=False)
class Call:
    function: str
    """A method's name starts with a dot, and its receiver is the first argument."""
    arguments: tuple["Node", ...]


@dataclass(frozen=True, eq=False)
class Loop:
    """What every macro becomes: a fold over a list or a map."""

    variables: tuple[str, ...]
    over: "Node"
    accumulator: str
    start: "Node"
    condition: "Node"
    step: "Node"
    result: "Node"


Node = Constant | Name | Select | Call | Loop
Message = defaultdict[int, list[Any]]


@cache
def _parser() -> Any:
    from cel_expr_python import cel
    from cel_expr_python.ext import ext_optional

    return cel.NewEnv(extensions=[ext_optional.ExtOptional()])


@lru_cache(maxsize=2048)
def parse(text: str) -> Node:
    if len(text) > MAX_LENGTH:
        raise Unsupported(f"it is longer than {MAX_LENGTH:,} characters")
    try:
        wrapped = _parser().compile(text, disable_check=True).serialize()
    except RuntimeError as error:
        cause = str(error).partition("\n")[0].rpartition("<input>:")[2].partition(" ")[2]
        raise (CompileError if "Syntax error" in cause or "argument" in cause else Unsupported)(
            cause
        ) from None
    return _node(_message(_message(wrapped)[2][0])[2][0], 0)


def _varint(data: bytes, at: int) -> tuple[int, int]:
    number = shift = 0
    while data[at] & 0x80:
        number |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return number | data[at] << shift, at + 1


def _message(data: bytes) -> Message:
    """A protobuf message's values by field number."""
    fields: Message = defaultdict(list)
    at = 0
    while at < len(data):
        tag, at = _varint(data, at)
        number, at = (8, at) if tag & 7 == 1 else _varint(data, at)
        fields[tag >> 3].append(data[at : at + number] if tag & 7 else number)
        at += number if tag & 7 else 0
    return fields


def _node(data: bytes, depth: int) -> Node:
    if depth > MAX_DEPTH:
        raise Unsupported(f"it is nested deeper than {MAX_DEPTH} levels")
    kind, (body,) = max(_message(data).items())
    fields = _message(body)

    def nodes(number: int, message: Message = fields) -> list[Node]:
        return [_node(each, depth + 1) for each in message[number]]

    def text(number: int) -> str:
        return b"".join(fields[number]).decode()

    match kind:
        case 3:
            return Constant(_constant(fields))
        case 4:
            return Name(text(1))
        case 5:
            return Select(nodes(1)[0], text(2), any(fields[3]))
        case 6:
            return _call(text(2), nodes(1), nodes(3))
        case 7 if not fields[2]:
            return Call("[]", tuple(nodes(1)))
        case 8 if not fields[1] and not any(_message(entry)[5] for entry in fields[2]):
            entries = map(_message, fields[2])
            return Call("{}", tuple(node for entry in entries for node in nodes(3, entry) + nodes(4, entry)))
        case 9:
            return Loop((text(1),), nodes(2)[0], text(3), *(nodes(number)[0] for number in (4, 5, 6, 7)))
    raise Unsupported("it builds an object, or a collection with optional items")


def _constant(fields: Message) -> Any:
    ((kind, (value,)),) = fields.items()
    match kind:
        case 2:
            return bool(value)
        case 3:
            return value - (value >> 63 << 64)
        case 4:
            return UInt(value)
        case 5:
            return struct.unpack("<d", value)[0]
        case 6:
            return value.decode()
    return value if kind == 7 else None


def _call(function: str, receiver: list[Node], arguments: list[Node]) -> Node:
    match receiver, arguments:
        case [], _:
            return Call(function, tuple(arguments))
        case [over], [Name(key), Name(value), *bodies] if len(bodies) in (1, 2):
            if loop := _two_variable_loop(function, over, (key, value), bodies):
                return loop
        case [over], [Name(item), key] if function == "sortBy":
            return Call("@sortBy", (over, _collect(over, (item,), [key])))
        case [Name(namespace)], _ if namespace in _NAMESPACES and _is_qualified(namespace, function):
            return Call(f"{namespace}.{function}", tuple(arguments))
    return Call(f".{function}", (*receiver, *arguments))


def _is_qualified(namespace: str, function: str) -> bool:
    """`ip.isCanonical(x)` names a function, while in `ip.size()` a variable happens to be called `ip`."""
    from harness.cel.library import FUNCTIONS

    return f"{namespace}.{function}" in FUNCTIONS


def _two_variable_loop(macro: str, over: Node, variables: tuple[str, str], bodies: list[Node]) -> Node | None:
    """The macros that take a key and a value, which the parser leaves as calls."""
    so_far = Name(RESULT)
    if macro in ("all", "exists"):
        going = so_far if macro == "all" else Call("!_", (so_far,))
        step = Call("_&&_" if macro == "all" else "_||_", (so_far, bodies[0]))
        return Loop(
            variables,
            over,
            RESULT,
            Constant(macro == "all"),
            Call("@not_strictly_false", (going,)),
            step,
            so_far,
        )
    if macro in ("existsOne", "exists_one"):
        return Call(
            "_==_", (Call("size", (_collect(over, variables, [bodies[0], Constant(0)]),)), Constant(1))
        )
    if macro == "transformList":
        return _collect(over, variables, bodies)
    if macro in ("transformMap", "transformMapEntry"):
        entries = bodies[-1] if macro == "transformMapEntry" else Call("{}", (Name(variables[0]), bodies[-1]))
        return Call("@mergeMaps", (_collect(over, variables, [*bodies[:-1], entries]),))
    return None


def _collect(over: Node, variables: tuple[str, ...], bodies: list[Node]) -> Loop:
    """A list of the last body's values, where the body before it, if there is one, holds."""
    so_far = Name(RESULT)
    step = Call("_+_", (so_far, Call("[]", (bodies[-1],))))
    if bodies[:-1]:
        step = Call("_?_:_", (bodies[0], step, so_far))
    return Loop(variables, over, RESULT, Call("[]", ()), Constant(True), step, so_far)
