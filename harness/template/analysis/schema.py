"""Looks keys up in a chart's values.schema.json. Nothing is fetched and no pattern is run."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from harness.model import ChartSource, Json
from harness.model.paths import dig, dig_list, dig_map
from harness.template.analysis.conditions import EACH, ValuePath

MAX_PARTS = 200
MAX_KEYS = 20_000
_LEAST: dict[type, str] = {str: "minLength", list: "minItems", dict: "minProperties"}


class ValuesSchema:
    def __init__(self, chart: ChartSource) -> None:
        try:
            self._root: Any = json.loads(chart.text("values.schema.json") or "{}")
        except (ValueError, RecursionError):
            self._root = {}

    def at(self, path: ValuePath) -> list[Json]:
        """Return each schema that describes the value at a path, in any alternative."""
        parts = self._expanded([self._root])
        for step in path:
            parts = self._expanded([child for part in parts for child in _children(part, step)])
        return parts

    def missing(self, values: Any) -> list[ValuePath]:
        """Return the paths at which the schema surely needs a value and `values` has none or an empty one."""
        found = []
        pending: list[tuple[ValuePath, Any, list[Any]]] = [((), values, [self._root])]
        for path, value, schemas in islice(pending, MAX_KEYS):
            parts = self._expanded(schemas, alternatives=False)
            required = [str(key) for part in parts for key in dig_list(part, "required")]
            if path and not value and (_refuses_empty(parts, value) if value is not None else not required):
                found.append(path)
            if isinstance(value, dict | None):
                for key in dict.fromkeys([*required, *(value or ())]):
                    below = [child for part in parts if (child := dig(part, "properties", key))]
                    if key in required or (below and dig(value, key) is not None):
                        pending.append(((*path, key), dig(value, key), below))
        return found

    def _expanded(self, pending: list[Any], alternatives: bool = True) -> list[Json]:
        found: dict[int, Json] = {}
        for part in pending:
            if not isinstance(part, dict) or id(part) in found or len(found) >= MAX_PARTS:
                continue
            found[id(part)] = part
            if str(part.get("$ref")).startswith("#"):
                pending.append(dig(self._root, *part["$ref"].split("/")[1:]))
            pending += dig_list(part, "allOf")
            if alternatives:
                pending += [
                    *dig_list(part, "anyOf"),
                    *dig_list(part, "oneOf"),
                    part.get("then"),
                    part.get("else"),
                ]
        return list(found.values())


def _refuses_empty(parts: list[Json], value: Any) -> bool:
    least = _LEAST.get(type(value), "")
    return any(part.get(least) or value not in (dig_list(part, "enum") or [value]) for part in parts)


def _children(schema: Json, step: str) -> Iterator[Any]:
    if step in dig_map(schema, "properties"):
        yield schema["properties"][step]
        return
    if step == EACH:
        yield schema.get("items")
    if not str(schema.get("$ref", "#")).startswith("#"):
        yield {"$ref": schema["$ref"]}  # a schema that we can't see may know any key
    yield schema.get("additionalProperties")
    yield from dig_map(schema, "patternProperties").values()
