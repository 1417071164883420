"""Values written as dotted keys, in `set:` and in `--set`."""

import re
from typing import Any

from harness.model import Json
from harness.model.paths import merged

_MAX_INDEX = 1000
_STEP = re.compile(r"((?:\\.|[^.\[\\])+)((?:\[\d+\])*)(?:\.(?!\Z)|\Z)")
_ASSIGNMENT = re.compile(r"((?:\\.|[^=,\\])+)=(\{(?:\\.|[^}\\])*\}|(?:\\.|[^,\\])*)(?:,|\Z)", re.DOTALL)
_ITEM = re.compile(r"(?:\\.|[^,\\])+", re.DOTALL)
_WORDS = {"true": True, "false": False, "null": None}


def assign(values: Json, key: str, value: Any) -> None:
    r"""Set `a.b[0].c`; `\.` is a dot within a name. A ValueError says what is wrong."""
    steps: list[str | int] = []
    position = 0
    while match := _STEP.match(key, position):
        steps += [_unescape(match[1]), *map(int, re.findall(r"\d+", match[2]))]
        position = match.end()
    if not steps or position < len(key):
        raise ValueError(f"{key!r} is not a key such as a.b or a.list[0].b")
    if len(steps) > 100 or any(isinstance(step, int) and step > _MAX_INDEX for step in steps):
        raise ValueError(f"{key!r} is past the limit of 100 levels or of index {_MAX_INDEX}")
    values.update(_with(values, steps, value))


def _with(container: Any, steps: list[str | int], value: Any) -> Any:
    if not steps:
        both_maps = isinstance(container, dict) and isinstance(value, dict)
        return container | value if both_maps else value
    step, *rest = steps
    if isinstance(step, str):
        mapping = container if isinstance(container, dict) else {}
        return mapping | {step: _with(mapping.get(step), rest, value)}
    items = list(container) if isinstance(container, list) else []
    items += [None] * (step + 1 - len(items))
    items[step] = _with(items[step], rest, value)
    return items


def apply_set_argument(values: Json, argument: str) -> None:
    """Apply `a=1,b={x,y}` with the types that Helm's `--set` gives."""
    position = 0
    while match := _ASSIGNMENT.match(argument, position):
        key, text = match.groups()
        is_list = text.startswith("{") and text.endswith("}")
        assign(values, key, [_typed(item) for item in _ITEM.findall(text[1:-1])] if is_list else _typed(text))
        position = match.end()
    if position < len(argument) or not argument:
        raise ValueError(f"{argument[position:].partition('=')[0]!r} is not KEY=VALUE")


def apply_json_argument(values: Json, argument: str) -> None:
    """Apply `a.b={"c": 1}`, or a whole object."""
    import json

    key, _, text = ("", "", argument) if argument.lstrip().startswith("{") else argument.partition("=")
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        raise ValueError(f"the value for {key or 'the top level'} is not JSON") from None
    if key or not isinstance(value, dict):
        assign(values, key, value)
    else:
        values.update(merged(values, value))


def _typed(text: str) -> Any:
    if re.fullmatch(r"0|[-+]\d{1,18}|[1-9]\d{0,17}", text, re.ASCII):
        return int(text)
    return _WORDS.get(text.lower(), _unescape(text))


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)
