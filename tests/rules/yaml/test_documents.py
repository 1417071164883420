import pytest

from tests.support import findings

GOOD = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"


def test_a_broken_document_is_placed_and_spares_the_others():
    (finding,) = findings(f"{GOOD}---\na: 1\nb: c: d\n---\n{GOOD}", "yaml/")
    assert (finding.rule, finding.file, finding.output_line) == ("yaml/syntax", "m.yaml", 6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- a", "expected an object, found a list"),
        ("# A comment.apiVersion: v1\nkind: A", "the document has no apiVersion"),
        ("apiversion: v1\nkind: A", "the document has no apiVersion; is 'apiversion' meant to be it?"),
        ("apiVersion:\nkind: A", "apiVersion is empty"),
        ("apiVersion: v1\nkind: [A]", "kind is not a string"),
    ],
)
def test_a_document_that_is_no_object(text, message):
    assert [finding.message for finding in findings(text, "yaml/")] == [message]


def test_empty_documents_and_comments_are_fine():
    assert findings(f"---\n# only a comment\n---\n\n--- # another\n{GOOD}---\nnull\n", "yaml/") == []
