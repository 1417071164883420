"""Words a syntax fault in an embedded text."""

from harness.languages.fault import SyntaxFault

_LONGEST_QUOTE = 120


def describe(summary: str, text: str, fault: SyntaxFault, *, secret: bool = False) -> str:
    """Return the summary with the fault's line and, unless the text is secret, its cause and that line."""
    message = f"{summary} at its line {fault.line}"
    if secret:
        return message
    quote = "".join(text.split("\n")[fault.line - 1 : fault.line]).strip()[:_LONGEST_QUOTE]
    return f"{message}: {fault.cause}" + (f", in `{quote}`" if quote else "")
