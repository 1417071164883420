import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.model import Key, KubeVersion, format_path
from harness.model.paths import dig, leaves, merged, select
from harness.model.patterns import matches

json_values = st.recursive(
    st.none() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=12,
)


def test_paths_are_spelled_as_the_server_spells_them():
    assert format_path(("spec", "containers", 0, "name")) == "spec.containers[0].name"
    assert format_path(("metadata", "labels", "a.b/c")) == "metadata.labels[a.b/c]"
    assert format_path(("data", Key("level"))) == "data[level]"


@given(json_values)
def test_every_leaf_is_found_at_its_path(value):
    assert all(dig(value, *path) == leaf for path, leaf in leaves(value))


def test_select_skips_what_has_another_shape():
    body = {"a": [{"b": 1}, None, "x", {"b": None}, {"b": 0}]}
    assert list(select(body, "a", "*", "b")) == [(("a", 0, "b"), 1), (("a", 4, "b"), 0)]


def test_maps_merge_and_lists_replace():
    assert merged({"a": {"b": 1, "c": [1]}}, {"a": {"c": [2]}}) == {"a": {"b": 1, "c": [2]}}


@given(st.text("ab*[]", max_size=6), st.text("ab[]", max_size=6))
def test_a_pattern_has_only_the_star(pattern, text):
    expression = ".*".join(map(re.escape, pattern.split("*")))
    assert matches(pattern, text) == bool(re.fullmatch(expression, text))


@pytest.mark.parametrize(
    ("typed", "full"),
    [
        ("1.30", "v1.30.0"),
        ("v1.30.2", "v1.30.2"),
        ("1.30.2-eks-1234", "v1.30.2-eks-1234"),
        ("1.30.x", "v1.30.0"),
    ],
)
def test_versions_as_people_type_them(typed, full):
    version = KubeVersion.parse(typed)
    assert (str(version), version.full) == ("1.30", full)


@pytest.mark.parametrize("typed", ["1.3", "1.99", "2.0", "latest", "1", ""])
def test_unknown_versions_are_refused(typed):
    with pytest.raises(ValueError, match="Kubernetes version"):
        KubeVersion.parse(typed)


@given(
    st.from_regex(r"v?1\.[1-3][0-9](\.[0-9]{1,2})?([-+][a-z0-9.]{0,5})?", fullmatch=True)
    | st.text(max_size=8)
)
def test_a_version_is_refused_or_reads_back(typed):
    try:
        version = KubeVersion.parse(typed)
    except ValueError as error:
        assert "Kubernetes version" in str(error)
    else:
        assert KubeVersion.parse(version.full) == version
