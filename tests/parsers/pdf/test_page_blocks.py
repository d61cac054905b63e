import textwrap

import pymupdf
import pytest

from connector.blocks.types import Code, Heading, ListItem, Note, Paragraph, Table
from connector.parsers.base import Input
from connector.parsers.pdf.page_blocks import read_blocks
from tests.support.pdfs import make_scan, write, write_ruled_table

PROSE = "The committee met in the old hall and went through the accounts for the year before noon. " * 3


@pytest.fixture
def blocks(tmp_path):
    def blocks(page):
        page.parent.save(tmp_path / "a.pdf")
        return read_blocks(Input(tmp_path / "a.pdf"), [1])[1]

    return blocks


def test_a_page_has_headings_paragraphs_lists_code_and_notes(page, blocks, capfd):
    write(page, "Minutes", baseline=100, size=20)
    page.insert_text((72, 130), textwrap.wrap(PROSE, 80))
    for at, (left, marker, text) in enumerate([(72, "1.", "Dues"), (100, "-", "Yachts"), (72, "2.", "Berths")]):
        write(page, marker, left, 220 + 14 * at)
        write(page, text, left + 24, 220 + 14 * at)
    write(page, "if tide:", baseline=300, font="cour")
    write(page, "sail()", 72 + 4 * 6.6, 313, font="cour")
    page.draw_line((72, 400), (300, 400))
    page.add_text_annot((400, 400), "Check with the treasurer")
    assert blocks(page) == [
        Heading("Minutes"),
        Paragraph(PROSE.strip()),
        ListItem("Dues", number=1),
        ListItem("Yachts", level=1),
        ListItem("Berths", number=2),
        Code("if tide:\n    sail()"),
        Note("Check with the treasurer"),
    ]
    assert capfd.readouterr().out == ""


def test_rules_part_the_cells_in_whatever_order_they_are_drawn(page, blocks):
    rows = (("Part", "Fault", "Action"), ("Keel", "", "Paint\nit again"), ("Mast\nand boom", "Rot", ""))
    write(page, "Before the table", baseline=150)
    write_ruled_table(page, rows)
    write(page, "After the table", baseline=400)
    unwrapped = tuple(tuple(cell.replace("\n", " ") for cell in row) for row in rows)
    assert blocks(page) == [Paragraph("Before the table"), Table(unwrapped), Paragraph("After the table")]


def test_texts_that_nearly_touch_are_parted_at_the_rule(page, blocks):
    write_ruled_table(page, [["", ""], ["Keel", "Bent"]])
    write(page, "Fault", write(page, "Part", 172 - 2 - pymupdf.get_text_length("Part"), 214) + 4, 214)
    assert sorted(blocks(page)[0].rows) == [("Keel", "Bent"), ("Part", "Fault")]


def test_a_frame_around_text_is_no_table(page, blocks):
    page.draw_rect((60, 100, 540, 200))
    page.draw_line((60, 125), (540, 125))
    write(page, "A warning", baseline=118)
    page.insert_text((72, 145), textwrap.wrap(PROSE, 80))
    assert blocks(page) == [Paragraph("A warning"), Paragraph(PROSE.strip())]


def test_a_scanned_page_is_left_to_the_index(tmp_path):
    assert read_blocks(Input(make_scan(tmp_path / "scan.pdf", ["Scanned"])), [1]) == {}
