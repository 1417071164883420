"""Finds the field that the server's spelling of a path means."""

import json
import re
from typing import Any

from harness.model import FieldPath, Key
from harness.model.paths import dig

_STEP = re.compile(r"\.([^.\[]*)|\[([^\]]*)\]")
_ITEM_KEY = re.compile(r'(\w+)=("[^"]*"|\w+)')


def field_path(body: Any, spelled: str) -> FieldPath:
    """Return the path. Keys may hold dots and differ in case, so the object's keys decide where steps end."""
    path: list[str | int] = []
    rest, value = f".{spelled}" if spelled else "", body
    while match := _STEP.match(rest):
        step: str | int
        if key := _written_key(value, rest):
            step, rest = (Key(key), rest[len(key) + 2 :]) if match[1] is None else (key, rest[len(key) + 1 :])
        elif isinstance(value, list) and match[1] is not None:
            # Go's decoder leaves indexes out.
            holders = [index for index, item in enumerate(value) if _written_key(item, rest)]
            if len(holders) != 1:
                break
            step = holders[0]
        elif isinstance(value, list) and (keys := _ITEM_KEY.findall(match[2])):
            # Server-side apply names an item by its keys, among them defaults that aren't written.
            holders = [index for index, item in enumerate(value) if _has_keys(item, keys)]
            if not holders:
                break
            step, rest = holders[-1], rest[match.end() :]
        else:
            is_index = match[1] is None and match[2].isdecimal() and not isinstance(value, dict)
            step = int(match[2]) if is_index else Key(match[2]) if match[1] is None else match[1]
            rest = rest[match.end() :]
        path.append(step)
        value = dig(value, step)
    return tuple(path)


def _has_keys(item: Any, keys: list[tuple[str, str]]) -> bool:
    return isinstance(item, dict) and all(json.dumps(item[key]) == text for key, text in keys if key in item)


def _written_key(value: Any, rest: str) -> str | None:
    if not isinstance(value, dict):
        return None
    for fold in str, str.lower:
        text = f"{fold(rest)}."
        fitting = [
            key for key in value if text.startswith((f".{fold(key)}.", f".{fold(key)}[", f"[{fold(key)}]"))
        ]
        if fitting:
            return str(max(fitting, key=len))
    return None
