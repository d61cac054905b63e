import pytest

from connector.embeddings.pieces import split


@pytest.mark.parametrize("text", ["one two three " * 90, "租赁合同" * 300, "x" * 999 + " y", "a\n\nb\tc " * 200])
def test_the_pieces_fit_and_hold_all_of_the_text(text):
    pieces = split(text, lambda part: len(part.encode()), 100)
    assert max(len(piece.encode()) for piece in pieces) <= 100
    assert "".join(pieces).replace(" ", "") == "".join(text.split())


def test_pieces_are_even_and_end_between_words():
    pieces = split("seven " * 18, len, 100)
    assert [piece.split() for piece in pieces] == [["seven"] * 9] * 2


def test_a_blank_text_has_no_pieces():
    assert split(" \n", len, 100) == []
