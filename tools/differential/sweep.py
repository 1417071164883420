"""Tries every value that we know of in every field of a seed: what random mutation finds only slowly."""

import json
from collections.abc import Iterator
from typing import Any

from tools.differential.mutations import REMOVE, Mutant, changed
from tools.differential.seeds import Seed
from tools.differential.values import Place, Values, authored_fields, places


def sweep(seeds: list[Seed], values: Values) -> Iterator[Mutant]:
    """A field is swept once for each set of sibling fields, and in each kind if it is near the top."""
    swept = set()
    for seed in seeds:
        for parent in list(places(Place((), seed.body, seed.type))):
            for place in _children(parent):
                present = sorted(parent.value) if place.value is not None and parent.type.id else ()
                context = seed.body["kind"] if len(place.path) < 4 else (parent.field, *present)
                name = (
                    seed.body["metadata"]["name"] if place.path[0] == "spec" and len(place.path) < 3 else ""
                )
                key = place.owner, place.field, place.type.shape, context, name
                if key not in swept and place.path[0] not in ("apiVersion", "kind"):
                    swept.add(key)
                    yield from filter(
                        None, (changed(seed, place.path, v) for v in _candidates(place, values))
                    )


def _children(parent: Place) -> Iterator[Place]:
    value = parent.value
    if parent.type.shape == "object":
        steps = [(name, value.get(name)) for name in authored_fields(parent.type)]
    else:
        steps = [(0, value[0])] if parent.type.shape == "list" and value else []
    return filter(None, (parent.below(step, item) for step, item in steps))


def _candidates(place: Place, values: Values) -> list[Any]:
    found = [] if place.value is None else [REMOVE, None]
    item = place.below(0) if place.type.item else None
    if item and place.type.shape == "list":
        found += [[], *([each] for each in values.every(item)), *([place.value * 2] if place.value else [])]
    elif item:
        present = place.value or {}
        found += [{}, *({**present, key: each} for key, each in values.every_entry(place))]
    else:
        found += values.every(place)
    return list({json.dumps(each, default=repr): each for each in found}.values())
