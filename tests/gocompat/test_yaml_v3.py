import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from harness.gocompat.yaml import YamlError
from harness.gocompat.yaml_v3 import Timestamp, load, parse
from harness.gocompat.yaml_v3_writer import dump, sorted_keys
from harness.unittest.comparisons import is_equal


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("yes", "yes"),
        ("off", "off"),
        ("True", True),
        ("1.0", 1.0),
        ("1e3", 1000.0),
        ("0x1E", 30),
        ("0755", 493),
        ("~", None),
        ("2020-1-2", Timestamp("2020-01-02T00:00:00Z")),
        ("2020-01-02T03:04:05.50+01:00", Timestamp("2020-01-02T03:04:05.5+01:00")),
        ("'2020-01-02'", "2020-01-02"),
        ("2020-13-02", "2020-13-02"),
        ("{80: a}", {80: "a"}),
        ("{a: 1, <<: {a: 2, b: 3}}", {"a": 1, "b": 3}),
    ],
)
def test_scalars_have_the_types_of_yaml_v3(text, value):
    assert is_equal(load(text), value)


def test_a_key_written_twice_is_an_error():
    with pytest.raises(YamlError, match="line 3: the key 'a' is written twice"):
        load("a: 1\nb: 2\na: 3\n")


def test_lines_and_spellings_are_kept():
    parsed = parse("a:\n  - x\n  - v: 1.10\n")
    assert (parsed.lines["a", 1, "v"], parsed.lines["a", 0], parsed.spellings["a", 1, "v"]) == (3, 2, "1.10")


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (
            {"a": [{"b": 1, "c": [2]}, [3, 4]], "d": {}},
            "a:\n  - b: 1\n    c:\n      - 2\n  - - 3\n    - 4\nd: {}\n",
        ),
        (
            ["", "on", "1", "1:30", "a: b", "it's", "*", "-x", "a\tb"],
            '- ""\n- "on"\n- "1"\n- "1:30"\n- \'a: b\'\n- it\'s\n- \'*\'\n- -x\n- "a\\tb"\n',
        ),
        (
            {"a": "x\n\ny", "b": " x\n", "c": "x\n\n", "d": "x \ny"},
            'a: |-\n  x\n\n  y\nb: |2\n   x\nc: |+\n  x\n\nd: "x \\ny"\n',
        ),
        ([2.0, 0.5, 1e6, 1234567.0, 1e-5], "- 2\n- 0.5\n- 1e+06\n- 1.234567e+06\n- 1e-05\n"),
        ({"k" * 129: {1: "x\n"}}, f"? {'k' * 129}\n: 1: |\n    x\n"),
        ("🙂", '"\\U0001F642"\n'),
    ],
)
def test_values_are_written_as_go_writes_them(value, text):
    assert dump(value) == text


def test_keys_are_in_natural_order():
    keys = [2, "_a", "1", "B", "a", "a.b", "a2", "a10", "ab"]
    assert sorted_keys(dict.fromkeys(reversed(keys))) == keys


# Like Go's writer, ours gives a block that starts with a tab no indentation indicator, so it can't be read.
TEXTS = st.text(" \n\t-:#'\"\\a1.?|é\x85", max_size=6).filter(
    lambda text: not (text.startswith("\t") and "\n" in text)
)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.recursive(
        TEXTS | st.integers(-9, 9) | st.none(),
        lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner),
        max_leaves=6,
    )
)
def test_what_is_written_reads_back(value):
    assert is_equal(load(dump(value)), value)
