"""Defines the symbols that expressions evaluate to when a template is run without values."""

from collections.abc import Callable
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
class ValueRef:
    """This symbol stands for the value at a path."""

    path: ValuePath


@dataclass(frozen=True, slots=True)
class Derived:
    """This symbol stands for text or a number made from the value at a path, and compares like it."""

    path: ValuePath
    length: bool = False


@dataclass(frozen=True, slots=True)
class Context:
    """This symbol stands for the `$` of the chart at `scope`, or a built-in such as `.Release.Name`."""

    scope: ValuePath
    names: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class KnownValue:
    value: Any
    exact: bool = True
    """This is False if the value may be only a piece of the text."""


@dataclass(frozen=True, slots=True, eq=False)
class Predicate:
    """This symbol stands for a value of which only the condition under which it is true is known."""

    condition: Condition


@dataclass(slots=True, eq=False)
class Collection:
    """This symbol stands for a dict or list that a template built. Items with no known key are under EACH."""

    entries: dict[str, "Symbolic"] = field(default_factory=dict)
    merged: "Symbolic" = ()
    """These are the merged-in maps whose keys are not known. None of them is a Collection."""
    is_list: bool = False


Symbol: TypeAlias = ValueRef | Derived | Context | KnownValue | Predicate | Collection
Symbolic: TypeAlias = tuple[tuple[Condition, Symbol], ...]
"""A symbolic value lists each way that an expression may turn out: a condition and a symbol."""


def just(symbol: Symbol) -> Symbolic:
    return ((True, symbol),)


ANYTHING = just(Predicate(UNKNOWN))


def when(condition: Condition, value: Symbolic) -> Symbolic:
    if condition is True:
        return value
    return tuple((both(condition, own), symbol) for own, symbol in value)


def list_of(items: Symbolic) -> Symbolic:
    return just(Collection({EACH: items}, is_list=True))


def choose(condition: Condition, first: Symbolic, second: Symbolic) -> Symbolic:
    """Return `first` where the condition holds and `second` elsewhere, with what they share stated once."""
    if _is_list(first) and _is_list(second):
        # Templates cannot change a list in place, so one list with conditional items can stand for both.
        return list_of(choose(condition, member(first, EACH), member(second, EACH)))
    shared = set(first).intersection(second)
    only_first, only_second = (tuple(way for way in side if way not in shared) for side in (first, second))
    common = tuple(way for way in first if way in shared)
    return common + when(condition, only_first) + when(negate(condition), only_second)


def _is_list(value: Symbolic) -> bool:
    return len(value) == 1 and value[0][0] is True and getattr(value[0][1], "is_list", False)


def deduplicated(value: Symbolic) -> Symbolic:
    """Return the same value with each symbol listed once."""
    conditions: dict[Symbol, list[Condition]] = {}
    for condition, symbol in value:
        conditions.setdefault(symbol, []).append(condition)
    return tuple((any_of(found), symbol) for symbol, found in conditions.items())


def size(value: Symbolic) -> int:
    """Count a value's alternatives and their direct members, which is the work of one pass over it."""
    count = len(value)
    for _, symbol in value:
        if isinstance(symbol, Collection):
            count += len(symbol.merged) + sum(map(len, symbol.entries.values()))
    return count


def ask(value: Symbolic, question: Callable[[Symbol], Condition]) -> Condition:
    if len(value) == 1:
        return both(value[0][0], question(value[0][1]))
    return any_of(both(condition, question(symbol)) for condition, symbol in value)


def truth(value: Symbolic) -> Condition:
    return ask(value, _truth)


def _truth(symbol: Symbol) -> Condition:
    if isinstance(symbol, ValueRef | Derived):
        return Fact("true", symbol.path)
    if isinstance(symbol, Predicate):
        return symbol.condition
    if isinstance(symbol, KnownValue):
        return bool(symbol.value)
    if isinstance(symbol, Collection):
        own = (condition for entry in symbol.entries.values() for condition, _ in entry)
        return any_of((*own, *(truth((way,)) for way in symbol.merged if isinstance(way[1], ValueRef))))
    return UNKNOWN if symbol.names else True


def constant(value: Symbolic) -> Any:
    """Return the constant that a value is known to be, or None."""
    symbol = value[0][1] if len(value) == 1 else None
    return symbol.value if isinstance(symbol, KnownValue) and symbol.exact else None


def member(value: Symbolic, name: str) -> Symbolic:
    """Return a field of a value or, with EACH, any item of it."""
    if len(value) == 1 and value[0][0] is True:
        return _member(value[0][1], name)
    return tuple(way for condition, symbol in value for way in when(condition, _member(symbol, name)))


def _member(symbol: Symbol, name: str) -> Symbolic:
    if isinstance(symbol, ValueRef):
        return just(ValueRef((*symbol.path, name)) if len(symbol.path) < MAX_PATH else symbol)
    if isinstance(symbol, Context):
        if not symbol.names and name in ("Values", EACH):
            return just(ValueRef(symbol.scope))
        if symbol.names == ("Subcharts",):
            return just(Context((*symbol.scope, name)))
        # No built-in lies deeper, and a recursive template would make up names without end.
        return just(Context(symbol.scope, (*symbol.names, name))) if len(symbol.names) < 3 else ANYTHING
    if isinstance(symbol, Collection):
        keys = symbol.entries if name == EACH else (name, EACH)
        found = tuple(way for key in keys for way in symbol.entries.get(key, ()))
        return found + member(symbol.merged, name)
    return ANYTHING
