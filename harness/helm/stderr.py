"""Reads the error and the warnings from the standard error of Helm 3 or 4."""

import re

_LOG_PREFIX = r"(?:\d{4}/\d\d/\d\d [\d:]+ |\w+\.go:\d+: |level=\w+ )"
_LOG_LINE = re.compile(rf"^(?!level=DEBUG){_LOG_PREFIX}+(.+)", re.MULTILINE)
_STRUCTURED = re.compile(r'^msg="((?:[^"\\]|\\.)*)"')
_LEVEL = re.compile(r"^(?:warning|info): ", re.IGNORECASE)
# These are about how we run Helm, or repeat what the chart's author declared.
_NOISE = re.compile(r"contains CRDs|chart is deprecated|symbolic link|\[debug\]")


def error_message(stderr: str) -> str:
    """Return what a Helm that failed gives as the cause, without its log or a Go traceback."""
    _, marker, message = f"\n{stderr}".partition("\nError: ")
    message = re.split(f"\n{_LOG_PREFIX}", message)[0] if marker else stderr.partition("\ngoroutine ")[0]
    message = message.replace("Use --debug flag to render out invalid YAML", "").strip()
    return message or "Helm failed and said nothing"


def warnings(stderr: str) -> tuple[str, ...]:
    """Return each of Helm's warnings once, sorted, without the values that it prints in parentheses."""
    found = set()
    for line in _LOG_LINE.findall(stderr):
        text = re.sub(r"\\([\"\\])", r"\1", _STRUCTURED.sub(r"\1", line))
        if not _NOISE.search(text):
            found.add(_LEVEL.sub("", text).partition(" (")[0])
    return tuple(sorted(found))
