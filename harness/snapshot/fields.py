"""Compares two values field by field: lists by their merge keys, flags by name, config by key or line."""

import json
import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from harness.kube.embedded import parse
from harness.model import FieldPath, Key, format_path
from harness.model.paths import dig
from harness.snapshot.changes import Change, line_changes
from harness.snapshot.emit import sorted_keys, to_yaml
from harness.snapshot.keys import namings
from harness.snapshot.sequences import stretches

_ABSENT: Any = object()
_FLAG = re.compile(r"--?[A-Za-z][^=\s]*")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_CONFIG_KEY = re.compile(r"\.(?:ya?ml|json)$")
# A list item with no name and no more lines than this is shown whole, since its index says little.
_SMALL_ITEM_LINES = 25


class _Verbatim(str):
    """Shown as it is, not as YAML."""


def canonical(value: Any) -> str:
    """Equal only for equal values: Python's own `==` takes 1 for true."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def shown(value: Any) -> str | None:
    if isinstance(value, _Verbatim):
        return str(value)
    return None if value is _ABSENT else to_yaml(value).removesuffix("\n")


def field_changes(old: Any, new: Any, path: FieldPath = ()) -> Iterator[Change]:
    if old == new and canonical(old) == canonical(new):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in sorted_keys({*old, *new}):
            yield from field_changes(old.get(key, _ABSENT), new.get(key, _ABSENT), (*path, key))
    elif isinstance(old, list) and isinstance(new, list) and old and new:
        yield from _list_changes(old, new, path)
    elif isinstance(old, str) and isinstance(new, str):
        yield from _text_changes(old, new, path)
    else:
        yield Change(format_path(path), shown(old), shown(new))


def first_difference(old: Any, new: Any) -> FieldPath:
    """The path in `new` of the first field that differs."""
    steps: list[tuple[str | int, Any]] = []
    if isinstance(old, dict) and isinstance(new, dict):
        steps = [(key, old.get(key)) for key in sorted_keys({*old, *new})]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        steps = list(enumerate(old))
    for step, before in steps:
        if before != (after := dig(new, step)):
            return (step, *first_difference(before, after))
    return ()


def _list_changes(old: list[Any], new: list[Any], path: FieldPath) -> Iterator[Change]:
    field = path[-1] if path else ""
    texts = all(isinstance(item, str) for item in (*old, *new))
    if texts and field in ("args", "command") and (changes := list(_flag_changes(old, new, path))):
        yield from changes
    elif names := max(namings(field, old, new), key=lambda pair: len({*pair[0]} & {*pair[1]}), default=None):
        before, after = dict(zip(names[0], old, strict=True)), dict(zip(names[1], new, strict=True))
        yield from _named_changes(before, after, path)
    elif any(isinstance(item, dict | list) for item in (*old, *new)):
        yield from _item_changes(old, new, path)
    else:
        yield from line_changes(format_path(path), to_yaml(old), to_yaml(new))


def _named_changes(old: dict[str, Any], new: dict[str, Any], path: FieldPath) -> Iterator[Change]:
    for name in {**new, **old}:
        yield from field_changes(old.get(name, _ABSENT), new.get(name, _ABSENT), (*path, Key(name)))
    # Order matters too: a variable sees only those before it, and init containers run in turn.
    kept = [name for name in old if name in new], [name for name in new if name in old]
    yield from line_changes(f"{format_path(path)} (order)", *("\n".join(names) for names in kept))


def _flag_changes(old: list[str], new: list[str], path: FieldPath) -> Iterator[Change]:
    before, after = _by_flag(old), _by_flag(new)
    if before.get("") == after.get(""):
        yield from _named_changes(before, after, path)


def _by_flag(words: list[str]) -> dict[str, str]:
    """Each flag with the words after it, a line for each use. Words before any flag have no name."""
    uses: dict[str, list[str]] = {}
    name = ""
    for word in words:
        if flag := _FLAG.match(word):
            name = flag[0]
        # A space inside a word is not the same as one between two.
        spelled = (
            json.dumps(word, ensure_ascii=False) if not word or (" " in word and "\n" not in word) else word
        )
        uses.setdefault(name, []).extend(("\n" if flag or "\n" in word else " ", spelled))
    return {name: _Verbatim("".join(parts[1:])) for name, parts in uses.items()}


def _item_changes(old: list[Any], new: list[Any], path: FieldPath) -> Iterator[Change]:
    for equal, before, after in stretches([*map(canonical, old)], [*map(canonical, new)]):
        for i, j in () if equal else zip_longest(before, after):
            one, other = _ABSENT if i is None else old[i], _ABSENT if j is None else new[j]
            at = (*path, i if j is None else j)
            whole = Change(format_path(at), shown(one), shown(other))
            if (whole.before or "").count("\n") + (whole.after or "").count("\n") < 2 * _SMALL_ITEM_LINES:
                yield whole
            else:
                yield from field_changes(one, other, at)


def _text_changes(old: str, new: str, path: FieldPath) -> Iterator[Change]:
    where = format_path(path)
    if inner := _config_changes(old, new, str(path[-1]) if path else ""):
        yield from (change._replace(path=f"{where} > {change.path}") for change in inner)
    elif "\n" in old or "\n" in new:
        yield from line_changes(where, old, new)
    else:
        yield Change(where, shown(old), shown(new))


def _config_changes(old: str, new: str, key: str) -> list[Change]:
    """By key, for a YAML or JSON file whose comments are unchanged."""
    is_json = old.lstrip().startswith("{") and new.lstrip().startswith("{")
    if not is_json and not (_CONFIG_KEY.search(key) and _COMMENT.findall(old) == _COMMENT.findall(new)):
        return []
    before, after = (parse(text, "json" if is_json else "yaml").documents for text in (old, new))
    if len(before) == len(after) == 1 and isinstance(before[0], dict) and isinstance(after[0], dict):
        return list(field_changes(before[0], after[0]))
    return []
