"""Decides what Helm gets in order to validate the tests' values against the charts' schemas."""

import json
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from harness.chart.tree import ChartNode
from harness.helm.actions import MARK
from harness.helm.values_schema import SCHEMA_FILE
from harness.model import ChartSource, Json
from harness.model.paths import dig_list, dig_map
from harness.unittest.comparisons import is_equal
from harness.unittest.values import switches

# With only these at its top, a schema judges each key by itself.
_KEY_BY_KEY = frozenset(
    {"$schema", "$id", "id", "$comment", "title", "description", "type", "definitions", "$defs"}
    | {"properties", "patternProperties", "additionalProperties", "required"}
)
_OUTER_REFERENCE = re.compile(r'"\$\w*[rR]ef"\s*:\s*"(?!#/(?:definitions|\$defs)/)')
SMALLEST_TO_NARROW = 20_000


class Validation(NamedTuple):
    files: dict[str, bytes]
    """These files, if any, replace the top chart's schema."""
    values: Json


class Narrowed(NamedTuple):
    schema: Json | None
    """A part of the top chart's schema; None if the whole is needed."""
    values: Sequence[Json]


def narrowed(tree: ChartNode, values: Sequence[Json], valid_defaults: Callable[[], Json]) -> Narrowed:
    """Return the parts of the schema and of the values that have the same faults as the whole.

    Compiling a large schema costs Helm more than a render, and a test changes few of the chart's defaults.
    """
    schema = _key_by_key(tree.source.text(SCHEMA_FILE))
    required = map(str, dig_list(schema, "required"))
    if schema is None or not all(key in each for key in required for each in values):
        return Narrowed(None, values)
    defaults = valid_defaults()
    # The subcharts' schemas need their values whole, and Helm needs what switches the subcharts on.
    kept = {"global", *switches(tree.source, {}), *(child.name for child in tree.children)}

    def is_news(key: str, value: object) -> bool:
        return (
            key in kept
            or key not in defaults
            or not (value is defaults[key] or is_equal(value, defaults[key]))
        )

    changed = [{key: value for key, value in each.items() if is_news(key, value)} for each in values]
    used = set().union(*changed)
    properties = {key: part for key, part in dig_map(schema, "properties").items() if key in used}
    rest = {key: part for key, part in schema.items() if key != "required"}
    return Narrowed(rest | {"properties": properties}, changed)


@lru_cache(maxsize=4)
def _key_by_key(text: str) -> Json | None:
    """Return a schema that is large, and that judges each of the values' top keys by itself."""
    try:
        schema = (
            json.loads(text)
            if len(text) >= SMALLEST_TO_NARROW and not _OUTER_REFERENCE.search(text)
            else None
        )
    except (ValueError, RecursionError):
        return None
    return schema if isinstance(schema, dict) and schema.keys() <= _KEY_BY_KEY else None


def single_validation(part: Narrowed) -> Validation:
    files = {} if part.schema is None else {SCHEMA_FILE: json.dumps(part.schema).encode()}
    return Validation(files, part.values[0])


def batch_validation(tree: ChartNode, part: Narrowed) -> Validation:
    """Return a schema and values that are valid only if each test's are. Raises ValueError if it can't."""
    schemas: dict[ChartSource, Json] = {}
    each_test = _schema_of(tree, schemas, part.schema)
    whole = {"properties": {MARK: {"items": each_test}}, "$defs": dict(enumerate(schemas.values()))}
    return (
        Validation({SCHEMA_FILE: json.dumps(whole).encode()}, {MARK: part.values})
        if schemas
        else Validation({}, {})
    )


def rejected_tests(message: str) -> set[int]:
    """Return the numbers of the tests that Helm's message about a batch's schema names."""
    return set(map(int, re.findall(rf"{MARK}[/.](\d+)", message)))


def _schema_of(node: ChartNode, schemas: dict[ChartSource, Json], part: Json | None = None) -> Json:
    """Return a schema for a chart's values that refers to its own and its subcharts', and collect those."""
    schema: Json = {"properties": {child.name: _schema_of(child, schemas) for child in node.children}}
    if node.source not in schemas and (text := node.source.text(SCHEMA_FILE)):
        own = part or json.loads(text)
        if not isinstance(own, dict):
            raise ValueError("only a schema that is a map can have an id")
        # With an id, an embedded schema keeps its own draft and its own references.
        name = str(own.get("$id", own.get("id"))).removesuffix("#")
        name = name if "://" in name else f"file:///{MARK}-{len(schemas)}.json"
        schemas[node.source] = own | {"id" if "draft-04" in str(own.get("$schema")) else "$id": name}
    if node.source in schemas:
        schema["allOf"] = [{"$ref": f"#/$defs/{list(schemas).index(node.source)}"}]
    return schema
