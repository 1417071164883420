from harness.template.sourcemap.align import Aligner
from harness.template.sourcemap.budget import Budget
from harness.template.sourcemap.traced_values import ANY_TEXT, ONE_LINE, Piece


def writers(texts, real):
    """For each character, the number of the piece that wrote it, or `?`."""
    found = Aligner([[Piece(text, None, index) for index, text in enumerate(texts)]], Budget(1000)).align(
        real
    )
    pieces = [found[0].piece_at(offset) for offset in range(len(real))] if found else []
    return "".join(str(piece.origin) if piece else "?" for piece in pieces)


def test_a_hole_takes_what_the_known_text_leaves():
    assert writers(["a", ANY_TEXT, "b", ANY_TEXT], "axxbz") == "01123"


def test_known_text_that_fits_in_two_places_explains_neither():
    assert writers(["a", ANY_TEXT, "b", ANY_TEXT, "c"], "axbxbzc") == "01???34"


def test_other_text_does_not_align():
    assert writers(["a", ANY_TEXT, "b", ANY_TEXT, "c"], "axc") == ""
    assert writers(["ab", ANY_TEXT, "bc"], "abc") == ""


def test_each_of_many_documents_is_found_in_a_few_steps():
    output = [Piece(f"---\nname: a{index}\nkey: {ONE_LINE}\n", None, index) for index in range(500)]
    aligner = Aligner([output], Budget(500 * 5))
    found = [aligner.align(f"name: a{index}\nkey: x") for index in range(500)]
    assert [each.piece_at(0).origin for (each,) in found] == list(range(500))


def test_a_hole_of_one_line_does_not_explain_two():
    assert writers(["a", ONE_LINE, "c"], "ax\nxc") == "0???2"
