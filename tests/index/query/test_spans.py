from hypothesis import given, settings
from hypothesis import strategies as st

from connector.index.query.spans import Scanner, text_spans
from connector.index.query.syntax import parse_query
from connector.language.analyzed import Analyzed
from connector.language.words import chunked

PIECES = [*"   \n-.,(’—7", "red", "Reds", "fox", "foxes", "dying", "die", "red fox", "red-dying-Foxes"]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(PIECES), max_size=30).map("".join),
    st.sampled_from(["red", "dies", '"red fox"', "red-die-fox", '"fox"']),
)
def test_scanning_finds_what_reading_the_whole_text_finds(text, query):
    (term,) = parse_query(query).terms
    assert Scanner(term).spans(chunked(text)) == set(text_spans(term, Analyzed(text, "en")))
