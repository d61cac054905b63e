import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from connector import Page, get_parser
from connector.blocks.markdown import to_markdown
from connector.blocks.types import Code, Heading, ListItem, Note, Paragraph, Table
from tests.support.parsing import run

GFM = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *"#*_`~|\\<>[]()!&-+=:.a1é \n\t",
    *("<b>", "</b>", "<!--", "&amp;", "&#35;", "1. ", "2) ", "---", "```", "    ", "| - |", "[a](b)", "[a]: b", "- "),
]
TEXT = st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map("".join).filter(str.strip)
SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=250)


def read(*blocks):
    """The tags that Markdown opens, and the text of each inline run. Anything but text and line breaks fails."""
    tokens = GFM.parse(to_markdown(blocks))
    runs = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for run in runs for child in run} <= {"text", "hardbreak", "strong_open", "strong_close"}
    tags = [token.tag or token.type for token in tokens if token.nesting >= 0 and token.type != "inline"]
    return tags, ["".join(child.content or " " * (child.type == "hardbreak") for child in run) for run in runs]


def shown(text):
    return " ".join(text.split())


@SEEDED
@given(TEXT)
def test_text_that_looks_like_markup_stays_text_in_every_block(text):
    assert read(Paragraph(text)) == (["p"], [shown(text)])
    assert read(Heading(text, 2)) == (["h2"], [shown(text)])
    assert read(ListItem(text)) == (["ul", "li", "p"], [shown(text)])
    assert read(ListItem(text, number=12)) == (["ol", "li", "p"], [shown(text)])
    assert read(Note(text, "comment", text)) == (["blockquote", "p"], [f"Comment on {shown(text)}: {shown(text)}"])


@SEEDED
@given(TEXT, TEXT)
def test_every_cell_stays_in_its_column(one, other):
    _, cells = read(Table(((one, "b", other), ("", other, one))))
    assert cells == [shown(one), "b", shown(other), "", shown(other), shown(one)]


@SEEDED
@given(TEXT)
def test_code_is_fenced_whatever_it_holds(text):
    assert [(token.type, token.content) for token in GFM.parse(to_markdown([Code(text)]))] == [("fence", text + "\n")]


@pytest.mark.parametrize("text", ["snake_case and R&D", "a < b, 3.5 > 2", "-5 is cold", "1.5 litres (or #2)"])
def test_ordinary_text_is_not_escaped(text):
    assert to_markdown([Paragraph(text)]) == text


def test_lists_nest_and_keep_their_numbers():
    items = [ListItem("a", 0, 9), ListItem("b", 3), ListItem("c", 0, 10), ListItem("d", 1, 4), ListItem("e", 1, 5)]
    assert to_markdown(items) == "9. a\n   - b\n10. c\n\n    4. d\n    5. e"
    assert read(*items) == (["ol", "li", "p", "ul", "li", "p", "li", "p", "ol", "li", "p", "li", "p"], list("abcde"))


def test_a_table_without_a_header_does_not_pass_its_first_row_off_as_one():
    assert to_markdown([Table((("Acme", "500"),), header=0)]) == "|  |  |\n| --- | --- |\n| Acme | 500 |"


def test_a_page_without_structure_has_its_heading_and_paragraphs():
    page = Page(1, "end of it\n2.1  Scope\none\ntwo\n\nthree", heading="2.1 Scope", header="Report")
    assert page.markdown == "end of it\n\n# 2.1 Scope\n\none  \ntwo\n\nthree"


def test_text_that_is_set_in_columns_with_spaces_keeps_them():
    table = "Name    Debit    Credit\nZebra            700"
    assert Page(1, f"Ledger\n\n{table}").blocks == [Paragraph("Ledger"), Code(table)]


def test_source_code_keeps_its_indentation(tmp_path):
    (path := tmp_path / "a.py").write_text(code := "def f(x):\n\n    return x")
    assert run(get_parser("text"), path, media_type="text/x-python").pages[0].markdown == f"```\n{code}\n```"


def test_a_sheet_of_format_1_is_a_table_only_where_no_cell_can_be_missing():
    whole = Page(1, "Name\tDebit\nAcme\t500", kind="sheet", heading="Cash")
    assert whole.blocks == [Heading("Cash"), Table((("Name", "Debit"), ("Acme", "500")), header=0)]
    assert "|" not in Page(1, "Name\tDebit\tCredit\nAcme\t500\nZebra\t700", kind="sheet").markdown
