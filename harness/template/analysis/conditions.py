"""Defines conditions: formulas over values and the cluster that say when a piece of a template runs."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

ValuePath: TypeAlias = tuple[str, ...]
"""A value path lists the keys from the top chart's values down to one value."""

EACH = "*"
"""This step in a path stands for any item of a list or map."""

Operator: TypeAlias = Literal[
    "true", "present", "equals", "above", "longer", "holds", "kind", "api", "version", "unknown"
]
MAX_TESTS = 400
MAX_ALTERNATIVES_SHOWN = 3


class Fact(NamedTuple):
    """A fact is one test of a value or, with the operators `api` and `version`, of the cluster."""

    operator: Operator
    path: ValuePath = ()
    operand: Any = None


@dataclass(frozen=True, slots=True, eq=False)
class Not:
    part: "Condition"


@dataclass(frozen=True, slots=True, eq=False)
class Junction:
    every: bool
    """This is True for an AND of the parts, and False for an OR."""
    parts: tuple["Condition", ...]
    size: int


Condition: TypeAlias = bool | Fact | Not | Junction
UNKNOWN = Fact("unknown")


def negate(condition: Condition) -> Condition:
    if isinstance(condition, bool):
        return not condition
    if condition is UNKNOWN:
        return UNKNOWN
    return condition.part if isinstance(condition, Not) else Not(condition)


def both(first: Condition, second: Condition) -> Condition:
    if first is True:
        return second
    return first if second is True else _join(True, (first, second))


def all_of(parts: Iterable[Condition]) -> Condition:
    return _join(True, parts)


def any_of(parts: Iterable[Condition]) -> Condition:
    return _join(False, parts)


def _join(every: bool, parts: Iterable[Condition]) -> Condition:
    kept: dict[Condition, None] = {}
    size = 0
    for part in parts:
        if isinstance(part, bool):
            if part is not every:
                return part
            continue
        inner = part.part if isinstance(part, Not) else part
        weight = inner.size if isinstance(inner, Junction) else 1
        # Formulas share their parts, so without a limit a short template could make a huge one.
        fits = size + weight <= MAX_TESTS
        size += weight if fits else 1
        kept[part if fits else UNKNOWN] = None
    if len(kept) > 1:
        return Junction(every, tuple(kept), size)
    return next(iter(kept), every)


def facts(condition: Condition, wanted: bool = True) -> Iterator[tuple[Fact, bool]]:
    """Yield each fact in a condition, with the answer that helps the condition to hold."""
    if isinstance(condition, Fact):
        yield condition, wanted
    elif isinstance(condition, Not):
        yield from facts(condition.part, not wanted)
    elif isinstance(condition, Junction):
        for part in condition.parts:
            yield from facts(part, wanted)


@lru_cache(maxsize=1 << 14)
def terms(junction: Junction, wanted: bool) -> tuple[tuple[Fact | Junction, bool], ...]:
    """Return a junction's parts with their wanted answers, flattened, and the most specific first."""
    found: dict[tuple[Fact | Junction, bool], None] = {}
    for part in junction.parts:
        answer = wanted
        while isinstance(part, Not):
            part, answer = part.part, not answer
        if isinstance(part, Junction) and (part.every is answer) == (junction.every is wanted):
            found |= dict.fromkeys(terms(part, answer))
        elif not isinstance(part, bool):
            found[part, answer] = None
    return tuple(sorted(found, key=lambda term: _vagueness(term[0])))


def _vagueness(term: Fact | Junction) -> int:
    return 2 if isinstance(term, Junction) else term.operator not in ("kind", "holds")


def simplified(condition: Condition) -> Condition:
    """Return an equivalent condition without the facts that its other parts already decide."""
    # What is left of a part may be a plain fact, which settles more.
    return _simplified(_simplified(condition, True, {}), True, {})


def _simplified(condition: Condition, wanted: bool, settled: dict[Fact, bool]) -> Condition:
    if isinstance(condition, bool):
        return condition is wanted
    if isinstance(condition, Not):
        return _simplified(condition.part, not wanted, settled)
    if isinstance(condition, Fact):
        if condition in settled:
            return settled[condition] is wanted
        return condition if wanted else negate(condition)
    every, settled, parts = condition.every is wanted, dict(settled), []
    for part, answer in terms(condition, wanted):
        parts.append(_simplified(part, answer, settled))
        if isinstance(part, Fact) and part is not UNKNOWN:
            settled.setdefault(part, answer is every)
    return _join(every, parts)


def dotted(path: ValuePath) -> str:
    """Return a path as `--set` spells it, with `[]` for any item."""
    steps = ("[]" if step == EACH else "." + step.replace(".", "\\.") for step in path)
    return "".join(steps).removeprefix(".")


_WORDING = {
    "true": ("{path}", "not {path}"),
    "present": ("{path} is set", "{path} is not set"),
    "equals": ("{path} = {operand}", "{path} != {operand}"),
    "above": ("{path} > {operand}", "{path} <= {operand}"),
    "longer": ("len {path} > {operand}", "len {path} <= {operand}"),
    "holds": ("{path} has {operand}", "{path} lacks {operand}"),
    "kind": ("{path} is a {operand}", "{path} is no {operand}"),
    "api": ("the cluster serves {operand}", "the cluster does not serve {operand}"),
    "version": ("Kubernetes {operand}", "Kubernetes is not {operand}"),
}


def describe(condition: Condition) -> list[str]:
    """Return the known requirements of a condition in words, such as `mode = "ha"`."""
    return list(dict.fromkeys(_requirements(simplified(condition), True)))


def _requirements(condition: Condition, wanted: bool) -> Iterator[str]:
    if isinstance(condition, Not):
        yield from _requirements(condition.part, not wanted)
    elif isinstance(condition, Fact) and condition.operator in _WORDING:
        literal = condition.operator in ("equals", "holds")
        operand = json.dumps(condition.operand) if literal else condition.operand
        yield _WORDING[condition.operator][not wanted].format(path=dotted(condition.path), operand=operand)
    elif isinstance(condition, Junction) and condition.every == wanted:
        for part in condition.parts:
            yield from _requirements(part, wanted)
    elif isinstance(condition, Junction):
        ways = (" and ".join(dict.fromkeys(_requirements(part, wanted))) for part in condition.parts)
        known = sorted(dict.fromkeys(ways), key=len)
        opposites = (
            {*_requirements(fact, True), *_requirements(fact, False)} for fact, _ in facts(condition)
        )
        # A way of which nothing is known needs none of the others, and nor does "a or not a".
        if known[0] and not any(pair and pair.issubset(known) for pair in opposites):
            listed = " or ".join(
                [*known[:MAX_ALTERNATIVES_SHOWN], *["..."] * (len(known) > MAX_ALTERNATIVES_SHOWN)]
            )
            yield known[0] if len(known) == 1 else f"({listed})"
