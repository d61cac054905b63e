from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from connector import get_parser
from connector.blocks.types import Code, Heading, ListItem, Note, Paragraph, Table
from connector.content.sections import Sections
from connector.model import Page
from connector.parsers.markup.html_text import write_html
from tests.support.parsing import run

MERGED = """<table><caption>Ledger</caption>
<tr><th rowspan=2>Name<th colspan=2>Amount<th rowspan=2>Balance
<tr><th>Debit<th>Credit
<tr><td rowspan=2><p>Acme</p><p>Ltd</p><td>500<td>&nbsp;<td><div>9500</div>
<tr><td><td>700<td>10200</table>"""
ROWS = (
    ("Name", "Amount", "", "Balance"),
    ("", "Debit", "Credit", ""),
    ("Acme Ltd", "500", "", "9500"),
    ("", "", "700", "10200"),
)


@pytest.fixture
def pages(tmp_path):
    def pages(text, parser="html", **options):
        (path := tmp_path / "page").write_text(text)
        result = run(get_parser(parser, **options), path)
        assert result.failure is None
        return result.pages

    return pages


@pytest.mark.parametrize("options", [{}, {"page_class": "page"}])
def test_merged_cells_keep_the_others_in_their_columns(pages, options):
    assert pages(f'<div class="page">{MERGED}</div>', **options)[0].blocks == [Paragraph("Ledger"), Table(ROWS, 2)]


def test_a_mail_keeps_a_table_inside_the_tables_that_lay_it_out(pages):
    mail = EmailMessage()
    mail["Subject"] = "Statement"
    mail.set_content("Dear Ann")
    html = f"<table><tr><td></td><td><table><tr><td><h1>Dear Ann</h1><p>Hello</p>{MERGED}</table></td></table>"
    mail.add_alternative(html, subtype="html")
    (page,) = pages(mail.as_string(), "eml")
    assert page.blocks[1:] == [Heading("Dear Ann"), Paragraph("Hello"), Paragraph("Ledger"), Table(ROWS, 2)]


def test_a_long_table_is_cut_between_rows_and_repeats_its_header(pages):
    rows = [(f"Firm {n}. Of long standing", "", str(n)) for n in range(600)]
    body = "".join("<tr><td>" + "<td>".join(row) for row in rows)
    found = pages(f"<table><tr><th>Name<th>Debit<th>Credit{body}</table><p>After")
    tables = [page.blocks[0] for page in found]
    assert len(tables) > 2
    assert {table.rows[0] for table in tables} == {("Name", "Debit", "Credit")}
    assert [row for table in tables for row in table.rows[1:]] == rows
    assert all(page.text.startswith("Name\tDebit\tCredit\nFirm") and len(page.text) <= 4000 for page in found)


@pytest.mark.parametrize("options", [{}, {"page_class": "page"}])
@pytest.mark.parametrize("hidden", ["hidden", 'style="color: red; DISPLAY : none"'])
def test_a_hidden_cell_takes_no_column_and_its_text_follows_the_row(pages, options, hidden):
    rows = (
        f"<tr><th {hidden}>Id<th>Name<th>Debit<th>Credit"
        f"<tr><td {hidden}>17<td rowspan=2>Acme<td>500<td>20"
        f"<tr><td {hidden}>18<td {hidden}><td>700<td>30"
        f"<tr><td {hidden}>Folded<td {hidden}>1<td {hidden}>2"
    )
    [page] = pages(f'<div class="page"><table>{rows}</table></div>', **options)
    assert page.text == "Name\tDebit\tCredit\tId\nAcme\t500\t20\t17\n\t700\t30\t18\nFolded\t1\t2"


@pytest.mark.parametrize(
    ("rows", "shown"),
    [
        (
            "<tr><td rowspan=2>Acme<td hidden>17<td>5<td hidden>90<tr><td hidden>18<td>6<td hidden>91",
            "Acme|5|17|90\n|6|18|91",
        ),
        ("<tr><td>Acme<td hidden>17<td>5<td hidden>90<tr><td colspan=3>Sum<td hidden>90", "Acme|5|17|90\nSum|||90"),
        ('<tr><td style="display:none;display:table-cell">Acme<td hidden>17<td>5<td hidden>90', "Acme|5|17|90"),
        ("<tr><td hidden=until-found>Acme<td hidden>17<td>5<td hidden>90", "Acme|5|17|90"),
    ],
)
def test_a_hidden_value_stays_under_its_hidden_name(pages, rows, shown):
    [page] = pages(f"<table><tr><th>Name<th hidden>Id<th>Price<th hidden>Cost{rows}</table>")
    assert page.text.replace("\t", "|") == f"Name|Price|Id|Cost\n{shown}"


TAGS = ["table", "tr", "td", "td colspan=3", "th rowspan=2", "thead", "p", "h2", "ul", "li", "pre", "br", "caption"]
MARKUP = [f"<{tag}>" for tag in TAGS] + [f"</{tag}>" for tag in ("table", "tr", "td", "p", "h2", "ul", "pre")]


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.lists(st.tuples(st.sampled_from(MARKUP), st.integers(0, 3)), max_size=40))
def test_any_markup_keeps_each_word_once_and_in_order(pieces):
    words = [[f"w{at}x{n}" for n in range(count)] for at, (_, count) in enumerate(pieces)]
    sections = []
    flow = Sections(sections.append, 40)
    write_html("".join(f"{tag} {' '.join(own)} " for (tag, _), own in zip(pieces, words, strict=True)), flow)
    flow.cut()
    assert [word for section in sections for word in section.text.split()] == [word for own in words for word in own]
    for section in sections:
        markdown = Page(1, **section._asdict()).markdown
        assert all(word in markdown for word in section.text.split())


def test_huge_spans_cost_no_room(pages):
    body = "".join(f"<tr><td colspan=1000 rowspan=0>a{n}<td>b{n}" for n in range(1500))
    found = pages(f"<table>{body}</table>")
    assert sum(len(page.text) for page in found) < 100 * 3000
    assert len({word for page in found for word in page.text.split()}) == 3000


def test_lists_code_and_footnotes_are_marked(pages):
    html = (
        '<h2>Steps</h2><ol start=3><li><p>mix<ul><li>well</ul><li>bake</ol><pre> a\n  b</pre><p role="doc-footnote">x'
    )
    steps = [ListItem("mix", 0, 3), ListItem("well", 1), ListItem("bake", 0, 4)]
    assert pages(html)[0].blocks == [Heading("Steps", 2), *steps, Code(" a\n  b"), Note("x", "footnote")]


def test_markdown_comes_out_as_it_went_in(pages):
    text = (
        "## Steps\n\nSome \\*text\\*\n\n3. mix\n   - well\n\n| a | b |\n| --- | --- |\n|  | x\\|y |\n\n```\ncode\n```"
    )
    assert pages(text, "markdown")[0].markdown == text


@pytest.mark.parametrize("parser", ["html", "markdown"])
def test_ruby_does_not_split_its_word_and_its_reading_is_still_searched(pages, parser):
    (page,) = pages("町の<ruby>図<rp>(</rp><rt>と</rt><rp>)</rp>書<rt>しょ</rt>館<rt>かん</rt></ruby>へ", parser)
    assert (page.text, page.spellings) == ("町の図書館へ", "としょかん")


def test_raised_numbers_stay_apart_from_their_words(pages):
    html = 'rainfall<sup><a href="#n">12</a></sup>, silt<span style="vertical-align: super">3</span>, H<sub>2</sub>O'
    assert pages(html + ", 1<sup>st</sup>")[0].text == "rainfall¹², silt³, H2O, 1st"


@pytest.mark.parametrize("value", ["<table><tr><td>700<td>due</table>", "<h4>700</h4>due"])
def test_a_table_or_heading_in_a_cell_stays_under_a_header_that_is_not_marked(pages, value):
    (page,) = pages(f"<table><tr><td>Name<td>Debit<td>Credit<tr><td>Acme<td><td>{value}<tr><td>Bee<td>5<td></table>")
    assert page.text == "Name\tDebit\tCredit\nAcme\t\t700 due\nBee\t5"
