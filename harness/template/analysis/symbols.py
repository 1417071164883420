"""What an expression may stand for when a template is read without values."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from harness.template.analysis.conditions import (
    EACH,
    UNKNOWN,
    Condition,
    Fact,
    ValuePath,
    any_of,
    both,
    negate,
)

MAX_PATH = 16


@dataclass(frozen=True, slots=True)
class Ref:
    """The value at a path."""

    path: ValuePath


@dataclass(frozen=True, slots=True)
class Echo:
    """Text or a number made from the value at a path, close enough to be compared in its place."""

    path: ValuePath
    length: bool = False


@dataclass(frozen=True, slots=True)
class Context:
    """The `$` of the chart whose values lie at `scope`, or a built-in such as `.Release.Name` below it."""

    scope: ValuePath
    names: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Constant:
    value: Any
    exact: bool = True
    """False for what may be only a piece of the text."""


@dataclass(frozen=True, slots=True, eq=False)
class Truth:
    condition: Condition


@dataclass(slots=True, eq=False)
class Collection:
    """A dict or list that the template built. Items under no known key are filed under EACH."""

    entries: dict[str, "Symbolic"] = field(default_factory=dict)
    merged: "Symbolic" = ()


Symbol: TypeAlias = Ref | Echo | Context | Constant | Truth | Collection
Symbolic: TypeAlias = tuple[tuple[Condition, Symbol], ...]
"""Each thing that an expression may be, and when."""


def just(symbol: Symbol) -> Symbolic:
    return ((True, symbol),)


ANYTHING = just(Truth(UNKNOWN))


def when(condition: Condition, value: Symbolic) -> Symbolic:
    if condition is True:
        return value
    return tuple((both(condition, own), symbol) for own, symbol in value)


def first_set(choices: Iterable[Symbolic]) -> Symbolic:
    """The first choice that is not empty, or else the last."""
    *earlier, result = choices
    for choice in reversed(earlier):
        filled = truth(choice)
        result = when(filled, choice) + when(negate(filled), result)
    return result


def ask(value: Symbolic, question: Callable[[Symbol], Condition]) -> Condition:
    if len(value) == 1:
        return both(value[0][0], question(value[0][1]))
    return any_of(both(condition, question(symbol)) for condition, symbol in value)


def truth(value: Symbolic) -> Condition:
    return ask(value, _truth)


def _truth(symbol: Symbol) -> Condition:
    if isinstance(symbol, Ref | Echo):
        return Fact("true", symbol.path)
    if isinstance(symbol, Truth):
        return symbol.condition
    if isinstance(symbol, Constant):
        return bool(symbol.value)
    if isinstance(symbol, Collection):
        own = (condition for entry in symbol.entries.values() for condition, _ in entry)
        return any_of((*own, *(truth((way,)) for way in symbol.merged if isinstance(way[1], Ref))))
    return UNKNOWN if symbol.names else True


def constant(value: Symbolic) -> Any:
    """The one thing that a value is known to be, or None."""
    symbol = value[0][1] if len(value) == 1 else None
    return symbol.value if isinstance(symbol, Constant) and symbol.exact else None


def member(value: Symbolic, name: str, depth: int = 0) -> Symbolic:
    """A field of a value or, with EACH, any item of it."""
    if len(value) == 1 and value[0][0] is True:
        return _member(value[0][1], name, depth)
    return tuple(way for condition, symbol in value for way in when(condition, _member(symbol, name, depth)))


def _member(symbol: Symbol, name: str, depth: int) -> Symbolic:
    if isinstance(symbol, Ref):
        return just(Ref((*symbol.path, name)) if len(symbol.path) < MAX_PATH else symbol)
    if isinstance(symbol, Context):
        if not symbol.names and name in ("Values", EACH):
            return just(Ref(symbol.scope))
        if symbol.names == ("Subcharts",):
            return just(Context((*symbol.scope, name)))
        return just(Context(symbol.scope, (*symbol.names, name)))
    if isinstance(symbol, Collection):
        keys = symbol.entries if name == EACH else (name, EACH)
        found = tuple(way for key in keys for way in symbol.entries.get(key, ()))
        return found + member(symbol.merged, name, depth + 1) if symbol.merged and depth < 3 else found
    return ANYTHING
