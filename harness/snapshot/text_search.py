"""Looks for many texts at once, in time that does not grow with their number."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

SHORTEST = 4


class TextSearch:
    """Finds where any of some texts occurs. Those with fewer than `SHORTEST` characters are ignored."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = {text for text in texts if len(text) >= SHORTEST}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for text in self._texts:
            self._lengths[text[:SHORTEST]].add(len(text))
        # Character classes skip most positions at the same speed for any number of texts; `a|b|c` does not.
        columns = ("".join(sorted(set(column))) for column in zip(*self._lengths, strict=True))
        classes = "".join(f"[{re.escape(column)}]" for column in columns)
        self._starts = re.compile(f"(?=({classes or '(?!)'}))")

    def occurrences(self, text: str) -> Iterator[tuple[int, str]]:
        """Yield the position and the text of every occurrence, overlapping ones included."""
        for match in self._starts.finditer(text):
            start = match.start()
            for length in self._lengths.get(match[1], ()):
                if start + length <= len(text) and (found := text[start : start + length]) in self._texts:
                    yield start, found


def contained(texts: Iterable[str], within: str) -> set[str]:
    """Return those of the texts that occur in `within`."""
    return {text for _, text in TextSearch(texts).occurrences(within)}
