"""Matches a replayed output, holes and all, with the document that Helm wrote."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from harness.template.sourcemap.values import HOLE, ONE_LINE, Piece, between

_SEPARATOR = re.compile(r"^---", re.MULTILINE)


def documents(text: str) -> Iterator[tuple[int, int]]:
    """Where each document starts and ends, as Helm splits and trims them."""
    cuts = [0, *(offset for match in _SEPARATOR.finditer(text) for offset in match.span()), len(text)]
    for start, end in zip(cuts[::2], cuts[1::2], strict=True):
        if kept := text[start:end].strip():
            first = text.index(kept[0], start)
            yield first, first + len(kept)


class Alignment:
    """Holes may let the known text lie in several places; a position counts only if all ways agree."""

    def __init__(self, pieces: list[Piece], text: str, real: str, ways: tuple[list[int], list[int]]) -> None:
        self._pieces = pieces
        self._text = text
        self._real = real
        self._ways = ways
        self._runs = [len(run) for run in HOLE.split(text)]
        self._run_starts = [0, *accumulate(length + 1 for length in self._runs)]
        self._piece_ends = list(accumulate(len(piece.text) for piece in pieces))
        self.known_size = sum(self._runs)

    def piece_at(self, offset: int) -> Piece | None:
        """What wrote the character at an offset of Helm's document."""
        position = self._position(offset)
        return None if position is None else self._pieces[bisect_right(self._piece_ends, position)]

    def pieces_in(self, start: int, end: int) -> list[Piece]:
        """What wrote a stretch of Helm's document, with the empty pieces that follow it."""
        first, last = self._position(start), self._position(end - 1)
        return [] if first is None or last is None else list(between(self._pieces, first, last + 1))

    def _position(self, offset: int) -> int | None:
        earliest, latest = (self._position_in(way, offset) for way in self._ways)
        return earliest if earliest == latest else None

    def _position_in(self, starts: list[int], offset: int) -> int | None:
        run = bisect_right(starts, offset) - 1
        if offset < starts[run] + self._runs[run]:
            return self._run_starts[run] + offset - starts[run]
        hole = self._run_starts[run] + self._runs[run]
        filling = self._real[starts[run] + self._runs[run] : starts[run + 1]]
        return None if self._text[hole] == ONE_LINE and "\n" in filling else hole


def align(outputs: Iterable[list[Piece]], real: str) -> list[Alignment]:
    """The replayed documents that explain the most of one of Helm's, which must be trimmed."""
    found = []
    for pieces in outputs:
        whole = "".join([piece.text for piece in pieces])
        for start, end in documents(whole):
            if ways := _ways(HOLE.split(whole[start:end]), real):
                found.append(Alignment(list(between(pieces, start, end)), whole[start:end], real, ways))
    most = max((alignment.known_size for alignment in found), default=0)
    return [alignment for alignment in found if alignment.known_size == most]


def _ways(runs: list[str], real: str) -> tuple[list[int], list[int]] | None:
    """Where each run of known text starts if it comes as early, and as late, as it can."""
    if len(runs) == 1:
        return ([0], [0]) if runs[0] == real else None
    end = len(real) - len(runs[-1])
    if not real.startswith(runs[0]) or not real.endswith(runs[-1]) or end < len(runs[0]):
        return None
    early, late, position = [0], [end], len(runs[0])
    for run in runs[1:-1]:
        early.append(real.find(run, position, end))
        if early[-1] < 0:
            return None
        position = early[-1] + len(run)
    for run in reversed(runs[1:-1]):
        late.append(real.rfind(run, len(runs[0]), late[-1]))
    return [*early, end], [0, *reversed(late)]
