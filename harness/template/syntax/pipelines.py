"""Parses the code inside `{{ }}` into pipelines of commands and their operands, without positions."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

MAX_NESTING = 60
QUOTED = r"""(?:"(?:[^"\\\n]|\\.)*+"|`[^`]*+`|'(?:[^'\\\n]|\\.)*+')"""

TOKEN = re.compile(rf"{QUOTED}|:=|\)(?:\.\w+)*|[-+]?\.?\d(?:[eEpP][-+]|[\w.])*|[$\w.]+|\S")
_ESCAPE = re.compile(r"\\(?:([0-7]{3})|x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|(.))")
_LETTER_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_CONSTANTS = {"true": True, "false": False, "nil": None}


@dataclass(frozen=True, slots=True)
class Field:
    """Stands for a field such as `.Values.image`, or for `.` when `names` is empty."""

    names: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Variable:
    """Stands for a variable and its fields: `$root.Values` has the name `$root` and one of `names`."""

    name: str
    names: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Function:
    """Names a function. `names` are fields of its result, as in `now.Unix`."""

    name: str
    names: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Literal:
    value: str | int | float | bool | None


@dataclass(frozen=True, slots=True)
class Group:
    """Stands for a pipeline in parentheses, and the fields taken from its result."""

    pipeline: "Pipeline"
    names: tuple[str, ...] = ()


Operand: TypeAlias = Field | Variable | Function | Literal | Group
Command: TypeAlias = tuple[Operand, ...]
"""A command is a function or method with its arguments, or a single operand. It is never empty."""


@dataclass(frozen=True, slots=True)
class Pipeline:
    """Holds commands joined by `|`. Each command's result is the last argument of the next."""

    commands: tuple[Command, ...]
    variables: tuple[str, ...] = ()
    """These are the names before `:=` or `=`."""
    assigns: bool = False
    """It is true for `=`, and false for `:=`."""


@lru_cache(maxsize=16384)
def parse_pipeline(code: str) -> Pipeline:
    """Parse the code of one action. If it is empty or invalid, the pipeline has no commands."""
    tokens = TOKEN.findall(code)[::-1]
    with suppress(ValueError, IndexError):
        pipeline = _pipeline(tokens, 0)
        if not tokens:
            return pipeline
    return Pipeline(())


def unquote(token: str) -> str:
    if token[0] == "`":
        return token[1:-1].replace("\r", "")
    return _ESCAPE.sub(_unescape, token[1:-1]) if "\\" in token else token[1:-1]


def _unescape(match: re.Match[str]) -> str:
    if match[5]:
        return _LETTER_ESCAPES.get(match[5], match[5])
    code = int(match[1], 8) if match[1] else int(match[2] or match[3] or match[4], 16)
    return chr(min(code, 0x10FFFF))


def _pipeline(tokens: list[str], depth: int) -> Pipeline:
    """Parse a pipeline up to a closing parenthesis, popping its tokens from the reversed list."""
    if depth > MAX_NESTING:
        raise ValueError("nested too deeply")
    variables: tuple[str, ...] = ()
    assigns = False
    if len(tokens) > 2 and tokens[-1][0] == "$" and tokens[-2] in (":=", "=", ","):
        variables = (tokens.pop(),)
        if (mark := tokens.pop()) == ",":
            variables, mark = (*variables, tokens.pop()), tokens.pop()
        assigns = mark == "="
    commands: list[list[Operand]] = [[]]
    while tokens and tokens[-1][0] != ")":
        token = tokens.pop()
        if token == "|":
            commands.append([])
        elif token == "(":
            inner = _pipeline(tokens, depth + 1)
            commands[-1].append(Group(inner, tuple(tokens.pop().split(".")[1:])))
        else:
            commands[-1].append(_operand(token))
    return Pipeline(tuple(tuple(command) for command in commands if command), variables, assigns)


def _operand(token: str) -> Operand:
    first = token[0]
    if first in "\"`'" and len(token) > 1:
        return Literal(ord(unquote(token)[0]) if first == "'" else unquote(token))
    if token in _CONSTANTS:
        return Literal(_CONSTANTS[token])
    if token.lstrip("+-.")[:1].isdigit():
        return Literal(_number(token))
    head, *names = token.split(".")
    if first == ".":
        return Field(() if token == "." else tuple(names))
    if first == "$":
        return Variable(head, tuple(names))
    if not head.isidentifier():
        raise ValueError(f"unexpected {token}")
    return Function(head, tuple(names))


def _number(token: str) -> int | float:
    with suppress(ValueError):
        return int(token, 8 if re.fullmatch(r"[-+]?0[0-7_]+", token) else 0)
    return float.fromhex(token) if "x" in token.lower() else float(token)
