"""Validates CronJob schedules as the cron library of Kubernetes reads them."""

import re
from typing import NamedTuple

from harness.gocompat.durations import parse_duration

_DESCRIPTORS = ("@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly")
_NUMBER = re.compile(r"\+?0*[0-9]{1,18}")


class _CronField(NamedTuple):
    title: str
    low: int
    high: int
    names: str = ""

    def number(self, word: str) -> int | None:
        if word.lower() in (names := self.names.split()):
            return self.low + names.index(word.lower())
        return int(word[-18:]) if _NUMBER.fullmatch(word) else None


_FIELDS = (
    _CronField("minute", 0, 59),
    _CronField("hour", 0, 23),
    _CronField("day of the month", 1, 31),
    _CronField("month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"),
    _CronField("day of the week", 0, 6, "sun mon tue wed thu fri sat"),
)


def schedule_problem(schedule: str) -> str | None:
    """Return why a schedule without a time zone is invalid, or None if it is valid."""
    if schedule.startswith("@every "):
        readable = parse_duration(schedule.removeprefix("@every ")) is not None
        return None if readable else "@every takes a duration in h, m and s, such as 1h30m"
    if schedule.startswith("@"):
        return (
            None if schedule in _DESCRIPTORS else f"the known words are {', '.join(_DESCRIPTORS)} and @every"
        )
    words = schedule.split()
    if len(words) != len(_FIELDS):
        return f"it has {len(words)} fields, and needs 5"
    for word, field in zip(words, _FIELDS, strict=True):
        for term in filter(None, word.split(",")):
            if not _is_term(term, field):
                allowed = f"*, {field.low} to {field.high}, a rising range or a step"
                return f"{term[:20]!r} is no {field.title}: use {allowed}"
    return None


def _is_term(term: str, field: _CronField) -> bool:
    span, *steps = term.split("/")
    if len(steps) > 1 or (steps and not _CronField("step", 1, 1).number(steps[0])):
        return False
    ends = span.split("-")
    if ends[0] in ("*", "?"):
        return True
    first, last = field.number(ends[0]), field.number(ends[-1])
    return (
        len(ends) <= 2 and first is not None and last is not None and field.low <= first <= last <= field.high
    )
