"""Makes two versions of a value canonical: lists keyed by merge key, flags by name, embedded files parsed.

Both are converted together, since a list's key must tell apart the items of both.
"""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from harness.kube.embedded import parse
from harness.model import FieldPath, Json, Key, format_path
from harness.snapshot.merge_keys import item_names
from harness.snapshot.sequences import stretches
from harness.snapshot.serializer import canonical_json, sorted_keys, to_yaml

ABSENT: Any = object()

_FLAG = re.compile(r"--?[A-Za-z][^=\s]*")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_CONFIG_KEY = re.compile(r"\.(?:ya?ml|json)$")
# A list item with no name and no more lines than this is shown whole, since its index says little.
_SMALL_ITEM_LINES = 25


class FieldPair(NamedTuple):
    """A field has its path as reports print it, and a value on each side that is compared whole."""

    path: str
    old: Any
    new: Any


class Lines(str):
    """The changes to this text are shown line by line."""


class Verbatim(str):
    """This text is shown as it is, not as YAML."""


def canonical_fields(old: Any, new: Any, path: FieldPath = (), file: str = "") -> Iterator[FieldPair]:
    """Yield the fields of both values, in reading order. `file` names the embedded file that they lie in."""
    where = file + format_path(path)
    are_texts = isinstance(old, str) and isinstance(new, str)
    if is_same(old, new):
        yield FieldPair(where, old, old)  # Taking it apart would only cost time.
    elif isinstance(old, dict) and isinstance(new, dict):
        for key in sorted_keys({*old, *new}):
            yield from canonical_fields(old.get(key, ABSENT), new.get(key, ABSENT), (*path, key), file)
    elif isinstance(old, list) and isinstance(new, list) and old and new:
        yield from _list_fields(old, new, path, file)
    elif are_texts and (configs := _parsed_configs(old, new, str(path[-1]))):
        yield from canonical_fields(*configs, (), f"{where} > ")
    elif are_texts and ("\n" in old or "\n" in new):
        yield FieldPair(where, Lines(old), Lines(new))
    else:
        yield FieldPair(where, old, new)


def is_same(old: Any, new: Any) -> bool:
    """Tell whether two values are equal as JSON. Python's own `==` takes 1 for true."""
    return old is new or (old == new and canonical_json(old) == canonical_json(new))


def as_shown(value: Any) -> str | None:
    """Return a value as a report shows it, or None for an absent one."""
    if isinstance(value, Verbatim):
        return str(value)
    return None if value is ABSENT else to_yaml(value).removesuffix("\n")


def _list_fields(old: list[Any], new: list[Any], path: FieldPath, file: str) -> Iterable[FieldPair]:
    if path[-1] in ("args", "command") and all(isinstance(item, str) for item in (*old, *new)):
        before, after = _by_flag(old), _by_flag(new)
        if before.get("") == after.get("") and list(before.items()) != list(after.items()):
            return _named_items(before, after, path, file)
    if names := max(
        item_names(path[-1], old, new), key=lambda pair: len({*pair[0]} & {*pair[1]}), default=None
    ):
        before, after = dict(zip(names[0], old, strict=True)), dict(zip(names[1], new, strict=True))
        return _named_items(before, after, path, file)
    if any(isinstance(item, dict | list) for item in (*old, *new)):
        return _unnamed_items(old, new, path, file)
    return [FieldPair(file + format_path(path), Lines(to_yaml(old)), Lines(to_yaml(new)))]


def _named_items(old: Json, new: Json, path: FieldPath, file: str) -> Iterator[FieldPair]:
    for name in {**new, **old}:
        yield from canonical_fields(old.get(name, ABSENT), new.get(name, ABSENT), (*path, Key(name)), file)
    # Order matters too: a variable sees only those before it, and init containers run in turn.
    kept = [name for name in old if name in new], [name for name in new if name in old]
    yield FieldPair(f"{file}{format_path(path)} (order)", *(Lines("\n".join(names)) for names in kept))


def _by_flag(words: list[str]) -> Json:
    """Return each flag with the words after it, a line for each use. Words before any flag have no name."""
    uses: dict[str, list[str]] = {}
    name = ""
    for word in words:
        if flag := _FLAG.match(word):
            name = flag[0]
        # A space inside a word is not the same as one between two.
        needs_quotes = not word or (" " in word and "\n" not in word)
        spelled = json.dumps(word, ensure_ascii=False) if needs_quotes else word
        uses.setdefault(name, []).extend(("\n" if flag or "\n" in word else " ", spelled))
    return {name: Verbatim("".join(parts[1:])) for name, parts in uses.items()}


def _unnamed_items(old: list[Any], new: list[Any], path: FieldPath, file: str) -> Iterator[FieldPair]:
    """Pair the items that have no name and stand between equal ones."""
    for equal, before, after in stretches([*map(canonical_json, old)], [*map(canonical_json, new)]):
        for i, j in () if equal else zip_longest(before, after):
            items = ABSENT if i is None else old[i], ABSENT if j is None else new[j]
            at = (*path, i if j is None else j)
            if sum((as_shown(item) or "").count("\n") for item in items) >= 2 * _SMALL_ITEM_LINES:
                yield from canonical_fields(*items, at, file)
            else:
                yield FieldPair(file + format_path(at), *items)


def _parsed_configs(old: str, new: str, key: str) -> tuple[Json, Json] | None:
    """Parse a YAML or JSON file whose data changed and whose comments did not."""
    is_json = old.lstrip().startswith("{") and new.lstrip().startswith("{")
    if not is_json and not (_CONFIG_KEY.search(key) and _COMMENT.findall(old) == _COMMENT.findall(new)):
        return None
    match [parse(text, "json" if is_json else "yaml").documents for text in (old, new)]:
        case [[dict(before)], [dict(after)]] if not is_same(before, after):
            return before, after
    return None
