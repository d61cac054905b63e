import pymupdf
import pytest

from tests.support.pdfs import write


def write_with_script(page, before, script, after, rise=4, size=7):
    write(page, after, write(page, script, write(page, before), 200 - rise, size))


@pytest.mark.parametrize(
    ("before", "script", "after", "text"),
    [
        ("the sediment", "14", " in the bay", "the sediment 14 in the bay"),
        ("by Quillfeather", "1,2", "", "by Quillfeather 1,2"),
        ("by Li", "3-5", ", who", "by Li 3-5, who"),
        ("at the café", "7", ".", "at the café 7."),
        ("says NASA", "112", "", "says NASA 112"),
        ("", "1", "Department of Physics", "1 Department of Physics"),
        ("of 40 km", "2", " in all", "of 40 km2 in all"),
        ("a fee of 500", "1", " a month", "a fee of 500¹ a month"),
        ("up to 2", "31", " rows", "up to 2³¹ rows"),
        ("about 1.5 x 10", "-3", " mg", "about 1.5 x 10⁻³ mg"),
        ("12.50", "2,3", "", "12.50²,³"),
        ("up to 2", "32", "-1", "up to 2³²-1"),
        ("at 10", "6", "/100 ml", "at 10⁶/100 ml"),
        ("a 2048", "2", " grid", "a 2048² grid"),
        ("only $4.", "50", " each", "only $4.50 each"),
        ("see Table 3.", "7", " We", "see Table 3.⁷ We"),
    ],
)
def test_a_raised_number_is_no_part_of_the_word_or_number_beside_it(page, read, before, script, after, text):
    write_with_script(page, before, script, after)
    assert read(page).text == text


def test_it_may_be_as_large_as_the_word(page, read):
    write_with_script(page, "the sediment", "14", "", size=11)
    assert read(page).text == "the sediment 14"


@pytest.mark.parametrize(("rise", "size"), [(0, 11), (0, 8), (-2, 7)])
def test_a_number_on_or_under_the_line_is_part_of_its_word(page, read, rise, size):
    write_with_script(page, "pure CO", "2", " gas", rise, size)
    assert read(page).text == "pure CO2 gas"


@pytest.mark.parametrize("angle", [90, 270])
def test_a_line_that_runs_up_or_down_has_no_raised_numbers(page, read, angle):
    write(page, "sha256 and 10base", baseline=400, rotate=angle)
    assert read(page).text == "sha256 and 10base"


@pytest.mark.parametrize(("rise", "text"), [(4, "It fell in 2019 12"), (0, "It fell in 201912")])
def test_a_raised_number_is_no_part_of_a_year(page, read, rise, text):
    write(page, "12", write(page, "It fell in 2019"), 200 - rise, size=8)
    assert read(page).text == text


def test_digits_between_two_powers_stay_on_the_line(page, read):
    between = write(page, "-10", write(page, "3", write(page, "from 10"), 196, 7))
    write(page, "5", between, 196, 7)
    assert read(page).text == "from 10³-10⁵"


def test_raised_cents_without_a_currency_are_also_spelled_as_a_price(page, read):
    write_with_script(page, "Soup 4.", "50", "")
    assert (read(page).text, read(page).spellings) == ("Soup 4.⁵⁰", "4.50")


def test_raised_digits_are_found_beside_a_picture(page, read):
    page.insert_image((300, 400, 320, 420), pixmap=pymupdf.Pixmap(pymupdf.csGRAY, (0, 0, 8, 8)))
    write_with_script(page, "up to 2", "31", " rows")
    assert read(page).text == "up to 2³¹ rows"


@pytest.mark.parametrize(("rise", "size"), [(0, 7), (-2, 7)])
def test_small_digits_on_or_under_the_line_stay_plain(page, read, rise, size):
    write(page, "2", write(page, "see 1"), 196, 7)
    write(page, "16", write(page, "base 10", baseline=300), 300 - rise, size)
    assert read(page).text.split() == ["see", "1²", "base", "1016"]
