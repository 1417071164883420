"""Matches the patterns that users write for ids, names and paths."""

from fnmatch import fnmatchcase


def matches(pattern: str, text: str) -> bool:
    """Tell whether the text matches. `*` is any text, and all else is literal, `[` included."""
    return fnmatchcase(text, pattern.replace("[", "[[]").replace("?", "[?]"))
