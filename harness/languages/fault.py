"""Defines a syntax fault, and describes one for a message."""

from typing import NamedTuple


class SyntaxFault(NamedTuple):
    line: int
    """The line counts from 1 within the text."""
    cause: str


_LONGEST_QUOTE = 120


def describe(summary: str, text: str, fault: SyntaxFault, *, secret: bool = False) -> str:
    """Return the summary with the fault's line and, unless the text is secret, its cause and that line."""
    message = f"{summary} at its line {fault.line}"
    if secret:
        return message
    quote = "".join(text.split("\n")[fault.line - 1 : fault.line]).strip()[:_LONGEST_QUOTE]
    return f"{message}: {fault.cause}" + (f", in `{quote}`" if quote else "")
