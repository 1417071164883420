"""Defines a syntax fault."""

from typing import NamedTuple


class SyntaxFault(NamedTuple):
    line: int
    """The line counts from 1 within the text."""
    cause: str
