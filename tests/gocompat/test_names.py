import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.gocompat import names


@pytest.mark.parametrize(
    ("syntax", "good", "bad"),
    [
        (names.is_dns_label, ["a", "1-a", "a--b", "a" * 63], ["", "-a", "a-", "A", "a.b", "a\n", "a" * 64]),
        (names.is_dns1035_label, ["a1"], ["1a"]),
        (names.is_dns_subdomain, ["a.b-c", "a" * 253], ["a..b", "a.", "a.-b", "a_b", "a" * 254]),
        (names.is_wildcard_subdomain, ["*.a.b"], ["*", "a.*.b", "a.b"]),
        (names.is_qualified_name, ["A_b.c", "a.b/C"], ["", "/a", "a/", "A/b", "a/b/c", "a/" + "b" * 64]),
        (names.is_label_value, ["", "1.0_A"], ["1.0+a", "a.", "a" * 64]),
        (names.is_config_key, [".env", "a..b", "-"], ["", ".", "..a", "a/b"]),
        (names.is_port_name, ["h2", "a" * 15], ["80", "a--b", "a" * 16, ""]),
        (names.is_path_segment, ["system:A b", "..."], [".", "..", "a/b", "100%"]),
    ],
    ids=lambda value: getattr(value, "title", ""),
)
def test_forms(syntax, good, bad):
    assert [text for text in good + bad if syntax(text)] == good
    assert not syntax(1)


def test_a_problem_says_what_to_change():
    assert "64 characters long" in names.is_label_value.problem("a" * 64)
    assert "lower-case" in names.is_dns_label.problem("A")


@given(st.text("ab1-._/A", max_size=8))
def test_a_subdomain_is_labels_joined_by_dots(text):
    assert names.is_dns_subdomain(text) == all(map(names.is_dns_label, text.split(".")))
