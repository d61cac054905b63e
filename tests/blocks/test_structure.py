from dataclasses import astuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connector import Page, PageContentHandler, XhtmlWriter
from connector.blocks.lines import heading_at
from connector.blocks.types import Code, Heading, ListItem, Note, Paragraph, Table
from connector.strategies.results.merging import merge_page

WORDS = st.sampled_from(["one", "two words", "p", "h1"])
LINES = st.lists(WORDS, min_size=1, max_size=3).map("\n".join)
CELL = st.sampled_from(["", "x", "y z"])
ROWS = st.lists(st.tuples(CELL, CELL, CELL).filter(any), max_size=3)
BLOCK = st.one_of(
    st.builds(Heading, WORDS, st.integers(1, 6)),
    st.builds(Paragraph, LINES),
    st.builds(Code, LINES),
    st.builds(ListItem, LINES, st.integers(0, 3), st.none() | st.integers(0, 20)),
    st.builds(Note, LINES, st.sampled_from(["note", "footnote", "comment", "speaker"])),
    st.builds(Table, ROWS.map(lambda rows: (*rows, ("a", "b", "c"))), st.integers(0, 1)),
)


def written(write):
    out = XhtmlWriter(handler := PageContentHandler())
    with out.document():
        write(out)
    return handler.pages


def page_of(*blocks, **fields):
    def write(out):
        with out.page(**fields):
            for block in blocks:
                out.block(block)

    return written(write)[0]


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.lists(BLOCK, max_size=6))
def test_blocks_come_back_from_a_page_and_from_its_copy(blocks):
    page = page_of(*blocks)
    assert page.blocks == blocks
    assert astuple(written(lambda out: out.copy_page(page))[0]) == astuple(page)


def test_plain_text_stores_no_structure():
    assert page_of(Paragraph("one\ntwo\n\nthree")).structure is None


def test_a_repeated_header_is_shown_but_is_not_part_of_the_text():
    table = Table((("Name", "Debit"), ("", "500")), repeated=True)
    page = page_of(table)
    assert (page.text, page.columns, page.blocks) == ("\t500", "Name\tDebit", [table])


def test_text_that_another_parser_adds_leaves_the_blocks_whole():
    table = Table((("Name", "Debit"), ("Acme", "500")))
    merged = merge_page(page_of(Heading("Cash"), table), Page(1, "Stamped as paid", ocr=True))
    assert merged.blocks == [Heading("Cash"), table, Paragraph("Stamped as paid")]


@pytest.mark.parametrize("structure", ["h1 zz9 t1", "h1 p:999999999*999999999", "h1 p:0"])
def test_a_structure_that_does_not_fit_loses_no_text(structure):
    assert Page(1, "a\nb\nc", structure=structure).blocks == [Heading("a"), Paragraph("b\nc")]


@pytest.mark.parametrize(
    ("word", "heading"), [("top", "Earlier"), ("First", "First"), ("middle", "First"), ("bottom", "Second")]
)
def test_text_stands_under_the_last_heading_above_it(word, heading):
    blocks = Paragraph("top"), Heading("First"), Paragraph("middle"), Heading("Second", 2), Paragraph("bottom")
    page = page_of(*blocks, previous_heading="Earlier")
    assert heading_at(page.text.index(word), page.text, page.structure, page.heading, page.previous_heading) == heading
