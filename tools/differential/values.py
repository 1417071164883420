"""Makes up a plausible or a borderline value for a field."""

import copy
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from harness.gocompat.yaml import load
from harness.model import FieldPath
from harness.server.verdict import Verdict
from tools.differential.seeds import AnyType, Seed

_TABLE = load(Path(__file__).with_name("values.yaml").read_text(encoding="utf-8"))
# The server writes these; a chart doesn't.
_NOT_AUTHORED = {
    "status",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "deletionTimestamp",
    "clusterName",
    "generation",
}
_LENGTHS = (15, 16, 52, 53, 63, 64, 253, 254)


class Place(NamedTuple):
    path: FieldPath
    value: Any
    type: AnyType
    owner: str = ""
    """The id of the nearest enclosing object's type."""
    field: str = ""
    """The name of that object's field."""

    def below(self, step: str | int, value: Any = None) -> "Place | None":
        if self.type.item:
            return Place((*self.path, step), value, self.type.item, self.owner, self.field)
        child = self.type.fields.get(str(step))
        return Place((*self.path, step), value, child, self.type.id, str(step)) if child else None


def places(place: Place) -> Iterator[Place]:
    """A place and everything within it that has a type."""
    yield place
    value = place.value
    steps = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for step, item in steps:
        if below := place.below(step, item):
            yield from places(below)


def authored_fields(of: AnyType) -> list[str]:
    return [name for name in of.fields if name not in _NOT_AUTHORED]


class Values:
    def __init__(self, seeds: list[Seed], random: Random) -> None:
        self.random = random
        self._seen: dict[object, list[Any]] = defaultdict(list)
        self._supported: dict[str, list[str]] = defaultdict(list)
        for seed in seeds:
            for place in places(Place((), seed.body, seed.type)):
                self._seen[_sort_of(place)].append(place.value)

    def learn(self, verdict: Verdict) -> None:
        """The schemas hold no enums, but the server lists them when it refuses a value."""
        for cause in verdict.causes:
            known = self._supported[re.sub(r"\[.*?\]", "", cause.field).rpartition(".")[2]]
            listed = re.findall(r'"([^"]*)"', cause.message.partition("supported values:")[2])
            known += [value for value in listed if value not in known]

    def make(self, place: Place, *, plausible: bool) -> Any:
        pick, shape = self.random.choice, place.type.shape
        seen = self._seen.get(_sort_of(place))
        if seen and self.random.random() < (0.7 if plausible else 0.15):
            return copy.deepcopy(pick(seen))
        if shape == "object":
            return self._object(place)
        if shape in ("list", "map"):
            key, item = self.entry(place)
            return [item] if shape == "list" else {key: item}
        if (fitting := self._fitting(place)) and self.random.random() < 0.7:
            return pick(fitting)
        if plausible and shape in ("string", "int32", "int64") and self.random.random() < 0.8:
            return "web" if shape == "string" else pick((1, 2, 10))
        return copy.deepcopy(pick(_TABLE["shapes"][shape]))

    def entry(self, place: Place) -> tuple[str, Any]:
        """A new key, which a list ignores, and item."""
        if place.field == "annotations" and self.random.random() < 0.6:
            key = self.random.choice(list(_TABLE["annotations"]))
            return key, self.random.choice(_TABLE["annotations"][key])
        item = place.below(0)
        assert item
        return self.key(), self.make(item, plausible=True)

    def every(self, place: Place) -> list[Any]:
        """All the values that `make` and `near` choose from; for an object, a sample."""
        found = list(self._seen.get(_sort_of(place), ())[:3])
        if place.type.shape == "object":
            return [*found, {}, *(self._object(place) for _ in range(3))]
        if type(place.value) in (str, int):
            found += _slips(place.value)
        return [*found, *_TABLE["shapes"].get(place.type.shape, ()), *self._fitting(place)]

    def every_entry(self, place: Place) -> Iterator[tuple[str, Any]]:
        """Each key with one value, and one key with each value."""
        item = place.below(0)
        assert item
        yield from ((key, self.make(item, plausible=True)) for key in _TABLE["keys"])
        yield from ((next(iter(place.value or ["cpu"])), value) for value in self.every(item))
        for key, texts in _TABLE["annotations"].items() if place.field == "annotations" else ():
            yield from ((key, text) for text in texts)

    def key(self) -> str:
        return self.near("key") if self.random.random() < 0.15 else self.random.choice(_TABLE["keys"])

    def near(self, value: str | int) -> Any:
        """A slip of the hand, or the same value stretched to a limit."""
        return self.random.choice(_slips(value))

    def _fitting(self, place: Place) -> list[Any]:
        fitting = list(getattr(place.type, "examples", ()))
        if place.type.shape == "string":
            fitting += self._supported.get(place.field, ())
            for pattern, values in _TABLE["fields"].items():
                fitting += values if re.search(pattern, place.field) else ()
        return fitting

    def _object(self, place: Place) -> Any:
        names = authored_fields(place.type)
        chosen = [name for name in place.type.required if self.random.random() < 0.95]
        if len(place.path) < 14:
            chosen += self.random.sample(names, min(len(names), self.random.choice((0, 1, 1, 2))))
        return {name: self.make(below, plausible=True) for name in chosen if (below := place.below(name))}


def _sort_of(place: Place) -> object:
    """Places of one sort can swap their values."""
    return place.type.id or (place.owner, place.field, place.type.shape)


def _slips(value: str | int) -> list[Any]:
    if isinstance(value, int):
        return [value - 1, value + 1, -value, value * 10]
    slips = [value.upper(), value.lower(), value.capitalize(), value[:-1], f" {value}", f"{value}\n"]
    slips += [value + end for end in ("-", ".", "/", "x", "_x", ".x")]
    return [*slips, *(value.ljust(length, "x") for length in _LENGTHS)]
