import pymupdf

from connector.parsers.pdf import PyMuPdfParser
from tests.support.parsing import run
from tests.support.pdfs import add_commands, write


def test_each_half_of_a_spread_has_only_its_own_text(page, tmp_path):
    write(page, "otters", 72)
    write(page, "herons", 400)
    with pymupdf.open() as halves:
        for left in (0, 297):
            half = halves.new_page()
            half.show_pdf_page(pymupdf.Rect(150, 0, 447, 842), page.parent, clip=pymupdf.Rect(left, 0, left + 297, 842))
        halves.save(tmp_path / "halves.pdf")
    assert [page.text for page in run(PyMuPdfParser(), tmp_path / "halves.pdf").pages] == ["otters", "herons"]


def test_text_outside_a_clipping_path_is_left_out(page, read):
    write(page, "Shown", baseline=100)
    add_commands(page, "q 60 590 200 30 re W n BT /helv 11 Tf 72 600 Td (inside) Tj 0 -40 Td (below) Tj ET Q")
    assert read(page).text.split() == ["Shown", "inside"]


def test_a_line_that_a_crop_box_cuts_keeps_what_is_shown(page, read):
    write(page, "herons", write(page, "otters" + " " * 30))
    page.set_cropbox(pymupdf.Rect(0, 0, 150, 842))
    assert read(page).text == "otters"
