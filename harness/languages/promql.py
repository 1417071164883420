"""Finds the fault in a PromQL expression, with promql-parser."""

import re

from harness.gocompat.regex import BadRegex, RegexTooLarge, compile_regex
from harness.system.memoize import memoize

# The parser recurses and copies at each level, so it is kept from expressions that nobody writes.
_LONGEST = 20_000
_MOST_OPERATORS = 400
_OPERATOR = re.compile(r"[-+*/%^<>=(\[]|\b(?:and|or|unless|atan2)\b", re.IGNORECASE)
_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'|`[^`]*+`|#[^\n]*+""")
# These are placeholders, LogQL's pipes and line filters, and arithmetic in durations, which the parser lacks.
_NOT_FOR_THE_PARSER = re.compile(r'\$|\{\{|<<|%\(|__[A-Z]|\||\}\s*+![=~]\s*+""|\[[^\]\[]*[-+*/(]|offset\s*\(')
# Prometheus 2 or Thanos has these functions.
_OTHER_FUNCTIONS = re.compile(r"'(?:holt_winters|xrate|xincrease|xdelta)'")
# The parser compiles each regular expression, which takes seconds if it has large counts.
_COUNTED_REPEAT = re.compile(r"\{\d++(?:,\d*+)?\}")
# The parser panics on a time that is no number or does not fit its type.
_HUGE_TIME = re.compile(r"(?:[\[:@]|offset)[\s+-]*+(?:[\d.]++e|0x|\d{11}|nan\b|inf\b)", re.IGNORECASE)
_REGEX_FAULT = "illegal regex for "


@memoize(2**20, size=lambda expression, **_: len(expression))
def promql_fault(expression: str, *, any_function: bool = False) -> str | None:
    """Return why Prometheus refuses the expression, or None if it is valid or can't be judged."""
    if len(expression) > _LONGEST:
        return None
    bare = _STRING_OR_COMMENT.sub(lambda match: "" if match[0][0] == "#" else '""', expression)
    if _NOT_FOR_THE_PARSER.search(bare) or len(_OPERATOR.findall(bare)) > _MOST_OPERATORS:
        return None
    if _HUGE_TIME.search(bare):
        return None
    import promql_parser

    try:
        promql_parser.parse(_COUNTED_REPEAT.sub("", expression))
    except ValueError as error:
        cause = str(error)
        if cause.startswith("unknown function") and (any_function or _OTHER_FUNCTIONS.search(cause)):
            return None
        # The parser's regular expressions are Rust's, which lack some of Go's syntax.
        if cause.startswith(_REGEX_FAULT) and _is_go_regex(cause.removeprefix(_REGEX_FAULT)):
            return None
        return (
            f"it does not parse, in `{' '.join(expression.split())[:120]}`"
            if "invalid promql" in cause
            else cause
        )
    return None


def _is_go_regex(pattern: str) -> bool:
    try:
        compile_regex(pattern)
    except RegexTooLarge:
        return True
    except BadRegex:
        return False
    return True
