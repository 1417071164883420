import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.snapshot import sequences
from harness.snapshot.sequences import stretches

lines = st.lists(st.sampled_from("aaabbcdefgh"), max_size=40)


def changed_lines(old, new):
    """Checks that the stretches cover both sides, and counts the lines in those that differ."""
    found = stretches(old, new)
    assert [index for stretch in found for index in stretch.before] == list(range(len(old)))
    assert [index for stretch in found for index in stretch.after] == list(range(len(new)))
    for equal, before, after in found:
        assert not equal or [old[index] for index in before] == [new[index] for index in after]
    return sum(len(before) + len(after) for equal, before, after in found if not equal)


@pytest.mark.parametrize("limit", [0, 20, 10_000])
@given(lines, lines)
def test_stretches_cover_both_sides_whichever_method_matches_them(limit, old, new):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sequences, "_MAX_COMPARISONS", limit)
        assert bool(changed_lines(old, new)) == (old != new)


def test_every_other_line_of_a_long_text_changes():
    old, new = ([f"same {n % 150}" if n % 2 else f"{n} {tag}" for n in range(12_000)] for tag in "ab")
    assert changed_lines(old, new) == 12_000


def test_a_few_edits_among_lines_that_all_repeat():
    old = random.Random(1).choices("ab", k=12_000)
    new = ["first", *old[:3000], "a", "b", "a", *old[3000:9000], *old[9010:], "last"]
    assert changed_lines(old, new) <= 30


def test_a_new_block_that_resembles_its_neighbours_is_one_insertion():
    def panels(names):
        return [line for name in names for line in (f"title {name}", *(f"option {n}" for n in range(30)))]

    old, new = panels(range(100)), panels([*range(10), "new", *range(10, 100)])
    assert changed_lines(["a", *old, "a"], ["b", *new, "b"]) == 4 + 31


def test_a_line_that_moves_past_many_repeated_ones():
    body = [f"line {n % 7}" for n in range(6000)]
    assert changed_lines(["moved", *body], [*body, "moved"]) == 2
