"""Recognises text that something fills in after Helm: Go templates, Jinja, ERB, envsubst, sed."""

import re

PLACEHOLDER = re.compile(
    r"\{\{[^\n]{0,500}?\}\}|\$\{[^}\n]{0,500}\}|\$\([A-Za-z_][^)\n]{0,500}\)|\$[A-Za-z_]\w*"
    r"|%\{[^}\n]{0,500}\}|%\([^)\n]{0,99}\)s|@[\w.-]{1,99}@|%%?[A-Z_][A-Z0-9_]{0,99}%%?|__[A-Z0-9_]{1,99}__|<[A-Z_-]{1,99}>"
)
# These can leave out or repeat whole lines, so nothing can be said of the result.
_STATEMENT = re.compile(
    r"\{\{-?\s*(?:if|range|with|define|block|end|else)\b|\{\{[#/]|\{%|<%|\[\[-? (?:if|range) "
)


def filled(text: str) -> str | None:
    """The text with a number for each placeholder, which fits any format; None if that is no fair guess."""
    if _STATEMENT.search(text) or any(PLACEHOLDER.fullmatch(line.strip()) for line in text.split("\n")):
        return None
    result = PLACEHOLDER.sub("0", text)
    return None if "{{" in result else result
