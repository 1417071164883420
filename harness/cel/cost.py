"""Computes a lower bound of the server's estimate of an expression's worst-case cost.

The server refuses a CRD whose estimate passes its limit. Whatever we can't size counts as nothing, so a rule
that is too costly for us is too costly for the server.
"""

from collections.abc import Mapping
from dataclasses import replace

from harness.cel.syntax import Call, Constant, Expr, Loop, Name, Select
from harness.cel.types import CelType

RULE_LIMIT = 10_000_000
SCHEMA_LIMIT = 100_000_000
CALL_LIMIT = 1_000_000
"""This limits the actual cost of one rule on one value."""

_CHARACTERS_PER_UNIT = 10
_PATTERN_CHARACTERS_PER_UNIT = 4
_FREE = frozenset({"_&&_", "_||_", "_?_:_", "_+_", ".or", ".orValue", "_?._", "_[?_]"})
_LITERALS = {"[]": 10, "{}": 30}
_COMPARISONS = frozenset({"_==_", "_!=_", "_<_", "_<=_", "_>_", "_>=_"})
_REGEX = frozenset({".matches", ".find", ".findAll"})
_LIST_SCANS = frozenset({".isSorted", ".sum", ".min", ".max", ".indexOf", ".lastIndexOf"})
_PARSERS = frozenset({"ip", "isIP", "cidr", "isCIDR", "quantity", "isQuantity", "semver", "isSemver"})
_PARSERS_PRICED_SINCE = 30
_FORMAT_PATTERN_UNITS = 32
_UNBOUNDED = 2**64
# Where the server is known to take the size of some computed strings for unbounded.
_COMPARED = range(25, 35)
_STRING_PASSES = {
    **dict.fromkeys((".lowerAscii", ".upperAscii", ".substring", ".trim", "url"), 1),
    **dict.fromkeys((".split", ".replace"), 2),
}


def sized(call: Call, arguments: list[CelType], result: CelType, minor: int) -> CelType:
    """Return a call's result type with the largest size that the server estimates for it."""
    sizes = [argument.max_size for argument in arguments]
    match call.function, result.name:
        case ".lowerAscii" | ".upperAscii" | ".substring" | ".trim" | ".find", _:
            size = sizes[0]
        case ".split", _ if len(sizes) == 2:
            size = sizes[0]
        case "_+_", "string" | "list":
            size = sum(sizes)
        case "string", _ if arguments[0].name in ("int", "double", "bool") and minor in _COMPARED:
            size = _UNBOUNDED
        case _:
            return result
    return replace(result, max_size=size)


def least_estimate(node: Expr, types: Mapping[Expr, CelType], minor: int) -> int:
    def cost(node: Expr) -> int:
        match node:
            case Constant():
                return 0
            case Name():
                return 1
            case Select(operand, _, tests_presence):
                return cost(operand) + (not tests_presence and types[operand].name in ("object", "map"))
            case Call("_?_:_", (condition, *branches)):
                return cost(condition) + max(map(cost, branches))
            case Call(".join", (Loop() | Call("[]") as items, *_)) if (
                types[items].max_size and minor in _COMPARED
            ):
                return _UNBOUNDED
            case Call(function, arguments):
                typed = [types[each] for each in arguments]
                return sum([cost(each) for each in arguments]) + _own_cost(function, typed, minor)
            case Loop():
                rounds = types[node.over].max_size
                return cost(node.over) + rounds * (cost(node.condition) + cost(node.step)) + cost(node.result)

    return cost(node)


def _passes(characters: int) -> int:
    return -(-characters // _CHARACTERS_PER_UNIT)


def match_cost(text_size: int, pattern_size: int) -> int:
    return _passes(text_size + 1) * -(-pattern_size // _PATTERN_CHARACTERS_PER_UNIT)


def _item_size(items: CelType) -> int:
    return items.parameters[0].max_size if items.parameters and items.parameters[0].name == "string" else 0


def _own_cost(function: str, arguments: list[CelType], minor: int) -> int:
    sizes = [argument.max_size for argument in arguments]
    if function == "_+_" and arguments[0].name == "string":
        return _passes(sum(sizes))
    if function in _PARSERS:
        return _passes(sizes[0]) if minor >= _PARSERS_PRICED_SINCE else 1
    if function in _FREE or function in _LITERALS:
        return _LITERALS.get(function, 0)
    if function in _COMPARISONS:
        return 1 if arguments[0].name in ("int", "double", "bool") else _passes(min(sizes))
    if function in _REGEX:
        return match_cost(sizes[0], sizes[1])
    if function in _STRING_PASSES:
        return _passes(sizes[0] * _STRING_PASSES[function])
    if function in _LIST_SCANS:
        return sizes[0] * (1 + _passes(_item_size(arguments[0]))) if arguments[0].name == "list" else 0
    match function:
        case ".contains":
            return _passes(sizes[0]) * _passes(sizes[1])
        case ".startsWith" | ".endsWith":
            return _passes(sizes[1])
        case ".join":
            return _passes(sizes[0] * _item_size(arguments[0]))
        case ".validate":
            return _passes(sizes[1]) * _FORMAT_PATTERN_UNITS
        case "sets.contains" | "sets.intersects" | "sets.equivalent":
            return sizes[0] * sizes[1]
        case "@in":
            return sizes[1] if arguments[1].name == "list" else 0
    return int(function in ("size", ".size", "!_", "@not_strictly_false", "_[_]"))
