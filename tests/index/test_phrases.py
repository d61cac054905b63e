"""Words that are typed in a row find the page that has them so, whatever punctuation it has among them."""

import csv
from codecs import iterdecode

import pytest

from connector.api.spreadsheet import csv_lines
from connector.index.query.marks import highlight
from connector.index.results import Search
from tests.support.indexed import found, make_file, ranked

pytestmark = pytest.mark.parametrize("library", ["embedded", "server"], indirect=True)

FILLER = "lorem ipsum dolor sit amet " * 30
PAGES = {
    "version": "Release 4.7.2 patched",
    "table": f"Release 4 7 2 patched {FILLER}",
    "dose": "Take 0.5 mg twice every day, for 287,63 euros",
    "width": "The canvas is 12.5cm wide",
    "heading": f"9.6.2 Installing the base system {FILLER}",
    "scattered": "System 2: the base, installing, installing the system base",
    "both": "3.8 keys open every door",
    "whole": "Here 8 keys open every door",
    "thousands": "It costs 10,000 dollars for each visitor or about 25,500 crowns",
    "signs": "Known issues with C++ libraries remain. Grade A+ eggs are sold here. See also § 12 of the act",
    "repeats": f"Require stats, require graphics {FILLER}",
    "reversed": "require graphics, require stats",
    "verbatim": f"This computes the singular value decomposition {FILLER}",
    "forms": "Compute the singular value decomposition, as computing singular values does",
    "pauses": "清洁地方。专业使用\n磁带介质，注意\n防火安全。纸质文档",
    "readings": "Readings " + " ".join(f"{number}.{number + 1}" for number in range(30, 42)),
}
FILES = [make_file(f"{name}.pdf", text) for name, text in PAGES.items()]


def names(places):
    return [place.partition(".")[0] for place in places]


def notes(library, query):
    return [note for note in library.search(Search(query)).notes if "as it was typed" in note]


@pytest.mark.parametrize("form", ['"{}"', "{}"])
def test_numbers_in_a_row_also_find_one_number_but_come_first_as_typed(library, form):
    for words in ("4 7 2", "release 4 7 2 patched"):
        assert names(ranked(library, form.format(words))) == ["table", "version"]
        assert notes(library, form.format(words)) == []
    cases = {"take 0 5 mg": "dose", "287 63": "dose", "12 5cm": "width"}
    cases[PAGES["readings"].replace(".", " ")] = "readings"
    assert {words: names(found(library, form.format(words))) for words in cases} == {
        words: [name] for words, name in cases.items()
    }


def test_a_few_words_never_start_inside_a_number(library):
    queries = ["63", "5 mg", '"5 mg"', '"5 mg twice every"', '"take 5 mg twice every day"', "0-5 mg", '"0/5 mg"', "000"]
    assert {query: found(library, query) for query in queries} == {query: [] for query in queries}


def test_an_exclusion_reads_numbers_as_a_hit_does_and_is_never_loosened(library):
    assert found(library, 'patched -"4 7 2"') == []
    assert names(found(library, 'euros -"5 mg twice every day"')) == ["dose"]


@pytest.mark.parametrize("form", ['"{}"', "{}"])
@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("2 installing the base system", "heading"),
        ("6 2 installing the base", "heading"),
        ("000 dollars for each visitor", "thousands"),
        ("each visitor or about 25", "thousands"),
        ("known issues with c libraries", "signs"),
        ("grade a eggs are sold", "signs"),
        ("see also 12 of the act", "signs"),
    ],
)
def test_a_passage_that_no_page_has_as_typed_is_read_loosely_with_a_note(library, form, words, name):
    assert names(ranked(library, form.format(words)))[0] == name
    assert name in names(found(library, form.format(words)))
    assert len(notes(library, form.format(words))) == 1


def test_a_passage_that_some_page_has_as_typed_is_not(library):
    for query in ('"8 keys open every door"', "8 keys open every door"):
        assert (names(found(library, query)), notes(library, query)) == (["whole"], [])
    assert found(library, '"8 keys open every door" name:both') == []


def test_a_loose_reading_keeps_the_other_conditions_and_is_marked(library):
    phrase = '"2 installing the base system"'
    assert names(found(library, f"{phrase} lorem")) == ["heading"]
    assert found(library, f"{phrase} -lorem") == found(library, f"{phrase} type:docx") == []
    (hit,) = library.search(Search(phrase)).hits
    for text, spans in ((hit.snippet, hit.highlights), (hit.text, highlight(phrase, hit.text))):
        assert [text[start:end] for start, end in spans] == [".2 Installing the base system"]


@pytest.mark.parametrize("query", ['"5 mg twice every day" euros', "5 mg twice every day"])
def test_a_loose_reading_is_marked_on_the_page_beside_other_words(query, library):
    (hit,) = library.search(Search(query)).hits
    assert ".5 mg twice every day" in [hit.text[start:end] for start, end in highlight(query, hit.text)]


def test_a_typed_sign_is_not_read_as_a_missing_one(library):
    typed = ["$5 mg twice every day", "-5 mg twice every day", "€000 dollars for each visitor"]
    typed += ["each visitor or about 25%", "grade A- eggs are sold", "known issues with C− libraries"]
    assert {words: found(library, f'"{words}"') for words in typed} == {words: [] for words in typed}
    assert names(found(library, '"... 2 installing the base system."')) == ["heading"]


def test_streamed_hits_and_their_csv_carry_the_note(library):
    for query, count in {'"5 mg twice every day"': 1, '"0.5 mg twice every day"': 0}.items():
        (hit,) = library.search_all(Search(query))
        (row,) = csv.DictReader(iterdecode(csv_lines([hit]), "utf-8-sig"))
        assert len(hit.notes) == count
        assert list(hit.notes) == hit.as_json().get("notes", []) == notes(library, query)
        assert row["notes"] == "".join(hit.notes)


def test_a_word_that_is_typed_twice_counts_twice_in_a_row(library):
    assert names(ranked(library, "require stats require graphics")) == ["repeats", "reversed"]


def test_a_passage_word_for_word_comes_before_its_other_forms(library):
    assert names(ranked(library, "computes the singular value decomposition")) == ["verbatim", "forms"]


def test_each_space_in_chinese_may_stand_for_punctuation_or_for_none(library):
    assert names(found(library, '"清洁地方 专业使用 磁带介质 注意 防火安全 纸质文档"')) == ["pauses"]
    assert found(library, '"清洁地方专业使用 磁带介质 注意 防火安全 纸质文档"') == []
