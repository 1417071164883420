"""Finds the JSON Schema keywords that a CRD may not use, or not in that way."""

from collections.abc import Callable
from typing import Any

from harness.gocompat.regex import BadRegex, RegexTooLarge, compile_regex
from harness.kube.custom.constraints import JSON_TYPES
from harness.model import Json, Key
from harness.model.paths import dig, dig_list, dig_map, dig_text
from harness.rules.api.crd.nodes import COMBINATORS, CrdFaults, SchemaTree
from harness.rules.api.crd.structure import EMBEDDED

LIST_TYPE = "x-kubernetes-list-type"
MAP_KEYS = "x-kubernetes-list-map-keys"
MAP_TYPE = "x-kubernetes-map-type"
_NOT_AT_ROOT_WITH_STATUS = (
    *COMBINATORS,
    "enum",
    "default",
    "minProperties",
    "maxProperties",
    MAP_TYPE,
    EMBEDDED,
)
LIST_KEYS_NEEDED_SINCE = 18


def keyword_faults(tree: SchemaTree) -> CrdFaults:
    for node in tree.nodes:
        for keyword, value in node.raw.items():
            if keyword in _CHECKS and value is not None and (why := _CHECKS[keyword](value, node.raw)):
                yield (*node.path, keyword), f"{keyword} {why}"
        if node.raw.get(LIST_TYPE) in ("map", "set"):
            yield from (((*node.path, *path), why) for path, why in _keyed_list(node.raw, tree.minor))
    root = tree.nodes[0]
    if root.raw.get("nullable"):
        yield (*root.path, "nullable"), "the root of a schema can't be nullable"
    for keyword in _NOT_AT_ROOT_WITH_STATUS if tree.has_status else ():
        if root.raw.get(keyword) not in (None, []) and root.raw[keyword] is not False:
            yield (*root.path, keyword), f"with the status subresource, the root can't have {keyword}"


def _unsupported(value: Any, _: Json) -> str | None:
    return "is not supported in a CRD" if value else None


def _always_unsupported(value: Any, _: Json) -> str:
    return "is not supported in a CRD"


def _type(value: Any, _: Json) -> str | None:
    if value == "" or (isinstance(value, str) and value in JSON_TYPES):
        return None
    return (
        "can't be null: set nullable instead"
        if value == "null"
        else f"must be one of {', '.join(JSON_TYPES)}"
    )


def _additional_properties(value: Any, raw: Json) -> str | None:
    return "can't be combined with properties" if value is not True and raw.get("properties") else None


def _pattern(value: Any, _: Json) -> str | None:
    try:
        compile_regex(str(value))
    except BadRegex as error:
        return f"is not a regular expression in Go's syntax: {error}"
    except RegexTooLarge:
        pass
    return None


def _choice(needed_type: str, *choices: str) -> Callable[[Any, Json], str | None]:
    def check(value: Any, raw: Json) -> str | None:
        if value not in choices:
            return f"must be one of {', '.join(choices)}"
        return None if raw.get("type") == needed_type else f"needs the type {needed_type}"

    return check


_CHECKS: dict[str, Callable[[Any, Json], str | None]] = {
    **dict.fromkeys(("id", "patternProperties", "definitions"), _unsupported),
    **dict.fromkeys(("$ref", "additionalItems", "dependencies"), _always_unsupported),
    "type": _type,
    "pattern": _pattern,
    "additionalProperties": _additional_properties,
    "items": lambda value, _: "must be one schema, not a list" if value and isinstance(value, list) else None,
    "uniqueItems": lambda value, _: f"can't be true: use `{LIST_TYPE}: set`" if value else None,
    "x-kubernetes-preserve-unknown-fields": lambda value, _: None if value else "must be true or left out",
    MAP_TYPE: _choice("object", "atomic", "granular"),
    LIST_TYPE: _choice("array", "atomic", "set", "map"),
    MAP_KEYS: lambda value, raw: (
        f"needs `{LIST_TYPE}: map`" if value and raw.get(LIST_TYPE) != "map" else None
    ),
}


def _keyed_list(raw: Json, minor: int) -> CrdFaults:
    items = dig_map(raw, "items")
    if items.get("nullable") and minor >= LIST_KEYS_NEEDED_SINCE:
        yield ("items", "nullable"), f"the items of a {raw[LIST_TYPE]} list can't be nullable"
    if raw[LIST_TYPE] == "set":
        if items.get("type") == "object" and items.get(MAP_TYPE) != "atomic":
            yield ("items", MAP_TYPE), f"objects in a set need `{MAP_TYPE}: atomic`"
        if items.get("type") == "array" and items.get(LIST_TYPE) not in (None, "atomic"):
            yield ("items", LIST_TYPE), "lists in a set must be atomic"
    elif items.get("type") != "object":
        yield ("items", "type"), "the items of a map list must be objects"
    else:
        yield from _map_keys([str(key) for key in dig_list(raw, MAP_KEYS)], items, minor)


def _map_keys(keys: list[str], items: Json, minor: int) -> CrdFaults:
    if not keys or len(set(keys)) < len(keys):
        yield (MAP_KEYS,), f"a map list needs {MAP_KEYS}, with each key once"
    for key in keys:
        field, path = dig_map(items, "properties", key), ("items", "properties", Key(key))
        if dig(items, "properties", key) is None:
            yield (MAP_KEYS,), f"the key {key!r} is not a property of the items"
        elif dig_text(field, "type") in ("array", "object"):
            yield (*path, "type"), f"the list's key {key!r} must be a scalar"
        elif minor >= LIST_KEYS_NEEDED_SINCE:
            if key not in dig_list(items, "required") and field.get("default") is None:
                yield (*path, "default"), f"the list's key {key!r} must be required or have a default"
            if field.get("nullable"):
                yield (*path, "nullable"), f"the list's key {key!r} can't be nullable"
