"""What a page's structure means for a search, on every back end."""

import pytest

from connector.index.results import Search
from tests.support.indexed import make_file

FILES = [
    make_file(
        "manual.docx",
        {"content": "preface\nFirst\nalpha", "structure": "p h1", "heading": "First"},
        {
            "content": "bravo\nSecond\ncharlie\nThird\ndelta",
            "structure": "p h1 p h2",
            "heading": "Second",
            "previous_heading": "First",
        },
        {"content": "echo", "heading": "Third"},
        {"content": "Heavy rainfall¹² on 5 m² near the ¹Department"},
    ),
    make_file(
        "ledger.docx",
        {"content": "Name\tDebit\nAcme\t500", "structure": "t1:2"},
        {"content": "Zebra\t700", "structure": "r", "columns": "Name\tDebit"},
    ),
]


def pages(index, query):
    return [hit.document["page"] for file in index.search(Search(query)).files for hit in file.hits]


@pytest.mark.parametrize(
    ("word", "heading"),
    [("preface", None), ("bravo", "First"), ("charlie", "Second"), ("delta", "Third"), ("echo", "Third")],
)
def test_a_hit_has_the_heading_above_its_match(library, word, heading):
    assert [page.get("heading") for page in pages(library, word)] == [heading]


def test_a_repeated_header_supplies_words_but_makes_no_hit(library):
    assert [page["number"] for page in pages(library, "debit")] == [1]
    assert [page["number"] for page in pages(library, "zebra debit")] == [2]


@pytest.mark.parametrize("query", ["rainfall", "m2", "department"])
def test_a_raised_number_does_not_hide_its_word(library, query):
    assert [page["number"] for page in pages(library, query)] == [4]
