"""Parses the text of a CEL expression into its syntax tree."""

import codecs
import math
import re
import sys
from functools import cache, lru_cache
from typing import Any, cast

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from harness.cel.library import FUNCTIONS
from harness.cel.macros import expand_macro
from harness.cel.syntax import RESERVED_WORDS, Call, Constant, Expr, Name, Select
from harness.cel.values import CompileError, UInt, Unsupported

MAX_DEPTH = 100
MAX_LENGTH = 100_000
_FRAMES_PER_LEVEL = 50
# The server counts operations and brackets apart. We count both, but for parentheses.
_SERVER_DEPTH = 250
_OPERATIONS = {"conditional", "binary", "select", "method", "index"}
_BRACKETS = {"group", "list", "map", "function"}
_LEVELS = (_OPERATIONS | _BRACKETS | {"any_of", "all_of", "prefixed"}) - {"group"}

_GRAMMAR = r"""
?start: any_of | any_of "?" any_of ":" start -> conditional
?any_of: all_of ("||" all_of)*
?all_of: relation ("&&" relation)*
?relation: sum | relation (COMPARISON | IN) sum -> binary
?sum: product | sum (PLUS | MINUS) product -> binary
?product: unary | product FACTOR unary -> binary
?unary: member | NOT+ member -> prefixed | MINUS+ member -> prefixed
?member: "(" start ")" -> group
    | (MINUS? NUMBER | UNSIGNED) -> number
    | STRING -> string
    | (TRUE | FALSE | NULL) -> keyword
    | "."? NAME -> name
    | "."? NAME "(" _arguments? ")" -> function
    | "[" (item ("," item)*)? ","? "]" -> list
    | "{" _entries "}" -> map
    | member "{" _entries "}" -> object
    | member "." [OPTIONAL] (NAME | QUOTED_NAME) -> select
    | member "." NAME "(" _arguments? ")" -> method
    | member "[" [OPTIONAL] start "]" -> index
_arguments: start ("," start)*
_entries: (item ":" start ("," item ":" start)*)? ","?
?item: start | "?" start -> optional_item

TRUE: "true"
FALSE: "false"
NULL: "null"
IN: "in"
NOT: "!"
PLUS: "+"
MINUS: "-"
OPTIONAL: "?"
FACTOR: "*" | "/" | "%"
COMPARISON: /[<>]=?|[=!]=/
NAME: /[A-Za-z_][A-Za-z0-9_]*/
QUOTED_NAME: /`[A-Za-z0-9_.\/ -]+`/
UNSIGNED.2: /(0x[0-9A-Fa-f]+|[0-9]+)[uU]/
NUMBER: /0x[0-9A-Fa-f]+|([0-9]*\.)?[0-9]+([eE][+-]?[0-9]+)?/
STRING.2: /[bB]?[rR]("{3}[\s\S]*?"{3}|'{3}[\s\S]*?'{3}|"[^"\r\n]*"|'[^'\r\n]*')/
    | /[bB]?("{3}(\\.|[^\\])*?"{3}|'{3}(\\.|[^\\])*?'{3}|"(\\.|[^\\"\r\n])*"|'(\\.|[^\\'\r\n])*')/
%ignore /[ \t\r\n\f]+|\/\/[^\n]*/
"""
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[xX][0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|.)", re.DOTALL)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic")


@lru_cache(maxsize=2048)
def parse(text: str) -> Expr:
    """Return the syntax tree. Raise CompileError if the server refuses the text too, or else Unsupported."""
    if len(text) > MAX_LENGTH:
        raise CompileError(f"it is longer than {MAX_LENGTH:,} characters")
    try:
        root = _parser().parse(text)
    except UnexpectedCharacters as error:
        found = "a string with no closing quote" if error.char in "'\"" else f"unexpected {error.char!r}"
        raise CompileError(f"Syntax error: {found} at character {(error.pos_in_stream or 0) + 1}") from None
    except UnexpectedToken as error:
        token = error.token
        found = f"{token[:40]!r} at character {token.start_pos + 1}" if token else "end of the expression"
        raise CompileError(f"Syntax error: unexpected {found}") from None
    _check_depth(root)
    built: dict[int, Expr] = {}
    for tree in root.iter_subtrees():  # Children come first, with no recursion.
        built[id(tree)] = _build(tree.data, [built.get(id(child), child) for child in tree.children])
    return built[id(root)]


def _check_depth(root: Tree[Token]) -> None:
    """Refuse an expression that is too deep as it is written, and make room on the stack for any other."""
    too_deep = f"it is nested deeper than the limit of {MAX_DEPTH} levels"
    if _depth(root, _OPERATIONS) > _SERVER_DEPTH or _depth(root, _BRACKETS) >= _SERVER_DEPTH:
        raise CompileError(f"{too_deep}, and than the API server's limit of {_SERVER_DEPTH}")
    depth = _depth(root, _LEVELS)
    if depth > MAX_DEPTH:
        raise Unsupported(too_deep)
    # Checking and evaluating recurse, and Python's default limit holds only some 20 levels of macros.
    sys.setrecursionlimit(max(sys.getrecursionlimit(), depth * _FRAMES_PER_LEVEL))


def _depth(root: Tree[Token], counted: set[str]) -> int:
    """Return the largest number of the `counted` rules on one path through the parse tree."""
    depths: dict[int, int] = {}
    for tree in root.iter_subtrees():
        below = max((depths.get(id(child), 0) for child in tree.children), default=0)
        depths[id(tree)] = below + (tree.data in counted)
    return depths[id(root)]


def _build(rule: str, children: list[Any]) -> Expr:
    """Return the expression for one rule of the grammar, whose children are tokens and expressions."""
    match rule, children:
        case "group", [inner]:
            return cast(Expr, inner)
        case "conditional" | "list" | "map", _:
            return Call({"conditional": "_?_:_", "list": "[]", "map": "{}"}[rule], tuple(children))
        case "any_of" | "all_of", _:
            return _balanced("_||_" if rule == "any_of" else "_&&_", children)
        case "binary", [left, operator, right]:
            return Call("@in" if operator == "in" else f"_{operator}_", (left, right))
        case "prefixed", [*operators, inner]:
            return Call(f"{operators[0]}_", (inner,)) if len(operators) % 2 else inner
        case "number", _:
            return Constant(_number("".join(children)))
        case "string", [literal]:
            return Constant(_string(literal))
        case "keyword", [word]:
            return Constant({"true": True, "false": False}.get(word))
        case "name" | "function", [name, *_] if name in RESERVED_WORDS:
            raise CompileError(f"{name.value!r} is a reserved word")
        case "name", [name]:
            return Name(name.value)
        case "function", ["has", Select(operand, field, False)]:
            return Select(operand, field, tests_presence=True)
        case "function", ["has", _]:
            raise CompileError("has() argument must be a field selection")
        case "function", [name, *arguments]:
            return Call(name.value, tuple(arguments))
        case "select", [operand, optional, name]:
            field = name.strip("`")
            return Call("_?._", (operand, Constant(field))) if optional else Select(operand, field)
        case "index", [operand, optional, key]:
            return Call("_[?_]" if optional else "_[_]", (operand, key))
        # `ip.isCanonical(x)` names a function, while in `ip.size()` a variable happens to be called `ip`.
        case "method", [Name(namespace), name, *arguments] if f"{namespace}.{name}" in FUNCTIONS:
            return Call(f"{namespace}.{name}", tuple(arguments))
        case "method", [receiver, name, *arguments]:
            return expand_macro(name.value, receiver, arguments) or Call(f".{name}", (receiver, *arguments))
        case "object", [type_name, *_] if not isinstance(type_name, Name | Select):
            raise CompileError("Syntax error: unexpected '{'")
    raise Unsupported("it builds an object, or a collection with optional items")


def _balanced(function: str, terms: list[Expr]) -> Expr:
    """Join the terms of `&&` or `||` as a balanced tree, so that a long chain stays shallow."""
    if len(terms) == 1:
        return terms[0]
    middle = (len(terms) + 1) // 2
    return Call(function, (_balanced(function, terms[:middle]), _balanced(function, terms[middle:])))


def _number(text: str) -> float:
    unsigned = text[-1] in "uU"
    if "x" not in text and not text.strip("-uU").isdigit():
        if math.isfinite(float(text)):
            return float(text)
    elif len(text.lstrip("-0x")) <= 21:  # Python refuses to convert thousands of digits.
        value = int(re.sub(r"^(-?)0+(?=\d)|[uU]$", r"\1", text), 0)
        if value in (range(2**64) if unsigned else range(-(2**63), 2**63)):
            return UInt(value) if unsigned else value
    raise CompileError(f"Syntax error: the number {text[:40]} is out of range")


def _string(literal: str) -> str | bytes:
    quoted = literal.lstrip("bBrR")
    prefix = literal[: -len(quoted)].lower()
    width = 3 if quoted.startswith(quoted[0] * 3) else 1
    text = re.sub(r"\r\n?", "\n", quoted[width:-width])
    if "b" in prefix:
        # As Latin-1, each byte is one character, and so is each escape.
        text = text.encode(errors="replace").decode("latin-1")
    if "r" not in prefix:
        text = _ESCAPE.sub(lambda escape: _unescape(escape[1], in_bytes="b" in prefix), text)
    return text.encode("latin-1") if "b" in prefix else text


def _unescape(escape: str, *, in_bytes: bool) -> str:
    if escape in "\\?\"'`":
        return escape
    if escape in "abfnrtv":
        return codecs.decode(f"\\{escape}", "unicode_escape")
    if len(escape) > 1 and not (in_bytes and escape[0] in "uU"):
        code = int(escape, 8) if escape.isdigit() else int(escape[1:], 16)
        if code < 0x110000 and code not in range(0xD800, 0xE000):
            return chr(code)
    raise CompileError(f"Syntax error: \\{escape} is not a valid escape here")
