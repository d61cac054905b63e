import pytest

from connector.content.hyphens import mend_hyphens


@pytest.mark.parametrize(
    ("printed", "mended"),
    [
        ("the informa-\ntion is", "the information\nis"),
        ("the informa\u00ad\ntion is", "the information\nis"),
        ("the informa\u2010\n\ntion, too", "the information,\ntoo"),
        ("in\u00adline", "inline"),
        ("a database, the data-\nbase", "a database, the database\n"),
        ("a command-line, the command-\nline", "a command-line, the command-line\n"),
        ("pages 10-\n12", "pages 10-\n12"),
        ("a dash -\nand more", "a dash -\nand more"),
    ],
)
def test_a_sure_spelling_stands_alone(printed, mended):
    assert mend_hyphens(printed) == (mended, "")


@pytest.mark.parametrize(
    ("divided", "likely", "other"),
    [
        ("well-\nknown", "well-known", "wellknown"),
        ("cata-\nlogue", "catalogue", "cata-logue"),
        ("Anglo-\nSaxon", "Anglo-Saxon", "AngloSaxon"),
        ("доку-\nмент", "документ", "доку-мент"),
    ],
)
def test_in_doubt_the_other_spelling_is_kept_beside_the_text(divided, likely, other):
    assert mend_hyphens(f"A {divided} case") == (f"A {likely}\ncase", other)


def test_two_divided_words_in_a_row_are_both_mended():
    assert mend_hyphens("informa-\ntion informa-\ntion")[0].split() == ["information"] * 2


def test_a_word_divided_twice_is_whole():
    assert "counterrevolution" in mend_hyphens("counter-\nrevolu-\ntion")[0].split()
