"""Matches the patterns that users write for ids, names and paths."""


def matches(pattern: str, text: str) -> bool:
    """Tell whether the text matches. `*` is any text, and all else is literal, `[` included."""
    first, *middle = pattern.split("*")
    if not middle:
        return pattern == text
    last = middle.pop()
    position, end = len(first), len(text) - len(last)
    if position > end or not text.startswith(first) or not text.endswith(last):
        return False
    for part in middle:
        position = text.find(part, position, end)
        if position < 0:
            return False
        position += len(part)
    return True
