"""Escapes and colours text for a terminal. The front end strips the colour where it is not wanted."""

import re

_STYLES = {
    "bold": "1",
    "dim": "2",
    "red": "1;31",
    "green": "32",
    "yellow": "33",
    "cyan": "36",
    "removed": "31",
}
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_UNPRINTABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# CI runners obey `::command::` at the start of a line, and `##[command]` anywhere in one.
_RUNNER_COMMAND = re.compile(r"^(\s*:)(?=:)|(##(?:vso)?)(?=\[)")


def printable(text: str) -> str:
    """Return one line in which a chart's text can't move the cursor, set colours or command a CI runner."""
    visible = _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
    return _RUNNER_COMMAND.sub(lambda match: f"{match[0]}\\", visible)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def paint(text: str, style: str) -> str:
    return f"\x1b[{_STYLES[style]}m{printable(text)}\x1b[0m"


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text)
