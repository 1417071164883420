"""Timestamps as Go's time.Parse reads RFC 3339."""

import re
from datetime import date

_TIME = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d?):(\d\d):(\d\d)(?:[.,](\d+))?(?:Z|[-+](\d\d):(\d\d))", re.ASCII)
_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)", re.ASCII)
_LEAP_YEAR = 2000


def is_go_date(text: str) -> bool:
    if not (match := _DATE.fullmatch(text)):
        return False
    year, month, day = map(int, match.groups())
    try:
        date(year or _LEAP_YEAR, month, day)  # Go has a year 0
    except ValueError:
        return False
    return True


def is_go_time(text: str, fraction_digits: int | None = None) -> bool:
    if not (match := _TIME.fullmatch(text)):
        return False
    day, hour, minute, second, fraction, zone_hours, zone_minutes = match.groups("")
    clock = int(hour) < 24 and int(minute) < 60 and int(second) < 60
    zone = int(zone_hours or 0) <= 24 and int(zone_minutes or 0) <= 60
    return clock and zone and is_go_date(day) and fraction_digits in (None, len(fraction))
