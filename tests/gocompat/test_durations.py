import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.gocompat.durations import SECOND, parse_duration


@pytest.mark.parametrize(
    ("text", "nanoseconds"),
    [
        ("0", 0),
        ("-0", 0),
        ("1h0m20s", 3620 * SECOND),
        ("1.5h", 5400 * SECOND),
        (".5s", SECOND // 2),
        ("-1.s", -SECOND),
        ("1s1s", 2 * SECOND),
        ("3\N{MICRO SIGN}s", 3000),
        ("9223372036854775807ns", 2**63 - 1),
        ("-9223372036854775808ns", -(2**63)),
    ],
)
def test_lengths(text, nanoseconds):
    assert parse_duration(text) == nanoseconds


@pytest.mark.parametrize(
    "text",
    [
        "",
        "-",
        "10",
        "00",
        "1d",
        "1S",
        "s",
        ".s",
        "1h 30m",
        "1h-1m",
        "1.2.3s",
        "2562048h",
        "9" * 5000 + "s",
        0,
    ],
    ids=lambda text: str(text)[:10],
)
def test_not_durations(text):
    assert parse_duration(text) is None


@given(st.integers(0, 10**5), st.integers(0, 10**5), st.integers(0, 10**5))
def test_terms_add_up(hours, minutes, milliseconds):
    expected = (hours * 3600 + minutes * 60) * SECOND + milliseconds * 10**6
    assert parse_duration(f"{hours}h{minutes}m{milliseconds}ms") == expected
    assert parse_duration(f"-{milliseconds}ms{hours}h{minutes}m") == -expected


@given(st.text("0123456789.+-hmsnu", max_size=30))
def test_any_length_fits_64_bits(text):
    length = parse_duration(text)
    assert length is None or -(2**63) <= length < 2**63
