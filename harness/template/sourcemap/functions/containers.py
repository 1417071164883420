"""Implements the template functions on lists, maps and defaults. Each item keeps its origin."""

from collections.abc import Iterable
from typing import Any

from harness.template.sourcemap.budget import Budget
from harness.template.sourcemap.traced_values import (
    ANY_TEXT,
    MAX_ITEMS,
    NIL,
    ONE_LINE,
    HelmObject,
    TooLarge,
    Undecidable,
    Value,
    copied,
    is_true,
    known,
    plain,
    text_of,
)

_KINDS = {
    type(None): ("invalid", "<nil>"),
    bool: ("bool", "bool"),
    int: ("int", "int"),
    float: ("float64", "float64"),
    str: ("string", "string"),
    list: ("slice", "[]interface {}"),
    dict: ("map", "map[string]interface {}"),
}


def _map(value: Value) -> dict[str, Value]:
    if not isinstance(value.data, dict | None):
        raise Undecidable
    return {} if value.data is None else value.data


def _list(value: Value) -> list[Value]:
    if not isinstance(value.data, list):
        raise Undecidable
    return value.data


def _listed(items: Iterable[Value]) -> Value:
    result = list(items)
    if len(result) > MAX_ITEMS:
        raise TooLarge
    return Value(result)


def _kind(value: Value, as_type: bool = False) -> str:
    """Return Go's name for the value's kind or type. Raise Undecidable for a value that is only a hole."""
    if value.data in (ANY_TEXT, ONE_LINE):
        raise Undecidable
    return _KINDS[type(value.data)][as_type]


def _default(default: Value, value: Value = NIL) -> Value:
    return value if is_true(value) else default


def _slice(items: Value, start: Value, end: Value = NIL) -> Value:
    return _listed(_list(items)[known(start) : known(end)])


def _under(key: Value, value: Value) -> Value:
    """Return the value as an entry of a map, whose line is the one that names its key."""
    return Value(value.data, value.origin, key.site or value.site, value.pieces)


def _dict(*pairs: Value) -> Value:
    if any(isinstance(key.data, dict | list) for key in pairs[::2]):
        raise Undecidable
    entries = zip(pairs[::2], (*pairs[1::2], Value("")), strict=False)
    return Value({known(Value(text_of(key))): _under(key, value) for key, value in entries})


def _index(value: Value, *keys: Value) -> Value:
    for key in keys:
        data = value.data.items if isinstance(value.data, HelmObject) else value.data
        value = data.get(known(key), NIL) if isinstance(data, dict) else _list(value)[known(key)]
    return value


def _dig(*arguments: Value) -> Value:
    *keys, default, value = arguments
    for key in keys:
        if known(key) not in _map(value):
            return default
        value = value.data[key.data]
    return value


def _set(target: Value, key: Value, value: Value) -> Value:
    _map(target)[known(key)] = _under(key, value)
    return target


def _unset(target: Value, key: Value) -> Value:
    _map(target).pop(known(key), None)
    return target


def merge(overwrite: bool, budget: Budget, target: Value, *sources: Value) -> Value:
    def fill(into: dict[str, Value], source: dict[str, Value]) -> None:
        budget.spend(1 + len(source))
        for key, value in list(source.items()):
            present = into.get(key)
            if present and isinstance(present.data, dict) and isinstance(value.data, dict):
                fill(present.data, value.data)
            elif overwrite or ((present is None or not is_true(present)) and value.data is not None):
                into[key] = value

    result = _map(target)
    for source in sources:
        fill(result, _map(source))
    return Value(result, target.origin)


def _filtered(keep: bool, source: Value, *keys: Value) -> Value:
    names = {known(key) for key in keys}
    return Value({key: value for key, value in _map(source).items() if (key in names) == keep}, source.origin)


def _unique(items: Value) -> Value:
    seen: dict[str, Value] = {}
    for item in _list(items):
        seen.setdefault(repr(plain(item)), item)
    return _listed(seen.values())


def _without(items: Value, *unwanted: Value) -> Value:
    left_out = [plain(item) for item in unwanted]
    return _listed(item for item in _list(items) if plain(item) not in left_out)


def _length(value: Value) -> Value:
    data: Any = known(value)
    sized: Any = (
        data.items if isinstance(data, HelmObject) else data.encode() if isinstance(data, str) else data
    )
    return Value(len(sized))


def _count(start: Value, stop: Value, step: Value) -> Value:
    numbers = range(known(start), known(stop), known(step))
    if numbers[MAX_ITEMS:]:
        raise TooLarge
    return _listed(map(Value, numbers))


# The three tables differ in what a call costs: one step, the arguments' length, or their whole size.
SELECTING: dict[str, Any] = {
    "not": lambda value: Value(not is_true(value)),
    "empty": lambda value: Value(not is_true(value)),
    "all": lambda *values: Value(all(map(is_true, values))),
    "any": lambda *values: Value(any(map(is_true, values))),
    "default": _default,
    "coalesce": lambda *values: next(filter(is_true, values), NIL),
    "ternary": lambda yes, no, test: yes if is_true(test) else no,
    "required": lambda _, value: value,
    "kindOf": lambda value: Value(_kind(value)),
    "kindIs": lambda kind, value: Value(_kind(value) == known(kind)),
    "typeOf": lambda value: Value(_kind(value, as_type=True)),
    "typeIs": lambda kind, value: Value(_kind(value, as_type=True) == known(kind)),
    "len": _length,
    "index": _index,
    "dict": _dict,
    "get": lambda source, key: _map(source).get(known(key), Value("")),
    "dig": _dig,
    "set": _set,
    "unset": _unset,
    "hasKey": lambda source, key: Value(known(key) in _map(source)),
    "pluck": lambda key, *maps: _listed(m.data[key.data] for m in maps if known(key) in _map(m)),
    "list": lambda *items: _listed(items),
    "tuple": lambda *items: _listed(items),
    "first": lambda items: (_list(items) or [NIL])[0],
    "last": lambda items: (_list(items) or [NIL])[-1],
}

COPYING: dict[str, Any] = {
    "pick": lambda source, *keys: _filtered(True, source, *keys),
    "omit": lambda source, *keys: _filtered(False, source, *keys),
    "rest": lambda items: _listed(_list(items)[1:]),
    "initial": lambda items: _listed(_list(items)[:-1]),
    "reverse": lambda items: _listed(reversed(_list(items))),
    "slice": _slice,
    "append": lambda items, item: _listed([*_list(items), item]),
    "prepend": lambda items, item: _listed([item, *_list(items)]),
    "concat": lambda *lists: _listed(item for items in lists for item in _list(items)),
    "compact": lambda items: _listed(filter(is_true, _list(items))),
}

ON_VALUES: dict[str, Any] = {
    "deepCopy": copied,
    "keys": lambda *maps: _listed(
        Value(k, v.origin, v.site) for m in maps for k, v in sorted(_map(m).items())
    ),
    "values": lambda source: _listed(value for _, value in sorted(_map(source).items())),
    "uniq": _unique,
    "without": _without,
    "sortAlpha": lambda items: _listed(sorted(_list(items), key=lambda item: known(Value(text_of(item))))),
    "until": lambda stop: _count(Value(0), stop, Value(1)),
    "untilStep": _count,
}
