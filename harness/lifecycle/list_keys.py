"""Finds the lists whose items can't be told apart by their keys, which a merge needs to do."""

import json
from collections.abc import Hashable, Iterator
from functools import cache
from typing import Any, NamedTuple

from harness.kube.manifests import memoize_by_content
from harness.kube.schemas import Type, root_type, type_for
from harness.model import FieldPath, Json, Manifest
from harness.model.paths import dig

_KEY_DEFAULTS = {"protocol": "TCP"}
# The lists of scalars that server-side apply takes as sets, where validation allows a repeat.
_SETS = {
    "ObjectMeta": ("finalizers",),
    "CSIDriverSpec": ("volumeLifecycleModes",),
    "Endpoint": ("addresses",),
    "NonResourcePolicyRule": ("nonResourceURLs", "verbs"),
    "ResourcePolicyRule": ("apiGroups", "namespaces", "resources", "verbs"),
}


class BadKey(NamedTuple):
    path: FieldPath
    """This path leads to the list item."""
    keys: tuple[str, ...]
    first: int | None
    """This is the earlier item with the same keys, or None if this item has no key."""


def item_key(item: Any, keys: tuple[str, ...]) -> tuple[Hashable, ...]:
    values = [dig(item, key) or _KEY_DEFAULTS.get(key) for key in keys] if keys else [item]
    return tuple(json.dumps(value) if isinstance(value, dict | list) else value for value in values)


def bad_keys(manifest: Manifest, minor: int) -> list[BadKey]:
    """Return the items of a built-in object's lists that repeat a key or have none."""
    return (_remembered if manifest.text else _bad_keys)(manifest, minor)


def _bad_keys(manifest: Manifest, minor: int) -> list[BadKey]:
    root = root_type(minor, manifest.api_version, manifest.kind)
    if root and root.name != "CustomResourceDefinition":
        return list(_walk(manifest.body, root, ()))
    return list(_walk(manifest.body.get("metadata"), type_for(minor, "meta.v1.ObjectMeta"), ("metadata",)))


_remembered = memoize_by_content(_bad_keys)


@cache
def _nested(of: Type) -> dict[str, Type]:
    """Return the fields that are, or may hold, a list with keys."""
    return {
        name: field
        for name, field in of.fields.items()
        if name != "status" and ((field.item or field).shape == "object" or name in _SETS.get(of.name, ()))
    }


def _walk(struct: Json | Any, of: Type, at: FieldPath) -> Iterator[BadKey]:
    fields = _nested(of)
    for name, value in struct.items() if isinstance(struct, dict) else ():
        if not value or not (field := fields.get(name)):
            continue
        if not field.item:
            yield from _walk(value, field, (*at, name))
        elif isinstance(value, list):
            if field.merge_keys or field.item.shape != "object":
                yield from _in_list(value, field.merge_keys, (*at, name))
            for index, item in enumerate(value):
                yield from _walk(item, field.item, (*at, name, index))


def _in_list(items: list[Any], keys: tuple[str, ...], at: FieldPath) -> Iterator[BadKey]:
    seen: dict[Hashable, int] = {}
    for index, item in enumerate(items):
        if (first := seen.setdefault(item_key(item, keys), index)) != index:
            yield BadKey((*at, index), keys, first)
        elif keys and not dig(item, keys[0]):
            yield BadKey((*at, index), keys, None)
