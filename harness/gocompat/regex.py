"""Compiles regular expressions as Go does, with RE2, which matches in linear time."""

import re
from functools import lru_cache
from typing import Any

# RE2 takes linear time, but in the product of the text's and the program's size.
_MOST_WORK = 10**8


class BadRegex(ValueError):
    """Go would not compile the pattern."""


class RegexTooLarge(Exception):
    """The pattern may be valid, but takes more memory or time than we give it."""


@lru_cache(maxsize=512)
def compile_regex(pattern: str) -> Any:
    """Return an object with the methods of a `re.Pattern`, or raise BadRegex or RegexTooLarge."""
    import re2  # type: ignore[import-untyped]

    if r"\C" in re.findall(r"\\Q.*?(?:\\E|$)|\\.", pattern):
        raise BadRegex(r"invalid escape sequence: \C")
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace")
        raise (RegexTooLarge if "too large" in cause else BadRegex)(cause[:200]) from None


def affordable_regex(pattern: str, characters: int) -> Any:
    """Compile a pattern, or raise RegexTooLarge if searching so many characters could take seconds."""
    regex = compile_regex(pattern)
    if characters * regex.programsize > _MOST_WORK:
        raise RegexTooLarge("the pattern costs too much on a value of this length")
    return regex
