from hypothesis import given
from hypothesis import strategies as st

from harness.snapshot.text_search import TextSearch

letters = st.sampled_from("aaaab^]-\\\n")


@given(st.text(letters, max_size=30), st.lists(st.text(letters, max_size=6)), st.integers(0, 10))
def test_every_occurrence_is_found(text, others, start):
    wanted = {*others, text[start : start + 4], text[start : start + 7]}
    expected = [
        (at, one) for one in wanted for at in range(len(text)) if one[3:] and text.startswith(one, at)
    ]
    assert sorted(TextSearch(wanted).occurrences(text)) == sorted(expected)
