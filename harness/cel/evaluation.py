"""Evaluates an expression within a budget of work."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from harness.cel.library import FUNCTIONS
from harness.cel.library.overloads import Implementation, reserve
from harness.cel.syntax import Call, Constant, Expr, Loop, Name, Select
from harness.cel.values import NONE, TYPE_VALUES, EvaluationError, Opaque, Unsupported, some, type_name

ValueScope = Mapping[str, Any]
STEPS = 1_000_000
"""All rules of one object share these steps. A step is an operation, or an item that one goes through."""
_CHARACTERS_PER_STEP = 100
_QUICK_ON_ANY_SIZE = frozenset({"size", ".size", "_[_]", "_[?_]", "type", "dyn"})


class Evaluator:
    def __init__(self, steps: int = STEPS) -> None:
        self.steps = steps

    def evaluate(self, node: Expr, scope: ValueScope) -> Any:
        """Return the value of an expression, or raise EvaluationError or Unsupported."""
        self._spend(1)
        match node:
            case Constant(value):
                pass
            case Name(name):
                value = _variable(name, scope)
            case Select(operand, field, tests_presence):
                value = _select(self.evaluate(operand, scope), field, tests_presence)
            case Call(function, arguments):
                value = self._call(function, arguments, scope)
            case Loop():
                value = self._loop(node, scope)
        # A value that can't be read is held as its error, and fails only the rules that reach it.
        if isinstance(value, Exception):
            raise value.with_traceback(None)
        return value

    def _spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise Unsupported(f"the object's rules take more than the limit of {STEPS:,} steps")

    def _spend_on(self, value: Any) -> None:
        """Spend the steps of walking a value, whose shared parts count each time that they occur."""
        if isinstance(value, str | bytes):
            self._spend(len(value) // _CHARACTERS_PER_STEP)
            reserve(len(value))
        elif isinstance(value, Opaque) and value.type == "optional":
            self._spend_on(list(value.value))
        elif isinstance(value, list | dict):
            self._spend(len(value))
            for item in value.values() if isinstance(value, dict) else value:
                self._spend_on(item)

    def _attempt(self, node: Expr, scope: ValueScope) -> Any:
        try:
            return self.evaluate(node, scope)
        except EvaluationError as error:
            return error

    def _call(self, function: str, nodes: tuple[Expr, ...], scope: ValueScope) -> Any:
        match function:
            case "_&&_" | "_||_":
                return self._logical(function == "_||_", nodes, scope)
            case "@not_strictly_false":
                return self._attempt(nodes[0], scope) is not False
            case "_?_:_":
                return self.evaluate(nodes[1 if _boolean(self.evaluate(nodes[0], scope)) else 2], scope)
            case ".or" | ".orValue" if len(nodes) == 2:
                first = self.evaluate(nodes[0], scope)
                if type_name(first) != "optional":
                    raise Unsupported(f"it calls {function[1:]} on a value that is not optional")
                if not first.value:
                    return self.evaluate(nodes[1], scope)
                return first if function == ".or" else first.value[0]
        return self._apply(function, [self.evaluate(node, scope) for node in nodes])

    def _logical(self, decisive: bool, nodes: tuple[Expr, ...], scope: ValueScope) -> bool:
        """Evaluate `&&` or `||`. An operand that decides the result outweighs an error in the other."""
        outcomes = []
        for node in nodes:
            outcomes.append(self._attempt(node, scope))
            if outcomes[-1] is decisive:
                return bool(decisive)
        for outcome in outcomes:
            _boolean(outcome)
        return not decisive

    def _apply(self, function: str, values: list[Any]) -> Any:
        if function == "[]":
            return values
        if function == "_?._":
            optional = values[0] if type_name(values[0]) == "optional" else some(values[0])
            return _select(optional, values[1], False)
        if function == "_+_" and type(values[0]) is type(values[1]) is list:
            self._spend((len(values[0]) + len(values[1])) // _CHARACTERS_PER_STEP + len(values[1]))
        elif function not in _QUICK_ON_ANY_SIZE:
            self._spend_on(values)
        try:
            if function == "{}":
                return dict(zip(values[::2], values[1::2], strict=True))
            return _implementation(function, tuple(map(type_name, values)))(*values)
        except (TypeError, ValueError, OverflowError, AttributeError):
            raise Unsupported(f"it calls {function.strip('._@')} on values that we don't expect") from None

    def _loop(self, loop: Loop, outer: ValueScope) -> Any:
        over = self.evaluate(loop.over, outer)
        if not isinstance(over, list | dict):
            raise EvaluationError(f"a value of type {type_name(over)} has no items")
        scope = {**outer, loop.accumulator: self.evaluate(loop.start, outer)}
        for key, item in over.items() if isinstance(over, dict) else enumerate(over):
            pair = (key, item) if len(loop.variables) == 2 or isinstance(over, dict) else (item,)
            scope.update(zip(loop.variables, pair, strict=False))
            if self.evaluate(loop.condition, scope) is False:
                break
            scope[loop.accumulator] = self._attempt(loop.step, scope)
        return self.evaluate(loop.result, scope)


def _variable(name: str, scope: ValueScope) -> Any:
    if name not in scope and name not in TYPE_VALUES:
        raise Unsupported(f"it refers to {name!r}")
    return scope[name] if name in scope else TYPE_VALUES[name]


def _select(operand: Any, field: str, tests_presence: bool) -> Any:
    if type_name(operand) == "optional":
        present = bool(operand.value) and _select(operand.value[0], field, True)
        if tests_presence:
            return present
        return some(_select(operand.value[0], field, False)) if present else NONE
    if not isinstance(operand, dict):
        raise Unsupported(f"it selects {field!r} from a value of type {type_name(operand)}")
    if tests_presence:
        return field in operand
    if field not in operand:
        raise EvaluationError(f"no such key: {field}")
    return operand[field]


def _boolean(value: Any) -> bool:
    if isinstance(value, EvaluationError):
        raise value.with_traceback(None)
    if not isinstance(value, bool):
        raise EvaluationError(f"expected a boolean, found a value of type {type_name(value)}")
    return value


@lru_cache(maxsize=1024)
def _implementation(function: str, argument_types: tuple[str, ...]) -> Implementation:
    name = function.strip("._@")
    for overload in FUNCTIONS.get(function, ()):
        declared = [each.name for each in overload.types[:-1]]
        pairs = zip(declared, argument_types, strict=False)
        if len(declared) == len(argument_types) and all(
            len(want) == 1 or want == have for want, have in pairs
        ):
            if overload.run is None:
                raise Unsupported(f"it calls {name}({', '.join(argument_types)})")
            return overload.run
    if function not in FUNCTIONS or "null_type" in argument_types or function.startswith("_["):
        raise Unsupported(f"it calls {name}({', '.join(argument_types)})")
    raise EvaluationError(f"no such overload: {name}({', '.join(argument_types)})")
