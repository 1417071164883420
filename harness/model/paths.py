"""Defines field paths, and reads along them through data that may have any shape."""

from collections.abc import Iterator
from typing import Any, TypeAlias

Json: TypeAlias = dict[str, Any]
FieldPath: TypeAlias = tuple[str | int, ...]


class Key(str):
    """Marks a path step as a map key, which the API server spells `labels[app]`, not `labels.app`."""


def format_path(path: FieldPath) -> str:
    """Spell a path as the API server does: `spec.containers[0].name`."""
    steps = (
        f"[{step}]" if isinstance(step, int | Key) or any(mark in step for mark in "./ ") else f".{step}"
        for step in path
    )
    return "".join(steps).removeprefix(".")


def without_indices(path: FieldPath) -> FieldPath:
    """Return the path without its list indices, so that it stays the same when items move."""
    return tuple(step for step in path if not isinstance(step, int))


def dig(value: Any, *path: str | int) -> Any:
    """Return the value at a path, or None where the path leads nowhere."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and 0 <= step < len(value):
            value = value[step]
        else:
            return None
    return value


def dig_map(value: Any, *path: str | int) -> Json:
    found = dig(value, *path)
    return found if isinstance(found, dict) else {}


def dig_list(value: Any, *path: str | int) -> list[Any]:
    found = dig(value, *path)
    return found if isinstance(found, list) else []


def dig_text(value: Any, *path: str | int) -> str:
    found = dig(value, *path)
    return found if isinstance(found, str) else ""


def select(value: Any, *pattern: str | int, at: FieldPath = ()) -> Iterator[tuple[FieldPath, Any]]:
    """Yield the path, after `at`, and the value of each non-null match. `*` is every list item."""
    if "*" not in pattern:
        if (found := dig(value, *pattern)) is not None:
            yield (*at, *pattern), found
        return
    end = pattern.index("*")
    for index, item in enumerate(dig_list(value, *pattern[:end])):
        yield from select(item, *pattern[end + 1 :], at=(*at, *pattern[:end], index))


def leaves(value: Any, at: FieldPath = ()) -> Iterator[tuple[FieldPath, Any]]:
    """Yield every scalar and every empty collection in a value, with its path."""
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from leaves(item, (*at, key))
    elif isinstance(value, list) and value:
        for index, item in enumerate(value):
            yield from leaves(item, (*at, index))
    else:
        yield at, value


def merged(base: Json, override: Json) -> Json:
    """Merge values as Helm merges values files: maps key by key, anything else is replaced."""
    result = dict(base)
    for key, value in override.items():
        below = result.get(key)
        result[key] = merged(below, value) if isinstance(below, dict) and isinstance(value, dict) else value
    return result


def without_nulls(value: Any) -> Any:
    """Return the data without its null fields, which the API server takes for absent."""
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value
