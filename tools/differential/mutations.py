"""Changes one field of a manifest, guided by its type."""

import copy
import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from harness.model import Json, format_path
from harness.model.paths import dig
from tools.differential.seeds import Seed
from tools.differential.values import Place, Values, authored_fields, places

REMOVE = object()
Edit = tuple[tuple[str | int, ...], Any]
"""A path below the place, and its new value."""


def _replace(place: Place, values: Values) -> Edit | None:
    return (), values.make(place, plausible=False)


def _slip(place: Place, values: Values) -> Edit | None:
    return ((), values.near(place.value)) if type(place.value) in (str, int) else None


def _remove(place: Place, values: Values) -> Edit | None:
    return (), values.random.choice((REMOVE, REMOVE, None, type(place.value)()))


def _add_field(place: Place, values: Values) -> Edit | None:
    if place.type.shape != "object" or not isinstance(place.value, dict):
        return None
    absent = [name for name in authored_fields(place.type) if name not in place.value]
    below = place.below(values.random.choice(absent)) if absent else None
    return (below.path[-1:], values.make(below, plausible=values.random.random() < 0.6)) if below else None


def _add_item(place: Place, values: Values) -> Edit | None:
    if not isinstance(place.value, {"list": list, "map": dict}.get(place.type.shape, ())):
        return None
    key, item = values.entry(place)
    return (len(place.value) if isinstance(place.value, list) else key,), item


def _repeat_item(place: Place, values: Values) -> Edit | None:
    if not isinstance(place.value, list) or not place.value:
        return None
    return (len(place.value),), copy.deepcopy(values.random.choice(place.value))


def _wrong_type(place: Place, values: Values) -> Edit | None:
    return (), values.random.choice((json.dumps(place.value), [place.value], 1, 1.5, True, {}))


def _unknown_field(place: Place, values: Values) -> Edit | None:
    if not isinstance(place.value, dict) or not place.value:
        return None
    name = values.random.choice(list(place.value))
    return (values.random.choice((f"{name}s", name.capitalize())),), copy.deepcopy(place.value[name])


_WEIGHTS: dict[Callable[[Place, Values], Edit | None], int] = {
    _replace: 24,
    _slip: 14,
    _remove: 16,
    _add_field: 30,
    _add_item: 8,
    _repeat_item: 4,
    _wrong_type: 2,
    _unknown_field: 2,
}


class Mutant(NamedTuple):
    seed: Seed
    body: Json
    change: str


def random_mutants(seeds: list[Seed], values: Values) -> Iterator[Mutant]:
    """Endless. Larger seeds are chosen more often, and a quarter of the mutants differ in two fields."""
    weights = [len(json.dumps(seed.body)) ** 0.7 for seed in seeds]
    while True:
        mutant = _mutate(values.random.choices(seeds, weights)[0], values)
        if values.random.random() < 0.25:
            second = _mutate(mutant.seed._replace(body=mutant.body), values)
            mutant = Mutant(mutant.seed, second.body, f"{mutant.change}; {second.change}")
        yield mutant


def _mutate(seed: Seed, values: Values) -> Mutant:
    random = values.random
    everywhere = list(places(Place((), seed.body, seed.type)))
    while True:
        operation = random.choices(list(_WEIGHTS), list(_WEIGHTS.values()))[0]
        for place in random.sample(everywhere, len(everywhere)):
            if edit := operation(place, values):
                if mutant := changed(seed, (*place.path, *edit[0]), edit[1]):
                    return mutant
                break


def changed(seed: Seed, path: tuple[str | int, ...], value: Any) -> Mutant | None:
    """The seed with one value set or removed; None if that changes nothing, or the object's type."""
    if path[:1] in ((), ("apiVersion",), ("kind",)) or (body := _edited(seed.body, path, value)) == seed.body:
        return None
    done = "removed" if value is REMOVE else f"= {json.dumps(value, ensure_ascii=False)}"
    return Mutant(seed, body, f"{format_path(path)} {done}")


def _edited(body: Json, path: tuple[str | int, ...], value: Any) -> Json:
    result: Json = json.loads(json.dumps(body))
    parent, last = dig(result, *path[:-1]), path[-1]
    if value is REMOVE:
        del parent[last]
    elif isinstance(parent, list) and last == len(parent):
        parent.append(value)
    else:
        parent[last] = value
    return result
