"""Prunes and defaults a custom resource, as the server does before it validates one."""

from collections.abc import Iterator
from typing import Any

from harness.kube.custom.schema import RESOURCE_FIELDS, Schema
from harness.model import FieldPath, Key

MAX_DEFAULTED_VALUES = 200_000
_NOTHING = Schema({})


class TooManyDefaults(Exception):
    """Filling in the defaults passed the limit, as nested lists of defaults can."""


def unknown_fields(
    value: Any, schema: Schema, path: FieldPath = (), keep: bool = False
) -> Iterator[FieldPath]:
    """Yield the fields that pruning drops, and strict validation refuses."""
    keep = keep or schema.preserves_unknown
    if isinstance(value, list) and schema.type in ("array", ""):
        for index, item in enumerate(value):
            yield from unknown_fields(item, schema.items or _NOTHING, (*path, index), keep)
    elif isinstance(value, dict) and schema.type in ("object", "") and not schema.is_int_or_string:
        for name, item in value.items():
            if schema.is_resource and name in RESOURCE_FIELDS:
                continue
            if name in schema.fields:
                yield from unknown_fields(item, schema.fields[name], (*path, name))
            elif schema.raw.get("additionalProperties") is not None:
                yield from unknown_fields(item, schema.values or _NOTHING, (*path, Key(name)))
            elif not keep:
                yield (*path, name)


def defaulted(value: Any, schema: Schema, *, drop_nulls: bool = True) -> Any:
    """Return a copy with the schema's defaults, and without the nulls of fields that aren't nullable."""
    room = MAX_DEFAULTED_VALUES

    def fill(value: Any, schema: Schema | None, is_default: bool) -> Any:
        nonlocal room
        if schema is None:
            return value
        if value is None and drop_nulls and not schema.nullable:
            value, is_default = schema.default, True
        room -= is_default
        if room < 0:
            raise TooManyDefaults("its CRD's defaults expand to too many values")
        if isinstance(value, list):
            return [fill(item, schema.items, is_default) for item in value]
        if not isinstance(value, dict):
            return value
        result = {}
        for name, item in value.items():
            child = schema.child(name)
            filled = fill(item, child, is_default)
            if filled is not None or child is None or child.nullable or not drop_nulls:
                result[name] = filled
        for name, field in schema.fields.items():
            if field.default is not None and name not in result:
                result[name] = fill(field.default, field, True)
        return result

    return fill(value, schema, False)
