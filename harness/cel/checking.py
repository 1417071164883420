"""Type-checks an expression as the API server does. A type that we aren't sure of is `dyn`."""

from collections.abc import Mapping
from functools import reduce

from harness.cel.cost import sized
from harness.cel.library import FUNCTIONS
from harness.cel.library.overloads import Overload
from harness.cel.syntax import RESERVED_WORDS, Call, Constant, Expr, Loop, Name, Select
from harness.cel.types import BOOL, DYN, Bindings, CelType, bind, common, substitute
from harness.cel.values import TYPE_VALUES, CompileError, Unsupported, type_name
from harness.gocompat.durations import parse_duration
from harness.gocompat.regex import BadRegex, RegexTooLarge, compile_regex
from harness.gocompat.times import parse_time

TypeScope = Mapping[str, CelType]
LAST_COMPARED_MINOR = 34
"""The table of functions is complete up to this version; a later one may have more."""
_OPTIONALS_SINCE = 29
_TWO_VARIABLES_SINCE = 33
_BARE_KEYWORDS_SINCE = 32
_HEAVIEST_TYPE = 250
_TYPE_PACKAGES = frozenset({"google", "kubernetes", "net", "optional_type", "dyn"})


class Checker:
    def __init__(self, minor: int, *, escapes_keywords: bool = False) -> None:
        self.minor = minor
        self.escapes_keywords = escapes_keywords
        self.types: dict[Expr, CelType] = {}
        self.names: set[str] = set()
        """This set collects the variables that the expression refers to."""

    def check(self, node: Expr, scope: TypeScope) -> CelType:
        """Return the type of an expression, or raise CompileError or Unsupported."""
        match node:
            case Constant(value):
                found = CelType(type_name(value), max_size=len(value) if isinstance(value, str) else 0)
            case Name(name):
                found = self._variable(name, scope)
            case Select(operand, field, tests_presence):
                selected = _field(owner := self.check(operand, scope), field)
                if owner.name == "object" and field in RESERVED_WORDS and self.escapes_keywords:
                    self._need(_BARE_KEYWORDS_SINCE, f"`.{field}` in place of `.__{field}__`")
                found = BOOL if tests_presence else selected
            case Call(".format", (template, Call("[]", items) as mixed)):
                for item in items:
                    self.check(item, scope)
                self.types[mixed] = CelType("list", (DYN,), max_size=len(items))
                found = self._call(node, [self.check(template, scope), self.types[mixed]])
            case Call():
                found = self._call(node, [self.check(argument, scope) for argument in node.arguments])
            case Loop():
                found = self._loop(node, scope)
        if found.weight > _HEAVIEST_TYPE:
            raise Unsupported("it builds a value that is nested too deeply")
        self.types[node] = found
        return found

    def _variable(self, name: str, scope: TypeScope) -> CelType:
        if name in scope:
            self.names.add(name)
            return scope[name]
        if name in TYPE_VALUES:
            return CelType("type")
        if name in _TYPE_PACKAGES:
            raise Unsupported(f"it refers to a type in {name!r}")
        raise self._undeclared(name)

    def _undeclared(self, name: str) -> Exception:
        if self.minor > LAST_COMPARED_MINOR:
            return Unsupported(f"it refers to {name!r}")
        return CompileError(f"undeclared reference to {name!r}")

    def _need(self, since: int, feature: str) -> None:
        if self.minor < since:
            raise CompileError(f"{feature} can be used in a new CRD only from Kubernetes 1.{since}")

    def _call(self, call: Call, arguments: list[CelType]) -> CelType:
        match call.function, call.arguments:
            case "[]", _:
                return CelType("list", (_item_type(arguments),), max_size=len(arguments))
            case "{}", _:
                return CelType("map", (_item_type(arguments[::2]), _item_type(arguments[1::2])))
            case "_?._", (_, Constant(field)):
                self._need(_OPTIONALS_SINCE, "`.?`")
                selected = _field(arguments[0], field)
                return selected if selected.name == "optional" else CelType("optional", (selected,))
        self._check_literal(call)
        name = call.function.strip("._@")
        if call.function not in FUNCTIONS:
            raise self._undeclared(name)
        results = [
            (each.since, result) for each in FUNCTIONS[call.function] if (result := _result(each, arguments))
        ]
        if not results:
            raise CompileError(f"no overload of {name!r} takes ({', '.join(map(str, arguments))})")
        self._need(min(since for since, _ in results), f"{name}({', '.join(map(str, arguments))})")
        result = results[0][1] if len({result for _, result in results}) == 1 else DYN
        return sized(call, arguments, result, self.minor)

    def _check_literal(self, call: Call) -> None:
        match call:
            case Call(".matches" | ".find" | ".findAll", (_, Constant(str(pattern)), *_)):
                try:
                    compile_regex(pattern)
                except BadRegex as error:
                    raise CompileError(f"not a valid regular expression: {error}") from None
                except RegexTooLarge:
                    raise Unsupported("its regular expression is too large") from None
            case Call("duration" | "timestamp" as kind, (Constant(str(text)),)):
                if (parse_duration if kind == "duration" else parse_time)(text) is None:
                    raise CompileError(f"{text!r} is not a {kind}")

    def _loop(self, loop: Loop, outer: TypeScope) -> CelType:
        over = self.check(loop.over, outer)
        if over.name not in ("list", "map", "dyn"):
            raise CompileError(f"a value of type {over} has no items to go through")
        pair = (CelType("int"), *over.parameters)[-2:] if over.parameters else (DYN, DYN)
        if len(loop.variables) == 2:
            self._need(_TWO_VARIABLES_SINCE, "a macro with two variables")
        elif over.name == "list":
            pair = pair[1:]
        scope = {**outer, **dict(zip(loop.variables, pair, strict=False))}
        start = scope[loop.accumulator] = self.check(loop.start, outer)
        self.check(loop.condition, scope)
        self.check(loop.step, scope)
        if collected := _collected_item(loop):
            size = over.max_size
            scope[loop.accumulator] = CelType(start.name, (self.types[collected],), max_size=size)
        return self.check(loop.result, scope)


def _collected_item(loop: Loop) -> Expr | None:
    """Return what `map` or `filter` adds to its list in each round."""
    step = (
        loop.step.arguments[1] if isinstance(loop.step, Call) and loop.step.function == "_?_:_" else loop.step
    )
    match step:
        case Call("_+_", (_, Call("[]", (item,)))):
            return item
    return None


def _item_type(items: list[CelType]) -> CelType:
    def either(left: CelType, right: CelType) -> CelType:
        if both := common(left, right):
            return both
        raise CompileError(f"a list or a map can't hold both {left} and {right}")

    return reduce(either, items) if items else DYN


def _field(operand: CelType, field: str) -> CelType:
    if operand.name == "optional":
        return CelType("optional", (_field(operand.parameters[0], field),))
    if operand.name == "map":
        return operand.parameters[1]
    if operand.name not in ("object", "dyn"):
        raise CompileError(f"a value of type {operand} has no field {field!r}")
    if found := operand.field_type(field) if operand.field_type else DYN:
        return found
    raise CompileError(f"undefined field {field!r}")


def _result(overload: Overload, arguments: list[CelType]) -> CelType | None:
    *parameters, result = overload.types
    bindings: Bindings = {}
    if len(parameters) != len(arguments):
        return None
    fits = all(bind(*pair, bindings) for pair in zip(parameters, arguments, strict=True))
    return substitute(result, bindings) if fits else None
