"""Converts a custom resource's schema and values to the types and values that its CEL rules see."""

import base64
import re
from functools import partial
from typing import Any

from harness.cel.syntax import RESERVED_WORDS
from harness.cel.types import DYN, CelType
from harness.cel.values import EvaluationError, Opaque, Unordered, Unsupported
from harness.gocompat.formats import parse_schema_duration
from harness.gocompat.times import parse_time
from harness.kube.custom.schema import Schema
from harness.kube.decoding import is_base64

MAX_REQUEST_BYTES = 3 * 2**20
_ROOM = MAX_REQUEST_BYTES - 2
_BYTES_PER_CHARACTER = 4
_ESCAPES = {"__": "__underscores__", ".": "__dot__", "-": "__dash__", "/": "__slash__"}
_SCALARS = {"boolean": "bool", "integer": "int", "number": "double"}
_FORMATS = {"byte": "bytes", "duration": "duration", "date": "timestamp", "date-time": "timestamp"}
_SHORTEST_JSON = {"boolean": 4, "integer": 1, "number": 1, "": 1, "duration": 3, "date": 12, "date-time": 21}
_STRING = Schema({"type": "string"})
_METADATA = Schema({"type": "object", "properties": {"name": _STRING.raw, "generateName": _STRING.raw}})


def _spellings(name: str) -> list[str]:
    """Return the ways in which a rule can write a field's name."""
    if name in RESERVED_WORDS:
        return [f"__{name}__", name]
    return [re.sub(r"__|[-./]", lambda match: _ESCAPES[match[0]], name)]


def _visible_fields(schema: Schema) -> dict[str, Schema]:
    if not schema.is_resource:
        return schema.fields
    return {**schema.fields, "apiVersion": _STRING, "kind": _STRING, "metadata": _METADATA}


def cel_type(schema: Schema) -> CelType | None:
    """Return a schema's CEL type, or None if it has no type, which hides the field from rules."""
    if schema.is_int_or_string:
        return CelType("dyn", max_size=_ROOM if schema.number("maxLength") is None else 0)
    if schema.type == "string":
        return CelType(_FORMATS.get(schema.format, "string"), max_size=_max_length(schema))
    if schema.type == "array":
        return _collection("list", (), schema.items, schema.number("maxItems"), overhead=1)
    if schema.type == "object" and schema.values:
        return _collection(
            "map", (CelType("string"),), schema.values, schema.number("maxProperties"), overhead=6
        )
    if schema.type == "object":
        return CelType("object", field_type=partial(_field_type, schema))
    return CelType(_SCALARS[schema.type]) if schema.type in _SCALARS else None


def _field_type(schema: Schema, spelling: str) -> CelType | None:
    fields = _visible_fields(schema)
    if schema.is_resource and spelling == "metadata" and "metadata" in schema.fields:
        return CelType("object", field_type=partial(_metadata_type, schema.fields["metadata"]))
    if schema.is_resource and spelling in ("apiVersion", "kind"):
        return CelType("string")
    name = (
        spelling
        if spelling in fields
        else next((each for each in fields if spelling in _spellings(each)), None)
    )
    return None if name is None else cel_type(fields[name])


def _metadata_type(declared: Schema, name: str) -> CelType | None:
    return CelType("string") if name in _METADATA.fields else DYN if name in declared.fields else None


def _max_length(schema: Schema) -> int:
    if schema.format in _FORMATS:
        return 0
    if (most := schema.number("maxLength")) is not None:
        return max(0, int(most)) * _BYTES_PER_CHARACTER
    return 0 if schema.raw.get("enum") else _ROOM


def _collection(
    name: str, key: tuple[CelType, ...], item: Schema | None, most: Any, overhead: int
) -> CelType | None:
    if item is None or (item_type := cel_type(item)) is None:
        return None
    size = _ROOM // (shortest_json(item) + overhead) if most is None else max(0, int(most))
    return CelType(name, (*key, item_type), max_size=size)


def shortest_json(schema: Schema) -> int:
    """Return the fewest bytes that a value takes, which bounds how many fit in a request."""
    if schema.type != "object" or schema.values:
        return _SHORTEST_JSON.get(
            schema.format if schema.type == "string" and schema.format in _FORMATS else schema.type, 2
        )
    fields = _visible_fields(schema)
    needed = [
        name for name in set(schema.names("required")) if name in fields and fields[name].default is None
    ]
    return 2 + sum(len(name) + shortest_json(fields[name]) + len('"":,') for name in needed)


def cel_value(value: Any, schema: Schema | None) -> Any:
    if schema is None or value is None:
        return value
    if isinstance(value, list):
        kind = Unordered if schema.list_type in ("set", "map") else list
        return kind(cel_value(item, schema.items) for item in value)
    if isinstance(value, dict):
        if schema.values:
            return {key: cel_value(item, schema.values) for key, item in value.items()}
        fields = _visible_fields(schema)
        present = (
            (name, cel_value(item, fields.get(name))) for name, item in value.items() if item is not None
        )
        return {spelling: item for name, item in present for spelling in _spellings(name)}
    if isinstance(value, str) and schema.type == "string" and schema.format in _FORMATS:
        return _formatted(value, schema.format)
    return float(value) if schema.type == "number" and type(value) is int else value


def _formatted(text: str, format_name: str) -> Any:
    """Return a formatted string as its CEL value, or as the error that reading it gives."""
    if format_name == "byte":
        # The server checks the standard alphabet, and then decodes the one for URLs.
        if is_base64(text) and "+" not in text and "/" not in text:
            return base64.b64decode(text)
        return EvaluationError("the server can't decode base64 that holds '+' or '/'")
    if format_name == "duration":
        if (length := parse_schema_duration(text)) is not None:
            return Opaque("duration", length)
    elif (moment := parse_time(f"{text}T00:00:00Z" if format_name == "date" else text)) is not None:
        return Opaque("timestamp", moment)
    return Unsupported(f"a value in the format {format_name} is written in an unusual way")
