"""Defines the static types of CEL expressions, and how they are matched."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property


@dataclass(frozen=True)
class CelType:
    name: str
    """It is `int`, `list`, `object`, `dyn` or the like; one capital letter is a type variable."""
    parameters: tuple["CelType", ...] = ()
    field_type: "Callable[[str], CelType | None] | None" = field(default=None, compare=False)
    """This function returns the type of an object's field."""
    max_size: int = field(default=0, compare=False)
    """The schema allows a string or a collection this length; 0 means that it isn't known."""

    @cached_property
    def weight(self) -> int:
        """Return how many names it takes to write this type."""
        return 1 + sum(parameter.weight for parameter in self.parameters)

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(str, self.parameters))})" if self.parameters else self.name


DYN = CelType("dyn")
BOOL = CelType("bool")
_NEVER_NULL = frozenset({"bool", "int", "uint", "double", "string", "bytes", "list", "map"})
Bindings = dict[str, CelType]


def read_types(text: str) -> tuple[CelType, ...]:
    """Return the types in a text such as `string, map<string,list<A>>`."""
    return _read(iter(re.findall(r"\w+<?|>", text)))


def _read(words: Iterator[str]) -> tuple[CelType, ...]:
    found = []
    while (word := next(words, ">")) != ">":
        found.append(CelType(word.rstrip("<"), _read(words) if word.endswith("<") else ()))
    return tuple(found)


def common(left: CelType, right: CelType) -> CelType | None:
    """Return the type that holds both, or None if no value can be of both."""
    names = {left.name, right.name}
    if "dyn" in names or ("null_type" in names and names.isdisjoint(_NEVER_NULL)):
        return DYN
    if left.name != right.name:
        return None
    parameters = tuple(filter(None, map(common, left.parameters, right.parameters)))
    if len(parameters) < len(left.parameters):
        return None
    return left if left == right and left.field_type == right.field_type else CelType(left.name, parameters)


def bind(declared: CelType, actual: CelType, bindings: Bindings) -> bool:
    """Return whether `actual` fits a parameter, and record its type variables' types in `bindings`."""
    if len(declared.name) == 1:
        both = common(bindings[declared.name], actual) if declared.name in bindings else actual
        bindings[declared.name] = both or DYN
        return both is not None
    if DYN in (declared, actual) or (actual.name == "null_type" and declared.name not in _NEVER_NULL):
        return all(bind(parameter, DYN, bindings) for parameter in declared.parameters)
    pairs = zip(declared.parameters, actual.parameters, strict=False)
    return declared.name == actual.name and all(bind(*pair, bindings) for pair in pairs)


def substitute(declared: CelType, bindings: Bindings) -> CelType:
    if len(declared.name) == 1:
        return bindings.get(declared.name, DYN)
    return CelType(declared.name, tuple(substitute(each, bindings) for each in declared.parameters))
