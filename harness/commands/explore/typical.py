"""Looks up what users usually write for a field or key, in typical.yaml."""

import json
import re
import zlib
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

from harness.commands.explore.settings import Setting, Trust
from harness.gocompat.yaml import load
from harness.template.analysis.conditions import ValuePath

GENERATED_WORD = re.compile(r"my\d{4}x", re.IGNORECASE)
"""This matches what `word_for` returns."""


@cache
def _table() -> list[tuple[re.Pattern[str], list[tuple[Trust, str]]]]:
    entries = load(files("harness.commands.explore").joinpath("typical.yaml").read_text(encoding="utf-8"))
    return [
        (
            re.compile(f"(?:{entry.pop('name')})$"),
            [(Trust[word.upper()], json.dumps(value)) for word, values in entry.items() for value in values],
        )
        for entry in entries
    ]


def _number(path: ValuePath) -> int:
    return zlib.crc32("\n".join(path).encode(errors="replace"))


def word_for(path: ValuePath) -> str:
    """Return a plain word that is valid as nearly any name, and that differs from option to option."""
    return f"my{_number(path) % 10_000:04}x"


def typical(name: str, path: ValuePath, fits: Callable[[Any], bool]) -> list[Setting]:
    word, number = word_for(path), _number(path)
    own = {"ID": word, "UPPER": word.upper(), "8888": 20_000 + number % 9000, "30888": 30_000 + number % 2700}
    for pattern, samples in _table():
        if pattern.search(name.lower()):
            filled = [
                Setting.of(path, json.loads(re.sub("|".join(own), lambda m: str(own[m[0]]), text)), trust)
                for trust, text in samples
            ]
            if fitting := [setting for setting in filled if fits(setting.value)]:
                return fitting
    return []


def second(item: Any, key: str = "") -> Any:
    """Return another entry like this one, with other names and ports."""
    if isinstance(item, dict):
        return {name: second(value, name) if _tells_apart(name) else value for name, value in item.items()}
    if item == "" or isinstance(item, bool) or not isinstance(item, str | int):
        return item
    if isinstance(item, int):
        return item + 1
    if address := re.fullmatch(r"(\d+\.)(\d+)(\.\d+\.\d+(/\d+)?)", item):
        return (
            f"{address[1]}{int(address[2]) ^ 1}{address[3]}" if not item.startswith("0.") else "192.0.2.0/24"
        )
    # Only a plain name is sure to stay valid with a digit added.
    if not key and not re.fullmatch(r"[a-z/][a-z0-9/-]*|my\d{4}x", item):
        return f"b{item}" if re.fullmatch(r"[a-z][a-z0-9.-]*", item) else item
    return f"b{item}" if key.lower().endswith("host") and item[:1].isalpha() else f"{item}2"


def _tells_apart(key: str) -> bool:
    return key.lower().endswith(("name", "host", "port", "path", "variable"))
