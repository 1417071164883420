"""Parses RFC 3339 timestamps as Go's time.Parse does, and looks up IANA time zones."""

import re
from datetime import date, tzinfo
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from harness.gocompat.durations import SECOND

_TIME = re.compile(
    r"(\d{4})-(\d\d)-(\d\d)T(\d\d?):(\d\d):(\d\d)(?:[.,](\d+))?(?:Z|([-+])(\d\d):(\d\d))", re.ASCII
)
_EPOCH = date(1970, 1, 1).toordinal()
_DAYS_IN_400_YEARS = 146_097


def parse_time(text: str, fraction_digits: int | None = None) -> int | None:
    """Return the nanoseconds since 1970, or None if Go would refuse the text."""
    if not (match := _TIME.fullmatch(text)) or fraction_digits not in (None, len(match[7] or "")):
        return None
    year, month, day, hour, minute, second = map(int, match.groups()[:6])
    zone_hours, zone_minutes = int(match[9] or 0), int(match[10] or 0)
    if hour > 23 or minute > 59 or second > 59 or zone_hours > 24 or zone_minutes > 60:
        return None
    try:
        # Go has a year 0, and Python doesn't.
        days = date(year or 400, month, day).toordinal() - _EPOCH - (0 if year else _DAYS_IN_400_YEARS)
    except ValueError:
        return None
    offset = (zone_hours * 60 + zone_minutes) * (-1 if match[8] == "-" else 1)
    seconds = ((days * 24 + hour) * 60 + minute - offset) * 60 + second
    return seconds * SECOND + int((match[7] or "")[:9].ljust(9, "0"))


@cache
def _zone_names() -> frozenset[str]:
    # The package's list, not this machine's: a verdict must not depend on where it is given.
    return frozenset(files("tzdata").joinpath("zones").read_text(encoding="ascii").split())


def is_time_zone(name: str) -> bool:
    return name in _zone_names()


@cache
def time_zone(name: str) -> tzinfo:
    """Return the time zone of a name that `is_time_zone` knows."""
    with files("tzdata").joinpath(f"zoneinfo/{name}").open("rb") as file:
        return ZoneInfo.from_file(file, name)
