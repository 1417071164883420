import pytest

from harness.unittest.paths import BadPath, find

DOCUMENT = {
    "labels": {"a.b/c": "x", "it's": "y", 80: "z"},
    "items": [{"name": "a", "n": 1, "on": True}, {"name": "b", "n": 2.5, "v": None}, {"name": "c", "n": "3"}],
    "wanted": "b",
    "args": ["-x", "-y"],
}


@pytest.mark.parametrize(
    ("path", "values"),
    [
        ("", [DOCUMENT]),
        ("$.wanted", ["b"]),
        (".wanted", ["b"]),
        ("wanted.more", []),
        ('labels["a.b/c"]', ["x"]),
        ("labels[ 'it\\'s', '80' ]", ["y", "z"]),
        ("labels.80", ["z"]),
        ("labels[*]~", ["80", "a.b/c", "it's"]),
        ("wanted~", ["wanted"]),
        ("items[-1].name", ["c"]),
        ("items[3]", []),
        ("items[0,2].name", ["a", "c"]),
        ("items[::-2].name", ["c", "a"]),
        ("items.*.name", ["a", "b", "c"]),
        ("..name", ["a", "b", "c"]),
        ("..[?(@.n == 1)].name", ["a"]),
        ("items[?(@.name=='b')].n", [2.5]),
        ("items[?(@.n > 1)].name", ["b"]),
        ("items[?(@.n != 3)].name", ["a", "b", "c"]),
        ("items[?(@.on == 1)]", []),
        ("items[?(@.on == true || @.v == null)].name", ["a", "b"]),
        ("items[?(!(@.on) && !@.v)].name", ["c"]),
        ("items[?(@.name == $.wanted)].name", ["b"]),
        ("items[?(@.name =~ /^[ac]$/)].name", ["a", "c"]),
        ('args[?(@ == "-y")]', ["-y"]),
        ("labels[?(@['a.b/c'] == 'x')].80", ["z"]),
    ],
)
def test_a_path_selects(path, values):
    assert [match.value for match in find(DOCUMENT, path)] == values


def test_a_match_knows_its_place():
    assert find(DOCUMENT, "items[?(@.name == 'b')].n")[0].path == ("items", 1, "n")


@pytest.mark.parametrize(
    "path",
    ["a.", "a[", "a[]", "a[b.c]", "a b", "a[::0]", "a[?(@.b = 1)]", "a[?(@ =~ /(/)]", "a[?(" + "(" * 500],
)
def test_a_malformed_path_is_refused(path):
    with pytest.raises(BadPath):
        find(DOCUMENT, path)
