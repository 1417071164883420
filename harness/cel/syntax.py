"""Defines the syntax tree of a CEL expression, after its macros are expanded."""

from dataclasses import dataclass
from typing import Any

RESERVED_WORDS = frozenset(
    ("true", "false", "null", "in", "as", "break", "const", "continue", "else", "for", "function", "if",
     "import", "let", "loop", "package", "namespace", "return", "var", "void", "while")
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Constant:
    value: Any


@dataclass(frozen=True, eq=False)
class Name:
    name: str


@dataclass(frozen=True, eq=False)
class Select:
    operand: "Expr"
    field: str
    tests_presence: bool = False


@dataclass(frozen=True, eq=False)
class Call:
    function: str
    """A method's name starts with a dot, and its receiver is the first argument."""
    arguments: tuple["Expr", ...]


@dataclass(frozen=True, eq=False)
class Loop:
    """A loop folds a list or a map into one value. Macros such as `all` and `map` expand to loops."""

    variables: tuple[str, ...]
    over: "Expr"
    accumulator: str
    start: "Expr"
    condition: "Expr"
    step: "Expr"
    result: "Expr"


Expr = Constant | Name | Select | Call | Loop
