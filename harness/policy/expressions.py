"""Compiles and evaluates CEL. The library is imported only when an expression is first needed."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from harness.model.spelling import did_you_mean

Variables = tuple[tuple[str, str], ...]
"""Each name, with its CEL type."""

_NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*(?:\s*\.\s*\w+)?")
_STATUS = re.compile(r"^[A-Z_]+: (?:ERROR: <input>:\S+ )?| \(in container ''\)| \[[A-Z_]+\]$")
_UNDECLARED = re.compile(r"undeclared reference to '([\w.]+)'")
_UNBOUND = re.compile(r'No value with name "([\w.]+)"')


class ExpressionError(Exception):
    """An expression does not compile, or has no value for the data at hand."""


@cache
def _environment(variables: Variables) -> Any:
    from cel_expr_python import cel
    from cel_expr_python.ext import ext_bindings, ext_optional, ext_strings

    from harness.policy.functions import FUNCTIONS

    functions = [
        cel.FunctionDecl(
            _function_name(signature),
            [cel.Overload(signature=signature, return_type=cel.Type(result), impl=run)],
        )
        for signature, (result, run) in FUNCTIONS.items()
    ]
    return cel.NewEnv(
        variables={name: cel.Type(type_name) for name, type_name in variables},
        extensions=[ext_bindings.ExtBindings(), ext_optional.ExtOptional(), ext_strings.ExtStrings()],
        functions=functions,
    )


def _function_name(signature: str) -> str:
    return signature.partition("(")[0].rpartition(".")[2]


@dataclass(frozen=True)
class Expression:
    text: str
    variables: Variables
    condition: bool = False
    """Its value must be true or false."""

    @cached_property
    def mentioned(self) -> tuple[str, ...]:
        """The variables that it may read. Only these are computed and handed over."""
        names = {"".join(name.split()) for name in _NAME.findall(self.text)}
        names |= {name.partition(".")[0] for name in names}
        return tuple(name for name, _ in self.variables if name in names)

    @cached_property
    def _program(self) -> Any:
        try:
            program = _environment(self.variables).compile(self.text)
        except RuntimeError as error:
            raise ExpressionError(self._explain(str(error))) from None
        if self.condition and (result := program.return_type().name()) not in ("BOOL", "DYN"):
            raise ExpressionError(f"its type is {result.lower()}, where true or false is needed")
        return program

    def compile(self) -> None:
        _ = self._program

    def evaluate(self, lookup: Callable[[str], Any]) -> Any:
        """`lookup` raises ExpressionError for an unknown value, which matters only if it is reached."""
        data, unknown = {}, {}
        for name in self.mentioned:
            try:
                data[name] = lookup(name)
            except ExpressionError as error:
                unknown[name] = error
        try:
            result = self._program.eval(data=data)
            value = result.plain_value()
        except (RuntimeError, UnicodeError) as error:
            raise ExpressionError(_plain(str(error))) from None
        if result.type().name() == "ERROR":
            unbound = _UNBOUND.search(value)
            raise (unbound and unknown.get(unbound[1])) or ExpressionError(_plain(value))
        if self.condition and not isinstance(value, bool):
            raise ExpressionError(f"it gave a {result.type().name().lower()}, where true or false is needed")
        return value

    def _explain(self, report: str) -> str:
        from harness.policy.functions import FUNCTIONS

        if undeclared := _UNDECLARED.search(report):
            known = [*(name for name, _ in self.variables), *map(_function_name, FUNCTIONS)]
            return f"{undeclared[1]!r} is not defined here{did_you_mean(undeclared[1], known)}"
        return _plain(report)


def _plain(report: str) -> str:
    cause = _STATUS.sub("", report.partition("\n")[0])
    return cause.replace("Key not found in map : ", "there is no field ")[:300]
