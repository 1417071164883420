from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.gocompat.quantity import parse_quantity


@pytest.mark.parametrize(
    ("written", "amount"),
    [
        ("500m", Fraction(1, 2)),
        ("1.5Gi", 3 * 2**29),
        ("1G", 10**9),
        ("1E", 10**18),
        ("1E3", 1000),
        ("+.5k", 500),
        ("5.", 5),
        (" 1Mi ", 2**20),
        ("-1", -1),
        ("0.1n", Fraction(1, 10**9)),
        ("1e-999999999", Fraction(1, 10**9)),
        ("100Ei", 2**63 - 1),
        ("Gi", 0),
        (0.1, Fraction(1, 10)),
        (1e-07, Fraction(1, 10**7)),
        (2, 2),
    ],
)
def test_amounts(written, amount):
    assert parse_quantity(written) == amount


@pytest.mark.parametrize(
    "written",
    ["", "1gi", "1GB", "1K", "1 Gi", "1e", "1e1.5", "1.2.3", "1e3m", "1\n", "Ei", True, None, [], {}],
)
def test_not_quantities(written):
    assert parse_quantity(written) is None


@given(st.integers(0, 10**9))
def test_spellings_of_one_amount_agree(number):
    spellings = [number * 1000, f"{number}k", f"{number}e3", f"{number}000000m", f"{number}.000k"]
    assert {parse_quantity(spelling) for spelling in spellings} == {number * 1000}
    assert parse_quantity(f"{number}Mi") == parse_quantity(f"{number * 1024}Ki") == number * 2**20


@given(st.text("0123456789.+-eEKMGimk ", max_size=30))
def test_any_amount_is_whole_billionths(text):
    amount = parse_quantity(text)
    assert amount is None or (amount * 10**9).denominator == 1
