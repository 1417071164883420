"""Matches the interpreter's output, which may have holes, with a document that Helm wrote."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate

from harness.template.sourcemap.budget import Budget
from harness.template.sourcemap.spans import document_spans
from harness.template.sourcemap.traced_values import ANY_TEXT, HOLE, ONE_LINE, Piece, PieceIndex

_WORD = re.compile(rf"[\w{ANY_TEXT}{ONE_LINE}]+")


class Alignment:
    """Maps offsets in Helm's document to pieces. An offset that holes make ambiguous maps to none."""

    def __init__(self, pieces: list[Piece], text: str, real: str, ways: tuple[list[int], list[int]]) -> None:
        self._pieces = PieceIndex(pieces)
        self._text = text
        self._real = real
        self._ways = ways
        self._runs = [len(run) for run in HOLE.split(text)]
        self._run_starts = [0, *accumulate(length + 1 for length in self._runs)]
        self.known_size = sum(self._runs)

    def piece_at(self, offset: int) -> Piece | None:
        """Return the piece that wrote the character at an offset of Helm's document."""
        position = self._position(offset)
        return None if position is None else self._pieces.at(position)

    def pieces_in(self, start: int, end: int) -> list[Piece]:
        """Return the pieces that wrote a range of Helm's document, with the empty ones at its ends."""
        first, last = self._position(start), self._position(end - 1)
        return [] if first is None or last is None else self._pieces.between(first, last + 1)

    def _position(self, offset: int) -> int | None:
        earliest, latest = (self._position_in(way, offset) for way in self._ways)
        return earliest if earliest == latest else None

    def _position_in(self, starts: list[int], offset: int) -> int | None:
        run = bisect_right(starts, offset) - 1
        if offset < starts[run] + self._runs[run]:
            return self._run_starts[run] + offset - starts[run]
        hole = self._run_starts[run] + self._runs[run]
        has_break = self._real.find("\n", starts[run] + self._runs[run], starts[run + 1]) >= 0
        return None if has_break and self._text[hole] == ONE_LINE else hole


class Aligner:
    """Indexes the documents in a template's interpreted output, so that each of Helm's is found quickly."""

    def __init__(self, outputs: Iterable[list[Piece]], budget: Budget) -> None:
        self._budget = budget
        self._aligned: dict[str, list[Alignment]] = {}
        # By a document's text, then by the lines that wrote it: a loop may repeat both many times.
        self._documents: dict[str, dict[object, list[Piece]]] = {}
        for output in outputs:
            whole, index = "".join([piece.text for piece in output]), PieceIndex(output)
            for start, end in document_spans(whole):
                self._add(whole[start:end], index.between(start, end))
        # A document with holes is filed under its rarest word, which any match must hold too.
        words = {
            text: {word for word in _WORD.findall(text) if not HOLE.search(word)}
            for text in self._documents
            if HOLE.search(text)
        }
        counts = Counter(word for held in words.values() for word in held)
        self._by_word: dict[str, list[str]] = {}
        for text, held in words.items():
            self._by_word.setdefault(min(sorted(held), key=counts.__getitem__, default=""), []).append(text)

    def _add(self, text: str, pieces: list[Piece]) -> None:
        variants, writers = self._documents.setdefault(text, {}), tuple(piece[:2] for piece in pieces)
        pairs = zip(variants.get(writers, pieces), pieces, strict=True)
        variants[writers] = [a if a.origin == b.origin else a._replace(origin=None) for a, b in pairs]

    def align(self, real: str) -> list[Alignment]:
        """Return the alignments that explain the most of one of Helm's documents, which must be trimmed."""
        if real not in self._aligned:
            found = []
            for text in [real] if real in self._documents else self._candidates(real):
                self._budget.spend(1, len(text) + len(real))
                if ways := _ways(HOLE.split(text), real):
                    for pieces in self._documents[text].values():
                        self._budget.spend(len(pieces))
                        found.append(Alignment(pieces, text, real, ways))
            most = max((alignment.known_size for alignment in found), default=0)
            self._aligned[real] = [alignment for alignment in found if alignment.known_size == most]
        return self._aligned[real]

    def _candidates(self, real: str) -> list[str]:
        words = dict.fromkeys(["", *_WORD.findall(real)])
        return [text for word in words for text in self._by_word.get(word, ())]


def _ways(runs: list[str], real: str) -> tuple[list[int], list[int]] | None:
    """Return the earliest and the latest start of each run of known text, or None if they don't fit."""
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
