import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from harness.gocompat.yaml import load
from harness.snapshot.layout import CaseKey, from_files, to_files
from harness.snapshot.serializer import canonical_json, to_yaml

AWKWARD = [
    *" \n\n\t:#-'\"\\|>?a1.=<~%\r\x85\u2028é😀",
    "---",
    "...",
    "yes",
    "<<",
    "0x1",
    "1e3",
    "all",
    "x" * 300,
]
texts = st.text() | st.lists(st.sampled_from(AWKWARD), max_size=6).map("".join)
fractions = st.floats(allow_nan=False, allow_infinity=False).filter(lambda n: n % 1 or abs(n) >= 1e21)
scalars = st.none() | st.booleans() | st.integers(-(2**63), 2**63) | fractions | texts
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
)
bodies = st.dictionaries(texts | st.just("kind"), values, max_size=3)


@given(st.dictionaries(texts, values, max_size=4))
@example({"\\'": "\ufdd0\t", "\\uFDD1": None})
@example({"\\'": None, "\\uFDD0": None})
def test_what_is_written_reads_back_the_same_in_go_and_in_python(value):
    text = to_yaml(value)
    assert canonical_json(load(text)) == canonical_json(value)
    assert canonical_json(yaml.safe_load(text)) == canonical_json(value)


@given(
    st.lists(bodies.map(canonical_json), min_size=1, max_size=3).flatmap(
        lambda pool: st.dictionaries(
            st.builds(CaseKey, texts, st.sampled_from(["1.30", "1.34"])),
            st.lists(st.sampled_from(pool), max_size=3).map(sorted),
            max_size=4,
        )
    )
)
def test_a_snapshot_survives_the_round_trip_also_through_a_crlf_checkout(snapshot):
    files = to_files(snapshot)
    assert from_files(files, "web") == snapshot
    assert from_files({name: data.replace(b"\n", b"\r\n") for name, data in files.items()}, "web") == snapshot


def test_keys_are_sorted_with_identity_first():
    body = {"spec": {"b": [{"image": "x", "name": "c"}], "a": {}}, "kind": "K", "data": 1, "apiVersion": "v1"}
    assert (
        to_yaml(body)
        == "apiVersion: v1\nkind: K\ndata: 1\nspec:\n  a: {}\n  b:\n    - name: c\n      image: x\n"
    )


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("a \n\tb\n", "|\n  a \n  \tb"),
        ("a\nb", "|-\n  a\n  b"),
        ("1.30", '"1.30"'),
        ("on", '"on"'),
        ("--flag=a:b", "--flag=a:b"),
        ("\x1b[31m", '"\\u001b[31m"'),
    ],
)
def test_strings_are_plain_or_blocks_where_they_can_be(text, written):
    assert to_yaml({"k": text}) == f"k: {written}\n"
