import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from Stemmer import algorithms

from connector.language.analysis import analyze, chunk_tokens
from connector.language.analyzed import Analyzed
from connector.language.folding import fold
from connector.language.stemming import stem, stemmed_as
from connector.language.words import chunked, cut, cut_figures, split_name


@pytest.mark.parametrize(
    ("text", "words", "aliases"),
    [
        ("GROẞE İstanbul ΟΔΌΣ мой co\u00adop ﬁn isn’t", "grosse istanbul οδοσ мой coop fin isn t", ""),
        ("C++11, C# and a+b in x.html#top", "c++ 11 c# and a b in x html top", ""),
        ("1,00,000 1'000.50 0.125 1,2,3", "100000 1000 .50 0 .125 1 2 3", ""),
        ("PX-4471-B 1-2 12.3 FY2018", "px 4471 b 1 2 12 .3 fy2018", "~px4471b ~2018"),
        ("BE68 5390 0754 7034 with", "be68 5390 0754 7034 with", "~be68539007547034 ~be68539007547034with"),
        ("Müller rainfall¹ 10³", "muller rainfall 10 3", "~mueller"),
        ("10⁻⁵ s⁻¹ rainfall¹⁻³ Cl⁻", "10 5 s 1 rainfall cl", ""),
        ("関東。\n「京都」 ﾃﾞｰ \u1112\u1161\u11ab", "関 東 ¦ 京 都 ¦ デ ー 한", ""),
    ],
)
def test_a_text_gives_its_words_and_their_other_spellings(text, words, aliases):
    tokens = analyze(text, "en")
    assert (tokens.words.split(), tokens.aliases.split()) == (words.split(), aliases.split())


PIECES = st.sampled_from([*"aB1.,-'_/+# \n§²⁻éЖж東ｶﾞ。\u3099\u00ad", "000", "12", "ing", "x9"])


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(PIECES, max_size=12).map("".join), st.sampled_from(["en", "de"]))
def test_the_quick_ways_give_the_tokens_that_cutting_does_and_each_has_its_place(text, language):
    pieces = [piece for chunk in chunked(text).split() for piece in cut(chunk)[0]]
    page = Analyzed(text, language)
    assert page.words == [fold(piece.text) for piece in pieces]
    assert page.stems == [stem(piece.text, language) for piece in pieces]
    assert all(0 <= start < end <= len(text) for start, end in map(page.span, range(len(page.words))))


FIGURES = st.sampled_from([*"0123456789..,,'-/_+#", ".000", ",125", "192.", "2024", ",45"])


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(FIGURES, max_size=9).map("".join))
def test_figures_cut_by_their_shape_have_the_words_and_aliases_of_cutting_them(chunk):
    assert cut_figures(chunk) == tuple(" ".join(piece.text for piece in pieces) for pieces in cut(chunk))


CODES = st.sampled_from([*"ab1-/_.,'", "000", "2024", "fy", "notes", "running"])


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(CODES, min_size=1, max_size=12).map("".join))
def test_codes_and_paths_have_the_words_stems_and_aliases_of_cutting_them(chunk):
    pieces, aliases = cut(chunk)
    assert [tokens.split() for tokens in chunk_tokens(chunk, "en")] == [
        [piece.text for piece in pieces],
        [stem(piece.text, "en") for piece in pieces],
        [f"~{alias.text}" for alias in aliases],
    ]


def test_every_snowball_language_is_stemmed():
    assert [name for name in algorithms() if not stemmed_as(name) and "porter" not in name] == []


def test_a_word_is_stemmed_by_its_own_script():
    assert [stem(word, "ru") for word in ("договоры", "packages")] == ["договор:ru", "packag"]


def test_a_name_is_split_where_its_case_or_kind_of_character_changes():
    assert split_name("XMLParserNotes2024v2_ÜberPlan.PDFs") == "XML Parser Notes 2024 v 2_Über Plan.PDFs"
