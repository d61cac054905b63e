import re

import pytest

from tests.support.pdfs import write

TEXT = "Overdraft is a fee that follows"
UNITS = {"letter": ".", "word": r"\S+ ?", "line": ".+"}


@pytest.mark.parametrize("shift", [(0, 0), (0.3, 0), (0.4, 0.4), (0.8, 0)])
@pytest.mark.parametrize("copies", [2, 4])
@pytest.mark.parametrize("unit", UNITS)
def test_text_that_is_drawn_again_for_bold_is_there_once(page, read, unit, copies, shift):
    left = 72
    for piece in re.findall(UNITS[unit], TEXT):
        for copy in range(1, copies):
            write(page, piece, left + shift[0] * copy / (copies - 1), 200 + shift[1] * (copy % 2))
        left = write(page, piece, left)
    assert read(page).text == TEXT


def test_a_paragraph_and_its_shadow_are_there_once(page, read):
    lines = ["The first line of it", "and the second line", "and then the third"]
    for shift in (1, 0):
        page.insert_text((72 + shift, 200 + shift), lines)
    assert read(page).text.splitlines() == lines


def test_one_word_may_be_drawn_again_after_its_line(page, read):
    write(page, "Pay the whole overdraft by Friday")
    write(page, "overdraft", 143.5)
    assert read(page).text == "Pay the whole overdraft by Friday"


def test_what_is_really_repeated_stays(page, read):
    page.insert_text((72, 200), ["that that is", "that that is"])
    write(page, "10", 72, 300)
    write(page, "10", 150, 300)
    assert read(page).text.split() == ["that", "that", "is"] * 2 + ["10", "10"]
