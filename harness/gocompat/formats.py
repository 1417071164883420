"""Validates the string formats that the server checks in a custom resource; it ignores any other."""

import re
from collections.abc import Callable

from harness.gocompat.durations import SECOND, parse_duration
from harness.gocompat.names import is_dns_label, is_dns_subdomain
from harness.gocompat.times import parse_time
from harness.gocompat.urls import parse_cidr, parse_ip, parse_request_uri

_DURATION_TERM = re.compile(r"(?<![0-9])([0-9]+)\s*([A-Za-z\N{MICRO SIGN}]+)")
_DURATION_UNITS = [
    (1, "ns", "nano"),
    (10**3, "us \N{MICRO SIGN}s", "micro"),
    (10**6, "ms", "milli"),
    (SECOND, "s", "sec"),
    (60 * SECOND, "m", "min"),
    (3600 * SECOND, "h hr", "hour"),
    (86400 * SECOND, "d", "day"),
    (7 * 86400 * SECOND, "w wk", "week"),
]
_CLOCK = re.compile(r"(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:.\d+)?(?:z|[-+]\d\d:\d\d)", re.ASCII)
_BYTE = r"\s*(?:1?[0-9]|[1-9][0-9]|1[0-9][0-9]|2[0-4][0-9]|25[0-5])\s*"
_HEX = "[0-9a-fA-F]"
_LABEL = r"[^-\s.,:;/\\_@!?#%&*'\"(){}\[\]]"


def parse_schema_duration(text: str) -> int | None:
    """Return a `format: duration` in nanoseconds. Beyond Go's syntax, terms such as `2 days` count too."""
    if (exact := parse_duration(text)) is not None:
        return exact
    terms = [
        int(count) * length
        for count, unit in _DURATION_TERM.findall(text)
        for length, words, stem in _DURATION_UNITS
        if len(count) < 19 and (unit.lower() in words.split() or unit.lower().startswith(stem))
    ]
    return sum(terms) if terms else None


def _matching(pattern: str) -> Callable[[str], object]:
    return lambda text: re.fullmatch(pattern, text)


def _uuid(version: str = _HEX, variant: str = _HEX) -> Callable[[str], object]:
    return _matching(rf"{_HEX}{{8}}-?{_HEX}{{4}}-?{version}{_HEX}{{3}}-?{variant}{_HEX}{{3}}-?{_HEX}{{12}}")


def _is_date(text: str) -> bool:
    return len(text) == len("2006-01-02") and parse_time(f"{text}T00:00:00Z") is not None


def _is_date_time(text: str) -> bool:
    day, clock, *_ = [*text.lower().split("t"), ""]
    return _is_date(day) and _CLOCK.fullmatch(clock) is not None


def _is_hostname(text: str) -> bool:
    *labels, last = text.split(".")
    if len(text.encode()) > 255 or any(len(label.encode()) > 63 for label in (*labels, last)):
        return False
    if not labels:
        return re.fullmatch(rf"{_LABEL}-?{_LABEL}*", last) is not None
    inner = rf"{_LABEL}(?:(?:{_LABEL}|-)*{_LABEL})?"
    return len(last) > 1 and last.isalpha() and all(re.fullmatch(inner, label) for label in labels)


def _is_email(text: str) -> bool:
    """Return False only for what no RFC 5322 address allows, with its names, comments and quoting."""
    if any(mark in text for mark in '<"(:['):
        return "@" in text
    atoms = r"[^\s@.,;>\\\])]+(?:\.[^\s@.,;>\\\])]+)*"
    return re.fullmatch(rf"\s*{atoms}@\s*{atoms}\s*", text) is not None


def _is_isbn(text: str, lengths: tuple[int, ...]) -> bool:
    digits = re.sub(r"[-\s]", "", text)
    if len(digits) not in lengths or not re.fullmatch(r"[0-9]{13}|[0-9]{9}[0-9X]", digits):
        return False
    numbers = [10 if digit == "X" else int(digit) for digit in digits]
    if len(digits) == 10:
        return sum(place * number for place, number in enumerate(numbers, 1)) % 11 == 0
    return (sum(numbers[::2]) + 3 * sum(numbers[1::2])) % 10 == 0


def _is_card_number(text: str) -> bool:
    digits = [int(digit) for digit in re.findall("[0-9]", text)][::-1]
    doubled = sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return 13 <= len(digits) <= 16 and (sum(digits[::2]) + doubled) % 10 == 0


def _is_mac(text: str) -> bool:
    grouped = rf"{_HEX}{{2}}([-:]){_HEX}{{2}}(?:\1{_HEX}{{2}})+|{_HEX}{{4}}(?:\.{_HEX}{{4}})+"
    return bool(re.fullmatch(grouped, text)) and len(re.findall(_HEX, text)) in (12, 16, 40)


_FORMATS: dict[str, Callable[[str], object]] = {
    "bsonobjectid": _matching(f"{_HEX}{{24}}"),
    "byte": _matching(r"(?:[A-Za-z0-9+/]{4})*[A-Za-z0-9+/]{2}(?:==|[A-Za-z0-9+/]=|[A-Za-z0-9+/]{2})"),
    "cidr": parse_cidr,
    "creditcard": _is_card_number,
    "date": _is_date,
    "datetime": _is_date_time,
    "duration": lambda text: parse_schema_duration(text) is not None,
    "email": _is_email,
    "hexcolor": _matching(f"#?(?:{_HEX}{{3}}){{1,2}}"),
    "hostname": _is_hostname,
    "ipv4": lambda text: "." in text and parse_ip(text),
    "ipv6": lambda text: ":" in text and parse_ip(text, padded=False),
    "isbn": lambda text: _is_isbn(text, (10, 13)),
    "isbn10": lambda text: _is_isbn(text, (10,)),
    "isbn13": lambda text: _is_isbn(text, (13,)),
    "k8slongname": is_dns_subdomain,
    "k8sshortname": is_dns_label,
    "mac": _is_mac,
    "password": lambda _: True,
    "rgbcolor": _matching(rf"rgb\({_BYTE},{_BYTE},{_BYTE}\)"),
    "ssn": _matching(r"[0-9]{3}[- ][0-9]{2}[- ][0-9]{4}"),
    "uri": parse_request_uri,
    "uuid": _uuid(),
    "uuid3": _uuid("3"),
    "uuid4": _uuid("4", "[89abAB]"),
    "uuid5": _uuid("5", "[89abAB]"),
}


def is_format(name: str) -> bool:
    return name.replace("-", "") in _FORMATS


def has_format(name: str, text: str) -> bool:
    test = _FORMATS.get(name.replace("-", ""))
    return test is None or bool(test(text))
