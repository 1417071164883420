"""Implements CEL's durations and timestamps, which are both held as nanoseconds."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from harness.cel.library.core import divide, int64
from harness.cel.library.overloads import OverloadTable, required
from harness.cel.values import EvaluationError, Opaque, Unsupported
from harness.gocompat.durations import SECOND, parse_duration
from harness.gocompat.times import is_time_zone, parse_time, time_zone

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FIRST_SECOND, _LAST_SECOND = -62135596800, 253402300799
_UNITS = {"Hours": 3600 * SECOND, "Minutes": 60 * SECOND, "Seconds": SECOND, "Milliseconds": SECOND // 1000}
_PARTS: dict[str, Callable[[datetime], int]] = {
    "FullYear": lambda moment: moment.year,
    "Month": lambda moment: moment.month - 1,
    "Date": lambda moment: moment.day,
    "DayOfMonth": lambda moment: moment.day - 1,
    "DayOfWeek": lambda moment: moment.isoweekday() % 7,
    "DayOfYear": lambda moment: moment.timetuple().tm_yday - 1,
    "Hours": lambda moment: moment.hour,
    "Minutes": lambda moment: moment.minute,
    "Seconds": lambda moment: moment.second,
    "Milliseconds": lambda moment: moment.microsecond // 1000,
}


def duration(nanoseconds: int) -> Opaque:
    return Opaque("duration", int64(nanoseconds))


def timestamp(nanoseconds: int) -> Opaque:
    if not _FIRST_SECOND <= nanoseconds // SECOND <= _LAST_SECOND:
        raise EvaluationError("timestamp overflow")
    return Opaque("timestamp", nanoseconds)


def _zone(name: str) -> tzinfo:
    if offset := re.fullmatch(r"([-+]?)([01]?[0-9]|2[0-3]):([0-5][0-9])", name):
        return timezone(
            timedelta(hours=int(offset[2]), minutes=int(offset[3])) * (-1 if offset[1] == "-" else 1)
        )
    if not is_time_zone(name):
        raise Unsupported("it uses a time zone that we don't know")
    return time_zone(name)


def _duration_text(length: Opaque) -> str:
    seconds, nanoseconds = divmod(abs(length.value), SECOND)
    return f"{'-' * (length.value < 0)}{seconds}.{nanoseconds:09}".rstrip("0").rstrip(".") + "s"


def _part(read: Callable[[datetime], int]) -> Callable[..., int]:
    def run(moment: Opaque, zone: str = "UTC") -> int:
        return read((_EPOCH + timedelta(microseconds=moment.value // 1000)).astimezone(_zone(zone)))

    return run


def _in_units(unit: int) -> Callable[[Opaque], int]:
    return lambda length: divide(length.value, unit)


OVERLOADS: OverloadTable = {
    0: {
        "duration(string) duration": lambda text: duration(required(parse_duration(text), "not a duration")),
        "duration(duration) duration": lambda length: length,
        "duration(int) duration": None,
        "timestamp(string) timestamp": lambda text: timestamp(required(parse_time(text), "not a timestamp")),
        "timestamp(int) timestamp": lambda seconds: timestamp(seconds * SECOND),
        "timestamp(timestamp) timestamp": lambda moment: moment,
        "int(timestamp) int": lambda moment: moment.value // SECOND,
        "int(duration) int": lambda length: length.value,
        "string(duration) string": _duration_text,
        "string(timestamp) string": None,
        "_+_(duration, duration) duration": lambda left, right: duration(left.value + right.value),
        "_+_(timestamp, duration) timestamp": lambda left, right: timestamp(left.value + right.value),
        "_+_(duration, timestamp) timestamp": lambda left, right: timestamp(left.value + right.value),
        "_-_(duration, duration) duration": lambda left, right: duration(left.value - right.value),
        "_-_(timestamp, timestamp) duration": lambda left, right: duration(left.value - right.value),
        "_-_(timestamp, duration) timestamp": lambda left, right: timestamp(left.value - right.value),
        **{f".get{name}(duration) int": _in_units(unit) for name, unit in _UNITS.items()},
        **{
            f".get{name}(timestamp{zone}) int": _part(read)
            for name, read in _PARTS.items()
            for zone in ("", ", string")
        },
    },
}
