"""Compares names, to tell a typo or a variant from a different name."""

import re
from collections.abc import Iterable
from itertools import islice
from os.path import commonprefix

# Searches for a likely target look at no more candidates than this, so that rules stay linear.
MAX_CANDIDATES = 60
_SHORTEST_WORD = 4
_SEPARATORS = re.compile(r"[-_./:]")
_WORD = re.compile(r"[\w.-]+")


def words_in(text: str) -> list[str]:
    """Return the runs of characters that could be an object's name."""
    return _WORD.findall(text)


def is_typo(written: str, meant: str) -> bool:
    """Tell whether two names differ by case, separators, or one edit in a word. `db-a` and `db-b` do not."""
    if written == meant:
        return False
    ours, theirs = _SEPARATORS.split(written.lower()), _SEPARATORS.split(meant.lower())
    if "".join(ours) == "".join(theirs):
        return True
    changed = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    if len(ours) != len(theirs) or len(changed) != 1:
        return False
    return max(map(len, changed[0])) >= _SHORTEST_WORD and _one_edit_apart(*changed[0])


def _one_edit_apart(first: str, second: str) -> bool:
    start = len(commonprefix([first, second]))  # noqa: RUF071
    first, second = first[start:][::-1], second[start:][::-1]
    end = len(commonprefix([first, second]))  # noqa: RUF071
    first, second = first[end:], second[end:]
    if any(map(str.isdigit, first + second)):
        return False
    return max(len(first), len(second)) == 1 or (len(first) == 2 and first == second[::-1])


def differs_by_prefix(first: str, second: str) -> bool:
    """Tell whether one name is the other with a prefix, such as the release's name."""
    return first.endswith(f"-{second}") or second.endswith(f"-{first}")


def is_variant(first: str, second: str) -> bool:
    """Tell whether one name is a typo of the other, or the other with words added at one end."""
    extended = first.startswith(f"{second}-") or second.startswith(f"{first}-")
    return extended or differs_by_prefix(first, second) or is_typo(first, second)


def typo_of(written: str, names: Iterable[str]) -> str | None:
    return next((name for name in names if is_typo(written, name)), None)


def listing(names: Iterable[object], most: int = 6) -> str:
    """Join the first few names for a message."""
    shown = [str(name) for name in islice(names, most + 1)]
    return ", ".join(shown[:most]) + (", ..." if shown[most:] else "") or "none"
