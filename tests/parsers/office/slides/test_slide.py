import subprocess

import pptx
import pytest
from pptx.util import Inches

from connector import get_parser
from connector.blocks.types import Heading, ListItem, Note, Table
from connector.parsers.office.slides import PptxParser
from tests.support import needs
from tests.support.parsing import run

ROWS = (("Name", "Debit", "Credit"), ("Both", "", "700"), ("", "500", ""))


def deck(path):
    presentation = pptx.Presentation()
    slide = presentation.slides.add_slide(presentation.slide_layouts[1])
    slide.shapes.title.text = "Cash"
    body = slide.placeholders[1].text_frame
    body.text = "rainfall"
    citation = body.paragraphs[0].add_run()
    citation.text = "12"
    citation.font._element.set("baseline", "30000")
    inner = body.add_paragraph()
    inner.text, inner.level = "inner", 1
    table = slide.shapes.add_table(3, 3, Inches(1), Inches(4), Inches(6), Inches(2)).table
    table.cell(1, 0).merge(table.cell(1, 1))
    for row, cells in enumerate(ROWS):
        for column, text in enumerate(cells):
            table.cell(row, column).text = text
    slide.notes_slide.notes_text_frame.text = "Speak up"
    presentation.save(path)
    return path


def test_a_slide_has_its_title_bullets_table_and_notes(tmp_path):
    (page,) = run(PptxParser(), deck(tmp_path / "deck.pptx")).pages
    bullets = [ListItem("rainfall¹²"), ListItem("inner", 1)]
    assert page.blocks == [Heading("Cash"), *bullets, Table(ROWS), Note("Speak up", "speaker")]
    assert page.markdown.endswith("> **Speaker notes:** Speak up")


@pytest.mark.parametrize("suffix", ["ppt", "odp"])
def test_so_has_the_slide_that_libreoffice_saves(tmp_path, suffix):
    office = [needs.program("soffice", "libreoffice-impress"), f"-env:UserInstallation={tmp_path.as_uri()}"]
    arguments = ["--headless", "--convert-to", suffix, deck(tmp_path / "deck.pptx")]
    subprocess.run([*office, *arguments], cwd=tmp_path, check=True, capture_output=True, timeout=120)
    title, first, _, *rest = run(get_parser(suffix), tmp_path / f"deck.{suffix}").pages[0].blocks
    assert (title, first.text, rest) == (Heading("Cash"), "rainfall¹²", [Table(ROWS), Note("Speak up", "speaker")])
