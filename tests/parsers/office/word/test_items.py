import pytest

import connector
from connector.blocks.types import Heading, Paragraph, Table
from tests.support import needs
from tests.support.pdfs import picture_of, png
from tests.support.word import LINE, docx, lines, p, picture, r, row, table

HEADING = '<w:outlineLvl w:val="0"/>'
NEW_PAGE = "<w:pageBreakBefore/>"


def test_a_table_that_runs_over_the_page_repeats_its_header(pages):
    rows = [(f"firm{n}", "", str(n)) for n in range(40)]
    body = (row(*(p(cell, props=LINE) for cell in cells)) for cells in rows)
    first, second = pages(table(row("Name", "Debit", "Credit", props="<w:tblHeader/>"), *body))
    (start,), (rest,) = first.blocks, second.blocks
    assert start.rows[0] == rest.rows[0] == ("Name", "Debit", "Credit")
    assert [*start.rows[1:], *rest.rows[1:]] == rows
    assert "Debit" not in second.text


def test_a_row_that_starts_further_right_keeps_its_columns(pages):
    (page,) = pages(table(row("Name", "Debit", "Credit"), row("700", props='<w:gridBefore w:val="2"/>')))
    assert page.blocks == [Table((("Name", "Debit", "Credit"), ("", "", "700")))]


def test_a_table_that_only_frames_text_is_not_one(pages):
    (page,) = pages(table(row(p("Skills", props=HEADING) + p("Typing"), p("Ann"))))
    assert page.blocks == [Heading("Skills"), Paragraph("Typing"), Paragraph("Ann")]


def test_a_page_knows_the_heading_of_the_text_above_its_own(pages):
    _, second = pages(p("One", props=HEADING) + p("still one", props=NEW_PAGE) + p("Two", props=HEADING))
    assert (second.previous_heading, second.heading) == ("One", "Two")


def test_ruby_leaves_its_word_whole_and_is_searched(pages):
    ruby = f"<w:r><w:ruby><w:rt>{r('としょ')}</w:rt><w:rubyBase>{r('図書')}</w:rubyBase></w:ruby></w:r>"
    (page,) = pages(p("町の", ruby, "館"))
    assert (page.text, page.spellings) == ("町の図書館", "としょ")


@pytest.fixture
def with_scan(tmp_path):
    def with_scan(width, height):
        body = lines(1, 25) + p(picture('r:embed="scan"', width, height), props=NEW_PAGE) + p("After", props=NEW_PAGE)
        scan = png(picture_of("Warranty certificate for the boiler"))
        return docx(tmp_path / "typed.docx", body, files=[("scan", "image", "media/scan.png", scan)])

    return with_scan


def test_a_scan_in_a_typed_document_is_read_on_its_page(with_scan):
    needs.program("tesseract", "tesseract-ocr")
    documents = list(connector.parse_documents(with_scan(400, 560)))
    found = [(each["page"]["number"], each["page"]["ocr"], "Warranty" in each["content"]) for each in documents]
    assert found == [(1, False, False), (2, True, True), (3, False, False)]


def test_a_small_picture_is_not_read(with_scan):
    assert not any(each["page"]["ocr"] for each in connector.parse_documents(with_scan(100, 140)))
