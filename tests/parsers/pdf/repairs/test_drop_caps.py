import pytest

from tests.support.pdfs import write

REST = ["were tended by keepers who lived", "beside them all through the year", "and rowed ashore only for bread."]


def write_paragraph(page, initial, first, order="first", lines=3):
    size = 14 * lines + 4
    left = 72 + size * 0.8

    def draw_initial():
        write(page, initial, baseline=200 + 14 * (lines - 1), size=size)

    write(page, "Chapter two", baseline=170)
    if order == "first":
        draw_initial()
    for at, line in enumerate([first, *REST]):
        write(page, line, left if at < lines else 72, 200 + 14 * at)
    if order == "last":
        draw_initial()


@pytest.mark.parametrize("order", ["first", "last"])
@pytest.mark.parametrize("lines", [1, 2, 3, 4])
@pytest.mark.parametrize(("initial", "first"), [("L", "ighthouses of the coast"), ("É", "TABLISSEMENTS of the coast")])
def test_a_large_first_letter_joins_its_word(page, read, order, lines, initial, first):
    write_paragraph(page, initial, first, order, lines)
    assert read(page).text.split() == " ".join(["Chapter two", initial + first, *REST]).split()


def test_a_letter_that_is_a_word_too_is_found_both_ways(page, read):
    write_paragraph(page, "A", "long the coast the lights")
    found = read(page)
    assert ("Along the coast" in found.text, found.spellings) == (True, "long")


def test_the_rest_of_the_page_can_show_that_it_is_a_word(page, read):
    write_paragraph(page, "A", "year of lights")
    assert "A year of lights" in read(page).text


def test_the_letter_beside_a_glossary_entry_stays(page, read):
    write_paragraph(page, "B", "Ballast is carried for stability")
    assert {"B", "Ballast"} <= set(read(page).text.split())


@pytest.mark.parametrize(("initial", "first"), [("O", "ceans of the south"), ("A", "rchers of the coast")])
def test_a_raised_first_letter_that_is_a_word_too_joins_its_own(page, read, initial, first):
    write(page, first, write(page, initial, size=24) + 2)
    assert read(page).text == initial + first
