"""A lower bound of the server's estimate of what an expression can cost at worst.

The server refuses a CRD whose estimate passes its limit. Whatever we can't size counts as nothing, so a
rule that is too dear for us is too dear for the server.
"""

from collections.abc import Mapping

from harness.kube.cel.syntax import Call, Constant, Loop, Name, Node, Select
from harness.kube.cel.types import CelType

RULE_LIMIT = 10_000_000
SCHEMA_LIMIT = 100_000_000

_CHARACTERS_PER_UNIT = 10
_PATTERN_CHARACTERS_PER_UNIT = 4
_FREE = frozenset({"_&&_", "_||_", "_?_:_", "_+_", ".or", ".orValue", "_?._", "_[?_]"})
_LITERALS = {"[]": 10, "{}": 30}
_COMPARISONS = frozenset({"_==_", "_!=_", "_<_", "_<=_", "_>_", "_>=_"})
_REGEX = frozenset({".matches", ".find", ".findAll"})
_LIST_SCANS = frozenset({".isSorted", ".sum", ".min", ".max", ".indexOf", ".lastIndexOf"})
_STRING_PASSES = {
    **dict.fromkeys((".lowerAscii", ".upperAscii", ".substring", ".trim", "url"), 1),
    **dict.fromkeys((".split", ".replace"), 2),
}


def least_estimate(node: Node, types: Mapping[Node, CelType]) -> int:
    def cost(node: Node) -> int:
        match node:
            case Constant():
                return 0
            case Name():
                return 1
            case Select(operand, _, tests_presence):
                return cost(operand) + (not tests_presence and types[operand].name in ("object", "map"))
            case Call("_?_:_", (condition, *branches)):
                return cost(condition) + max(map(cost, branches))
            case Call(function, arguments):
                return sum(map(cost, arguments)) + _own_cost(function, [types[each] for each in arguments])
            case Loop():
                rounds = types[node.over].max_size
                return cost(node.over) + rounds * (cost(node.condition) + cost(node.step)) + cost(node.result)

    return cost(node)


def _passes(characters: int) -> int:
    return -(-characters // _CHARACTERS_PER_UNIT)


def _own_cost(function: str, arguments: list[CelType]) -> int:
    sizes = [argument.max_size for argument in arguments]
    if function in _FREE or function in _LITERALS:
        return _LITERALS.get(function, 0)
    if function in _COMPARISONS:
        return 1 if arguments[0].name in ("int", "double", "bool") else _passes(min(sizes))
    if function in _REGEX:
        return _passes(sizes[0] + 1) * -(-sizes[1] // _PATTERN_CHARACTERS_PER_UNIT)
    if function in _STRING_PASSES:
        return _passes(sizes[0] * _STRING_PASSES[function])
    if function in _LIST_SCANS:
        return sizes[0] if arguments[0].name == "list" else 0
    match function:
        case ".contains":
            return _passes(sizes[0]) * _passes(sizes[1])
        case ".startsWith" | ".endsWith":
            return _passes(sizes[1])
        case "@in":
            return sizes[1] if arguments[1].name == "list" else 0
    return int(function in ("size", ".size", "!_", "@not_strictly_false", "_[_]"))
