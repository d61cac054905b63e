import pytest

from tests.support.pdfs import write, write_in_made_font

CALIBRI = {ord(letter): width for letter, width in {"t": 335, "i": 229, "f": 305, "l": 229, " ": 226}.items()}
LIGATURES = {"tti": 856, "ti": 557, "tt": 634, "tf": 612, "ft": 611, "fi": 529}


def write_with_ligatures(page, text, meanings, widths=CALIBRI, ligature_widths=LIGATURES):
    codes, made, widths = text.encode(), {}, dict(widths)
    for code, (letters, meaning) in enumerate(meanings.items(), start=200):
        codes = codes.replace(letters.encode(), bytes([code]))
        made[code], widths[code] = meaning, ligature_widths[letters]
    write_in_made_font(page, codes, made, widths)


@pytest.mark.parametrize("meaning", ["", "\0", "\ufffd", "\ue0a3", "Ɵ", " ", "5", ";", "@", "B", "t", "f", "ti"])
def test_a_lost_ti_is_restored_in_every_word(page, read, meaning):
    text = "The irrigation station of the artist is out of time"
    write_with_ligatures(page, text, {"ti": meaning})
    assert (read(page).text, read(page).needs_ocr) == (text, False)


@pytest.mark.parametrize("meaning", ["\ufffd", "Ɵ", "8"])
def test_one_word_is_enough(page, read, meaning):
    write_with_ligatures(page, "Send the article", {"ti": meaning})
    assert read(page).text == "Send the article"


@pytest.mark.parametrize("meanings", ["\ufffd" * 6, "ƫƟƩƞŌ\ufffd", "%5>?@A"])
def test_the_other_ligatures_are_told_apart(page, read, meanings):
    text = "A letter on setting up the office station platform"
    write_with_ligatures(page, text, dict(zip(LIGATURES, meanings, strict=True)))
    assert read(page).text == text


def test_a_sound_tti_does_not_hide_a_lost_ti(page, read):
    write_with_ligatures(page, "Setting up the station", {"tti": "tti", "ti": "5"})
    assert read(page).text == "Setting up the station"


def test_ft_is_restored(page, read):
    write_with_ligatures(page, "Draft software after lunch", {"ft": "Ō"})
    assert read(page).text == "Draft software after lunch"


def test_another_font_is_judged_by_its_own_letters(page, read):
    widths = {ord("t"): 380, ord("i"): 270, ord("f"): 350, ord("l"): 260, ord(" "): 200}
    write_with_ligatures(page, "It is the national meeting", {"ti": "\ufffd"}, widths, {"ti": 625})
    assert read(page).text == "It is the national meeting"


@pytest.mark.parametrize("font", ["helv", "tiro", "cour"])
@pytest.mark.parametrize("text", ["data on the add-on we've", "McDonald isSet b2b x86ng", "Versión không Washington"])
def test_sound_words_stay(page, read, font, text):
    write(page, text.replace("x86ng", "user@host"), font=font)
    assert read(page).text == text.replace("x86ng", "user@host")


def test_an_unmapped_letter_of_another_width_is_not_guessed(page, read):
    write_in_made_font(page, b"the caf\xc8s list", {200: "\ufffd"}, CALIBRI | {200: 430})
    assert read(page).text == "the caf\ufffds list"
