import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connector.index.query.marks import SNIPPET_CHARACTERS, Marker, highlight
from connector.index.query.syntax import parse_query
from connector.language.words import plain_words


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("run happiness", "Runs, runner; RUNNING happy", ["Runs", "RUNNING", "happy"]),
        ("technological", "technology", ["technology"]),
        ('"red fox"', "red hen, red\n fox, red foxes", ["red\n fox"]),
        ("conf* -other type:pdf", "pdf configure other deconf", ["configure"]),
        ("grosse cafe", "ﬁ Größe… cafe\u0301!", ["Größe", "cafe\u0301"]),
        ("京都", "東京都と京の都", ["京都"]),
        ('"b a"~1', "a x x b x x x a x b", ["a", "b"]),
        ("a-b b-c", "a b c", ["a b c"]),
        ('"over the lazy dog"', "over the hill, jumps over the", ["over the"]),
        ('"over the lazy dog"', "jumps over the\nAnnual report\n12", ["over the"]),
        ('"over the lazy dog"', "jumps over the hill", []),
        ('"the lazy dog"', "the lazy dog and the", ["the lazy dog"]),
        ("%", "4 %", []),
    ],
)
def test_what_the_query_matches_is_marked(query, text, marked):
    assert [text[start:end] for start, end in highlight(query, text)] == marked


def snippet(query, text):
    text, marks = Marker(parse_query(query)).snippet(text, "en")
    return text, [text[start:end] for start, end in marks]


def test_a_snippet_shows_where_most_terms_stand_together():
    filler = "lorem\n  ipsum " * 50
    text, marked = snippet("cat dog", f"cat {filler} dog {filler} the cat and\n\nthe dog {filler}")
    assert marked == ["cat", "dog"]
    assert "the cat and the dog" in text
    assert len(text) <= SNIPPET_CHARACTERS + 4
    assert set(text.split()) == {"…", "lorem", "ipsum", "the", "cat", "and", "dog"}


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text(st.sampled_from("aß京é\u0301\u00ad½ \n\xa0.—𝒳"), max_size=400), st.text(max_size=300))
def test_a_mark_covers_its_word_whatever_folding_does_around_it(before, after):
    assert [plain_words(word) for word in snippet("needle", f"{before} Needle {after}")[1]] == [["needle"]]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.lists(st.sampled_from([*"  \n-.,(", "red", "Reds", "fox", "dying", "die", "7", "x"]), max_size=30).map("".join),
    st.sampled_from(["red", "die fox", '"red fox"', "red-fox OR x"]),
)
def test_a_short_texts_snippet_has_all_its_marks(text, query):
    found = Marker(parse_query(query)).snippet(text, "en") or ("", ())
    marked = [" ".join(text[start:end].split()) for start, end in highlight(query, text)]
    assert [found[0][start:end] for start, end in found[1]] == marked
