import pytest

from tests.support.pdfs import write, write_spaced


@pytest.mark.parametrize("tracking", [0.17, 0.3, 0.6, 1.0])
@pytest.mark.parametrize("text", ["HARBOUR DREDGING NOTICE", "Annual Report 2024", "Summary", "A GUIDE TO TAX"])
def test_letter_spaced_words_are_whole(page, read, text, tracking):
    write_spaced(page, text, tracking)
    assert read(page).text.split() == text.split()


def test_words_that_only_a_gap_divides_stay_apart(page, read):
    write_spaced(page, "DUES", 0.25, left=write_spaced(page, "HARBOUR", 0.25) + 5)
    assert read(page).text == "HARBOUR DUES"


def test_kerning_may_pull_some_letters_together_again(page, read):
    left = 72
    for letter, tracking in zip("WATER SUPPLY", [0.08, 0.08, *[0.2] * 10], strict=True):
        left = write_spaced(page, letter, tracking, left)
    assert read(page).text == "WATER SUPPLY"


def test_a_spaced_word_in_a_sentence_leaves_its_neighbours_alone(page, read):
    write(page, " to be paid", write_spaced(page, "never", 0.2, write(page, "It is ", size=12)), size=12)
    assert read(page).text == "It is never to be paid"


@pytest.mark.parametrize("between", ["  ", "   "])
@pytest.mark.parametrize("render_mode", [0, 3])
def test_a_space_may_be_typed_after_each_letter(page, read, between, render_mode):
    lines = ["The invoice is due", "on 12 March 2024", "at our Lisbon office"]
    for at, line in enumerate(lines):
        write(page, between.join(map(" ".join, line.split())), baseline=200 + 14 * at, render_mode=render_mode)
    assert read(page).text.splitlines() == lines


def test_an_ocr_layer_may_place_each_spaced_word_by_itself(page, read):
    left = 72
    for word in ("quarterly", "water", "rates"):
        left = write(page, " ".join(word) + " ", left, render_mode=3) + 4
    assert read(page).text == "quarterly water rates"


@pytest.mark.parametrize(
    "text",
    ["A B C D E F G H", "levels: a b c d", "x y z w", "1 2 3 4 5 6", "Y N Y Y N Y", "M T W T F S S", "f ( x ) = a + b"],
)
def test_single_letters_that_are_no_word_stay_apart(page, read, text):
    write(page, text)
    assert read(page).text == text


@pytest.mark.parametrize("text", ["Grade A B A C E", "for i in a e i o u; do"])
def test_a_few_letters_in_a_sentence_stay_apart(page, read, text):
    write(page, text)
    assert read(page).text == text


def test_a_table_of_single_letters_keeps_its_columns(page, read):
    rows = ["Task R A C I", "Plan A R I C", "Ship C A R I"]
    for down, row in enumerate(rows):
        for across, cell in enumerate(row.split()):
            write(page, cell, 72 + 30 * bool(across) + 19 * across, 200 + 16 * down, size=11)
    assert read(page).text == "\n".join(rows).replace(" ", "\t")


@pytest.mark.parametrize("text", ["Rhythm Lynx", "FAQ"])
def test_a_spaced_word_with_rare_pairs_of_letters_is_found(page, read, text):
    write_spaced(page, text, 0.3)
    found = read(page)
    assert set(text.split()) <= set(f"{found.text} {found.spellings}".split())
