"""Looks keys up in a chart's values.schema.json. Nothing is fetched and no pattern is run."""

import json
from collections.abc import Iterator
from typing import Any

from harness.model import ChartSource, Json
from harness.model.paths import dig, dig_list, dig_map
from harness.template.analysis.conditions import EACH, ValuePath

MAX_PARTS = 200


class ValuesSchema:
    def __init__(self, chart: ChartSource) -> None:
        try:
            self._root: Any = json.loads(chart.text("values.schema.json") or "{}")
        except (ValueError, RecursionError):
            self._root = {}

    def at(self, path: ValuePath) -> list[Json]:
        """Each schema that describes the value at a path, in any alternative."""
        parts = self._expanded([self._root])
        for step in path:
            parts = self._expanded([child for part in parts for child in _children(part, step)])
        return parts

    def keys(self, path: ValuePath) -> list[str]:
        return list(dict.fromkeys(key for part in self.at(path) for key in dig_map(part, "properties")))

    def _expanded(self, pending: list[Any]) -> list[Json]:
        found: dict[int, Json] = {}
        for part in pending:
            if not isinstance(part, dict) or id(part) in found or len(found) >= MAX_PARTS:
                continue
            found[id(part)] = part
            if str(part.get("$ref")).startswith("#"):
                pending.append(dig(self._root, *part["$ref"].split("/")[1:]))
            pending += [item for word in ("allOf", "anyOf", "oneOf") for item in dig_list(part, word)]
            pending += [part.get("then"), part.get("else")]
        return list(found.values())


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
