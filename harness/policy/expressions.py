"""Extends the CEL of CRD rules, with its budget of steps, by the functions and variables of policies."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from harness.cel import library
from harness.cel.checking import LAST_COMPARED_MINOR, Checker
from harness.cel.evaluation import Evaluator
from harness.cel.parser import parse
from harness.cel.syntax import Call, Expr, Name, Select
from harness.cel.types import CelType, bind
from harness.cel.values import CompileError, EvaluationError, Unsupported, type_name
from harness.model.spelling import did_you_mean
from harness.policy.functions import FUNCTIONS, UnknownField

STEPS = 1_000_000
"""One policy may take this many steps on one release."""


class ExpressionError(Exception):
    """An expression does not compile, or has no value for the data at hand."""


class LazyValue(NamedTuple):
    """This variable is computed when it is read."""

    compute: Callable[[], Any]


class LazyFields(NamedTuple):
    """This variable, such as `cluster`, computes each of its fields when that is read."""

    compute: Callable[[str], Any]


def type_of(text: str, variables: Mapping[str, CelType], scope_with: Callable[[str], str | None]) -> CelType:
    """Return an expression's type, or raise ExpressionError. `scope_with` gives a variable's scope."""
    try:
        return _TypeChecker(variables, scope_with).check(parse(text), variables)
    except (CompileError, Unsupported, UnknownField) as error:
        raise ExpressionError(str(error)) from None


class _TypeChecker(Checker):
    def __init__(self, variables: Mapping[str, CelType], scope_with: Callable[[str], str | None]) -> None:
        super().__init__(LAST_COMPARED_MINOR)
        self.variables = variables
        self.scope_with = scope_with

    def _need(self, since: int, feature: str) -> None:
        """Allow every function, since no API server runs a policy."""

    def _undeclared(self, name: str) -> Exception:
        if scope := self.scope_with(name):
            return CompileError(f"{name!r} is not defined here: it needs `scope: {scope}` in the match")
        known = [each.lstrip(".") for each in (*self.variables, *FUNCTIONS, *library.FUNCTIONS)]
        return CompileError(f"{name!r} is not defined here{did_you_mean(name, set(known) - {name})}")

    def _call(self, call: Call, arguments: list[CelType]) -> CelType:
        if not (function := FUNCTIONS.get(call.function)):
            return super()._call(call, arguments)
        pairs = zip(function.parameters, arguments, strict=False)
        if len(arguments) != len(function.parameters) or not all(bind(*pair, {}) for pair in pairs):
            wanted, given = (", ".join(map(str, types)) for types in (function.parameters, arguments))
            raise CompileError(f"{call.function.lstrip('.')!r} takes ({wanted}), not ({given})")
        return function.result


class PolicyEvaluator(Evaluator):
    """Evaluates a policy's expressions, which all draw on one budget of steps."""

    def __init__(self) -> None:
        super().__init__(STEPS)

    def run(self, text: str, scope: Mapping[str, Any]) -> Any:
        try:
            value = self.evaluate(parse(text), scope)
            self._spend_on(value)
        except RecursionError:
            raise ExpressionError("it is nested too deeply") from None
        except (EvaluationError, Unsupported) as error:
            spent = f"it takes more than the limit of {STEPS:,} steps"
            raise ExpressionError(spent if self.steps < 0 else str(error)) from None
        return value

    def evaluate(self, node: Expr, scope: Mapping[str, Any]) -> Any:
        match node:
            case Select(Name(name), field, False) if type(group := scope.get(name)) is LazyFields:
                return group.compute(field)
            case Name(name) if type(variable := scope.get(name)) is LazyValue:
                return variable.compute()
            case Name(name) if type(scope.get(name)) is LazyFields:
                raise EvaluationError(f"{name} can be read only field by field, as {name}.FIELD")
        return super().evaluate(node, scope)

    def _apply(self, function: str, values: list[Any]) -> Any:
        if function not in FUNCTIONS:
            return super()._apply(function, values)
        self._spend_on(values)
        parameters, _, run = FUNCTIONS[function]
        wanted = ["map" if each.name == "object" else each.name for each in parameters]
        with suppress(KeyError, TypeError, AttributeError):  # a map that is not the record it stands for
            if list(map(type_name, values)) == wanted:
                return run(*values)
        raise EvaluationError(f"{function.lstrip('.')}() is given a value of the wrong type")
