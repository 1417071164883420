from harness.template.sourcemap.align import align
from harness.template.sourcemap.values import ANY_TEXT, ONE_LINE, Piece


def writers(texts, real):
    """For each character, the number of the piece that wrote it, or `?`."""
    found = align([[Piece(text, None, index) for index, text in enumerate(texts)]], real)
    pieces = [found[0].piece_at(offset) for offset in range(len(real))] if found else []
    return "".join(str(piece.origin) if piece else "?" for piece in pieces)


def test_a_hole_takes_what_the_known_text_leaves():
    assert writers(["a", ANY_TEXT, "b", ANY_TEXT], "axxbz") == "01123"


def test_known_text_that_fits_in_two_places_explains_neither():
    assert writers(["a", ANY_TEXT, "b", ANY_TEXT, "c"], "axbxbzc") == "01???34"


def test_other_text_does_not_align():
    assert writers(["a", ANY_TEXT, "b", ANY_TEXT, "c"], "axc") == ""
    assert writers(["ab", ANY_TEXT, "bc"], "abc") == ""


def test_a_hole_of_one_line_does_not_explain_two():
    assert writers(["a", ONE_LINE, "c"], "ax\nxc") == "0???2"
