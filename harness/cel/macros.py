"""Expands CEL's macros, which are written like methods, into loops."""

from harness.cel.syntax import Call, Constant, Expr, Loop, Name
from harness.cel.values import CompileError

_RESULT = "@result"
# How many variables a macro binds, by its name and its number of arguments.
_VARIABLES = {
    **{(name, 2): 1 for name in ("all", "exists", "exists_one", "map", "filter", "optMap", "optFlatMap")},
    **{(name, 3): 2 for name in ("all", "exists", "exists_one", "existsOne")},
    **{(name, n): 2 for name in ("transformList", "transformMap", "transformMapEntry") for n in (3, 4)},
    ("map", 3): 1,
    ("sortBy", 2): 1,
}


def expand_macro(name: str, over: Expr, arguments: list[Expr]) -> Expr | None:
    """Return the expansion of `over.name(arguments)`, or None if that is an ordinary method call."""
    if not (count := _VARIABLES.get((name, len(arguments)))):
        return None
    variables = tuple(each.name for each in arguments[:count] if isinstance(each, Name))
    if len(set(variables)) < count:
        wanted = "a variable's name" if count == 1 else "the names of two variables"
        raise CompileError(f"{name}() must start with {wanted}")
    *conditions, body = arguments[count:]
    so_far = Name(_RESULT)
    match name:
        case "all" | "exists":
            go_on = Call("@not_strictly_false", (so_far if name == "all" else Call("!_", (so_far,)),))
            step = Call("_&&_" if name == "all" else "_||_", (so_far, body))
            return Loop(variables, over, _RESULT, Constant(name == "all"), go_on, step, so_far)
        case "exists_one" | "existsOne":
            step = Call("_?_:_", (body, Call("_+_", (so_far, Constant(1))), so_far))
            is_one = Call("_==_", (so_far, Constant(1)))
            return Loop(variables, over, _RESULT, Constant(0), Constant(True), step, is_one)
        case "filter":
            return _collect(over, variables, [body], Name(variables[0]))
        case "sortBy":
            keys = _collect(Name("@target"), variables, [], body)
            return _bind("@target", over, Call("@sortBy", (Name("@target"), keys)))
        case "transformMap" | "transformMapEntry":
            entries = Call("{}", (Name(variables[0]), body)) if name == "transformMap" else body
            return Call("@mergeMaps", (_collect(over, variables, conditions, entries),))
        case "optMap" | "optFlatMap":
            target = over if isinstance(over, Name) else Name("@target")
            mapped = _bind(variables[0], Call(".value", (target,)), body)
            present = Call("optional.of", (mapped,)) if name == "optMap" else mapped
            choice = Call("_?_:_", (Call(".hasValue", (target,)), present, Call("optional.none", ())))
            return choice if target is over else _bind("@target", over, choice)
    return _collect(over, variables, conditions, body)


def _collect(over: Expr, variables: tuple[str, ...], conditions: list[Expr], item: Expr) -> Loop:
    """Return a loop that lists `item` for each round in which the conditions hold."""
    so_far = Name(_RESULT)
    step = Call("_+_", (so_far, Call("[]", (item,))))
    for condition in conditions:
        step = Call("_?_:_", (condition, step, so_far))
    return Loop(variables, over, _RESULT, Call("[]", ()), Constant(True), step, so_far)


def _bind(variable: str, value: Expr, body: Expr) -> Loop:
    """Return a loop of no rounds, which only gives `value` a name within `body`."""
    return Loop(("#unused",), Call("[]", ()), variable, value, Constant(False), Name(variable), body)
