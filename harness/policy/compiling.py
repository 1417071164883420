"""Finds the expressions of a policy that do not compile."""

import re
from collections.abc import Iterator

from harness.cel.types import DYN
from harness.model import FieldPath, Json
from harness.policy.expressions import ExpressionError, type_of
from harness.policy.variables import scope_with, variable_types

CONDITIONS = ("when", "require", "error-if")
# `${...}` may hold one level of braces, for a map; `$${` is a literal `${`.
PLACEHOLDER = re.compile(r"\$\$\{|\$\{((?:[^{}]++|\{[^{}]*+\})*+)\}")


def compile_errors(entry: Json, scope: str) -> Iterator[tuple[FieldPath, str]]:
    variables = variable_types(scope) | ({"item": DYN} if "each" in entry else {})
    for path, text in _expressions(entry):
        name = path[-1]
        try:
            found = type_of(text, variables, scope_with)
        except ExpressionError as error:
            yield path, f"the CEL in {name!r} does not compile: {error}"
            return
        if path[0] == "let":
            if name in variables:
                yield path, f"let: {name!r} is a built-in variable"
            variables[name] = found
        elif name in CONDITIONS and found.name not in ("bool", "dyn"):
            yield path, f"{name!r} must be true or false, but its type is {found}"


def _expressions(entry: Json) -> Iterator[tuple[tuple[str, ...], str]]:
    yield from ((("let", name), text) for name, text in entry.get("let", {}).items())
    yield from (((key,), entry[key]) for key in CONDITIONS if key in entry)
    for key in ("message", "hint"):
        placeholders = PLACEHOLDER.finditer(entry.get(key) or "")
        yield from (((key,), each[1]) for each in placeholders if each[1] is not None)
