"""Validates a value against the OpenAPI keywords of its schema."""

import json
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from harness.gocompat.formats import has_format, is_format
from harness.gocompat.regex import BadRegex, affordable_regex
from harness.kube.custom.schema import Schema, SchemaValue, key_of
from harness.model import FieldPath, format_path
from harness.model.spelling import did_you_mean

JSON_TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "boolean": (bool,),
    "integer": (int,),
    "number": (int, float),
}
_SIZES: dict[type, tuple[str, str]] = {
    str: ("Length", "characters"),
    list: ("Items", "items"),
    dict: ("Properties", "keys"),
}
_NAME_FORMATS_SINCE = 35
_MOST_CHOICES_SHOWN = 12


class Violation(NamedTuple):
    keyword: str
    place: SchemaValue
    message: str
    """It quotes no string but an enum's near miss: a custom resource can hold secrets."""
    step: FieldPath = ()
    """This path leads from the value to its missing field or repeated item."""

    @property
    def path(self) -> FieldPath:
        return (*self.place.path, *self.step)


def violations(place: SchemaValue, minor: int) -> Iterator[Violation]:
    """Yield the violations of this value and of all below it. Raise RegexTooLarge at a limit."""
    for each in place.descendants():
        if each.value is None and each.schema.nullable:
            yield from _enum(each)
        elif not _has_type(each.value, each.schema):
            yield Violation("type", each, "it has the wrong type")
        else:
            yield from _enum(each)
            if each.value is not None:
                yield from _by_type(each, minor)
                yield from _alternatives(each, minor)


def _has_type(value: Any, schema: Schema) -> bool:
    allowed = (int, str) if schema.is_int_or_string else JSON_TYPES.get(schema.type)
    if value is not None and is_format(schema.format) and not (allowed and int in allowed):
        # With a format, the server takes any string or list, and nothing else unless the type says so.
        return isinstance(value, str | list) or type(value) in (allowed or ())
    if type(value) is int and float not in (allowed or (float,)) and not -(2**63) <= value < 2**63:
        return False
    return allowed is None or type(value) in allowed


def _enum(place: SchemaValue) -> Iterator[Violation]:
    choices, value = place.schema.raw.get("enum"), place.value
    if not isinstance(choices, list) or not choices:
        return
    if value is None or not any(
        value == each and isinstance(value, bool) == isinstance(each, bool) for each in choices
    ):
        shown = ", ".join(json.dumps(choice) for choice in choices[:_MOST_CHOICES_SHOWN])
        more = ", ..." if len(choices) > _MOST_CHOICES_SHOWN else ""
        guess = did_you_mean(value, place.schema.names("enum")) if isinstance(value, str) else ""
        yield Violation("enum", place, f"must be one of {shown}{more}{guess}")


def _by_type(place: SchemaValue, minor: int) -> Iterator[Violation]:
    value = place.value
    if type(value) in (int, float):
        yield from _number(place)
    elif type(value) in _SIZES:
        yield from _size(place)
    if isinstance(value, str):
        yield from _string(place, minor)
    elif isinstance(value, list):
        yield from _repeats(place)
    elif isinstance(value, dict):
        yield from _members(place)


def _number(place: SchemaValue) -> Iterator[Violation]:
    schema, value = place.schema, place.value
    for keyword, sign, strictly, loosely in (
        ("minimum", 1, "above", "at least"),
        ("maximum", -1, "below", "at most"),
    ):
        exclusive = schema.raw.get(f"exclusive{keyword.title()}") is True
        bound = _bound(place, keyword)
        if bound is not None and (sign * value < sign * bound or (exclusive and value == bound)):
            yield Violation(keyword, place, f"{value} is not {strictly if exclusive else loosely} {bound}")
    factor = _bound(place, "multipleOf")
    if factor is not None and factor <= 0:
        message = f"the server can't hold {value} to `multipleOf: {schema.number('multipleOf')}`"
        yield Violation("multipleOf", place, message)
    elif factor and math.isfinite(ratio := value / factor) and not math.isclose(ratio, round(ratio)):
        yield Violation("multipleOf", place, f"{value} is not a multiple of {factor}")


def _bound(place: SchemaValue, keyword: str) -> Any:
    """Return a numeric bound of the schema. For a whole value, the server cuts off the bound's fraction."""
    bound = place.schema.number(keyword)
    return int(bound) if bound is not None and type(place.value) is int else bound


def _size(place: SchemaValue) -> Iterator[Violation]:
    (suffix, unit), size = _SIZES[type(place.value)], len(place.value)
    least, most = place.schema.number(f"min{suffix}"), place.schema.number(f"max{suffix}")
    if least is not None and size < least:
        yield Violation(f"min{suffix}", place, f"has {size} {unit}, and needs at least {least}")
    if most is not None and size > most:
        yield Violation(f"max{suffix}", place, f"has {size} {unit}, and may have at most {most}")


def _string(place: SchemaValue, minor: int) -> Iterator[Violation]:
    schema, pattern = place.schema, place.schema.raw.get("pattern")
    if pattern and isinstance(pattern, str) and not _matches(pattern, place.value):
        yield Violation("pattern", place, f"does not match the pattern {pattern[:200]}")
    known = minor >= _NAME_FORMATS_SINCE or not schema.format.startswith("k8s")
    if schema.format and known and not has_format(schema.format, place.value):
        yield Violation("format", place, f"is not in the format {schema.format}")


def _matches(pattern: str, text: str) -> bool:
    try:
        return affordable_regex(pattern, len(text)).search(text) is not None
    except BadRegex:
        return True  # the CRD is at fault, not the object


def _repeats(place: SchemaValue) -> Iterator[Violation]:
    keys = place.schema.map_keys
    if not keys and place.schema.list_type != "set":
        return
    first: dict[str, int] = {}
    for index, item in enumerate(place.value):
        identity = key_of(item, keys) if keys else json.dumps(item, sort_keys=True)
        if (earlier := first.setdefault(identity, index)) != index:
            same = f"has the same {' and '.join(keys)} as" if keys else "repeats"
            yield Violation("list-type", place, f"{same} item {earlier}, which this list forbids", (index,))


def _members(place: SchemaValue) -> Iterator[Violation]:
    schema = place.schema
    for name in schema.names("required"):
        if name not in place.value:
            yield Violation("required", place, f"the required field {name!r} is missing", (name,))
    if schema.raw.get("additionalProperties") is False:
        for name in place.value:
            if name not in schema.fields:
                yield Violation("additionalProperties", place, f"the key {name!r} is not allowed", (name,))


def _alternatives(place: SchemaValue, minor: int) -> Iterator[Violation]:
    def failures(schema: Schema) -> Iterator[Violation]:
        return violations(place._replace(schema=schema), minor)

    for schema in place.schema.alternatives("allOf"):
        yield from failures(schema)
    for keyword in ("anyOf", "oneOf"):
        firsts = [next(failures(schema), None) for schema in place.schema.alternatives(keyword)]
        causes = [first for first in firsts if first]
        if firsts and len(causes) == len(firsts):
            reasons = "; or ".join(_relative(cause, place) for cause in causes[:4])
            yield Violation(keyword, place, f"fits none of the schema's alternatives: {reasons}")
        elif keyword == "oneOf" and len(firsts) - len(causes) > 1:
            yield Violation(keyword, place, "fits more than one of the schema's alternatives (oneOf)")
    forbidden = place.schema.raw.get("not")
    if isinstance(forbidden, dict) and not next(failures(Schema(forbidden)), None):
        yield Violation("not", place, f"fits what the schema forbids: {json.dumps(forbidden)[:200]}")


def _relative(cause: Violation, place: SchemaValue) -> str:
    below = cause.place.path[len(place.path) :]
    return f"{format_path(below)} {cause.message}".lstrip()
