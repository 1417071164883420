"""Parses durations such as `90s`, `1h30m` and `1.5h` as Go's time.ParseDuration does."""

import re

SECOND = 10**9

_UNITS = {
    "ns": 1,
    **dict.fromkeys(("us", "\N{MICRO SIGN}s", "\N{GREEK SMALL LETTER MU}s"), 10**3),
    "ms": 10**6,
    "s": SECOND,
    "m": 60 * SECOND,
    "h": 3600 * SECOND,
}
_TERM = re.compile(r"([0-9]*)(?:\.([0-9]*))?([^0-9.]*)")
_MOST_DIGITS = 19


def parse_duration(text: object) -> int | None:
    """Return the length in nanoseconds, or None if Go would refuse it. There is no unit for days."""
    if not isinstance(text, str):
        return None
    negative = text.startswith("-")
    terms = text[1:] if text.startswith(("-", "+")) else text
    if terms == "0":
        return 0
    total = 0
    position = 0
    while True:
        term = _TERM.match(terms, position)
        assert term, "the pattern matches the empty string"
        whole, fraction, unit = term.groups("")
        if unit not in _UNITS or not (whole or fraction) or len(whole.lstrip("0")) > _MOST_DIGITS:
            return None
        fraction = fraction[:_MOST_DIGITS]
        scale: int = 10 ** len(fraction)
        total += int(f"0{whole.lstrip('0')}{fraction}") * _UNITS[unit] // scale
        if total >= 2**63 + negative:
            return None
        position = term.end()
        if position == len(terms):
            return -total if negative else total
