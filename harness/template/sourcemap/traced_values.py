"""Defines the interpreter's values, which remember the line and the values key that they came from."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from os.path import commonprefix
from typing import Any, NamedTuple

from harness.gocompat.scalars import float_text
from harness.model import ChartSource, FieldPath
from harness.template.sourcemap.budget import Budget

# A hole is text that the interpreter can't know. It stands in strings as a Unicode noncharacter.
ANY_TEXT = "\ufdd0"
ONE_LINE = "\ufdd1"
HOLE = re.compile(f"[{ANY_TEXT}{ONE_LINE}]")

NO_VALUE = "<no value>"
MAX_TEXT = 16 * 2**20
MAX_ITEMS = 200_000


class Undecidable(Exception):
    """The interpreter can't tell which value Helm got."""


class TooLarge(Undecidable):
    """The value would exceed `MAX_TEXT` or `MAX_ITEMS`."""


class SourceSite(NamedTuple):
    """Names a line of a chart's file, and the call that led to it. Line 0 means that it is not known."""

    chart: ChartSource
    name: str
    line: int
    literal: bool
    """It is true if the text is written in that line, and false if an action there prints it."""
    caller: "SourceSite | None"


class ValuesKey(NamedTuple):
    """Names a key in a chart's values.yaml or, with no chart, in the values that the user passed."""

    chart: ChartSource | None
    scope: FieldPath
    """The chart's values lie under these keys in those of the top chart."""
    path: FieldPath


class Piece(NamedTuple):
    text: str
    site: SourceSite | None
    """It is None until an action prints the piece."""
    origin: ValuesKey | None


@dataclass(slots=True, eq=False)
class Value:
    data: Any
    """It is a scalar, a list or dict of Values, a HelmObject or a method."""
    origin: ValuesKey | None = None
    site: SourceSite | None = None
    """This is the line that wrote the value's key, or the literal itself."""
    pieces: list[Piece] | None = None
    """A string that was put together from several places keeps its parts here."""


@dataclass(slots=True, eq=False)
class HelmObject:
    """Stands for one of Helm's built-in objects, such as `.Files`."""

    fields: dict[str, Value]
    items: dict[str, Value] | None = None


NIL = Value(None)


def wrap(data: Any, origin: ValuesKey | None = None) -> Value:
    if isinstance(data, dict):
        return Value({key: wrap(item, origin) for key, item in data.items()}, origin)
    if isinstance(data, list):
        return Value([wrap(item, origin) for item in data], origin)
    return Value(data, origin)


def wrap_values(data: Any, chart: ChartSource | None, scope: FieldPath, path: FieldPath = ()) -> Value:
    """Wrap a values file's data, giving each value its key. As in Helm, every number is a float."""
    if isinstance(data, dict):
        data = {key: wrap_values(item, chart, scope, (*path, key)) for key, item in data.items()}
    elif isinstance(data, list):
        data = [wrap_values(item, chart, scope, (*path, index)) for index, item in enumerate(data)]
    elif type(data) is int:
        data = float(data)
    return Value(data, ValuesKey(chart, scope, path) if path else None)


def copied(value: Value) -> Value:
    data = value.data
    if isinstance(data, dict):
        return Value({key: copied(item) for key, item in data.items()}, value.origin, value.site)
    return (
        Value([copied(item) for item in data], value.origin, value.site) if isinstance(data, list) else value
    )


def spend_on_walk(value: Value, budget: Budget, steps_per_item: int = 1) -> None:
    """Charge for visiting all of a value. Maps can share parts or hold themselves, so call this first."""
    pending, items, characters = [value], 1, 0
    while pending and items <= MAX_ITEMS:
        part = pending.pop()
        if isinstance(data := part.data, dict | list):
            pending += data.values() if isinstance(data, dict) else data
            items += len(data)
            characters += sum(map(len, data)) if isinstance(data, dict) else 0
        elif isinstance(data, str):
            items += len(part.pieces or ())
            characters += len(data)
    budget.spend(items * (1 if items > MAX_ITEMS else steps_per_item), min(characters, MAX_TEXT))
    if items > MAX_ITEMS or characters > MAX_TEXT:
        raise TooLarge


def known(value: Value) -> Any:
    """Return the value's data. Raise Undecidable if that is a string with a hole."""
    data = value.data
    if type(data) is str and (ANY_TEXT in data or ONE_LINE in data):
        raise Undecidable
    return data


def plain(value: Value) -> Any:
    """Return the value as JSON data."""
    data = known(value)
    if isinstance(data, HelmObject):
        raise Undecidable
    if isinstance(data, dict):
        return {key: plain(item) for key, item in data.items()}
    return [plain(item) for item in data] if isinstance(data, list) else data


def is_true(value: Value) -> bool:
    data = value.data
    if type(data) is str and data and not data.strip(ANY_TEXT + ONE_LINE):
        raise Undecidable
    return bool(data.items) if type(data) is HelmObject and data.items is not None else bool(data)


def go_format(data: Any) -> str:
    """Format plain data as Go's `%v` does."""
    if isinstance(data, str):
        return data
    if isinstance(data, float):
        return float_text(data)
    if isinstance(data, list):
        return f"[{' '.join(map(go_format, data))}]"
    if isinstance(data, dict):
        return f"map[{' '.join(f'{key}:{go_format(data[key])}' for key in sorted(data))}]"
    return "<nil>" if data is None else str(data).lower()


def text_of(value: Value) -> str:
    data = value.data
    if type(data) is str:
        return data
    try:
        return go_format(plain(value))
    except Undecidable:
        return ANY_TEXT


def pieces_of(value: Value) -> list[Piece]:
    return value.pieces or [Piece(text_of(value), None, value.origin)]


def joined(pieces: list[Piece]) -> Value:
    text = "".join([piece.text for piece in pieces])
    if len(text) > MAX_TEXT or len(pieces) > MAX_ITEMS:
        raise TooLarge
    return Value(text, sole_origin(pieces), None, pieces)


def sole_origin(parts: Iterable[Value | Piece]) -> ValuesKey | None:
    first = None
    for part in parts:
        if first is None:
            first = part.origin
        elif part.origin is not None and part.origin is not first:
            return None
    return first


def common_origin(parts: Iterable[Piece]) -> ValuesKey | None:
    """Return the key that holds all their origins, preferring the user's values, then the top chart's."""
    origins = (part.origin for part in parts if part.origin)
    ranked = sorted(origins, key=lambda origin: (origin.chart is not None, len(origin.scope)))
    if not ranked:
        return None
    shared = tuple(commonprefix([(*origin.scope, *origin.path) for origin in ranked]))  # noqa: RUF071
    if len(shared) <= len(ranked[-1].scope):
        return None
    return ranked[0]._replace(path=shared[len(ranked[0].scope) :])


class PieceIndex:
    """Looks pieces up by their offsets in the joined text."""

    def __init__(self, pieces: list[Piece]) -> None:
        self._pieces = pieces
        self._ends = list(accumulate(len(piece.text) for piece in pieces))

    def at(self, offset: int) -> Piece:
        return self._pieces[min(bisect_right(self._ends, offset), len(self._pieces) - 1)]

    def between(self, start: int, end: int) -> list[Piece]:
        """Return the pieces between two offsets, cut to fit, and the empty pieces at either end."""
        found = []
        for index in range(bisect_left(self._ends, start), len(self._pieces)):
            piece = self._pieces[index]
            first = self._ends[index] - len(piece.text)
            if first > end:
                break
            if (text := piece.text[max(start - first, 0) : end - first]) or not piece.text:
                found.append(Piece(text, piece.site, piece.origin))
        return found
