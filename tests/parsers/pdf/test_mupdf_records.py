import pymupdf

from connector.parsers.pdf import mupdf_lines, mupdf_records, mupdf_text
from connector.parsers.pdf.mupdf_records import BOUND, UNPACKED, agrees
from tests.support.pdfs import write


def test_the_installed_mupdf_is_read_the_fast_way():
    assert mupdf_records.records() is UNPACKED


def test_another_layout_is_noticed():
    assert not agrees(UNPACKED._replace(line=mupdf_records._unpacker("8x 4f 4x 2P 8x P")))


def test_both_ways_give_the_same_page(page, read, monkeypatch):
    write(page, "Tides", baseline=100, font="hebo")
    write(page, "3", write(page, "The harbour is dredged in every spring by the board", baseline=130), 126, size=7)
    for row in (1, 2):
        write(page, "Monday", baseline=150 + 14 * row)
        write(page, "4.2", 200, 150 + 14 * row)
    page.insert_image(pymupdf.Rect(0, 0, 9, 9), pixmap=page.get_pixmap(dpi=5))
    fast = read(page)
    for module in (mupdf_lines, mupdf_text):
        monkeypatch.setattr(module, "records", lambda: BOUND)
    assert read(page) == fast
    assert (fast.heading, "board 3" in fast.text, "Monday\t4.2" in fast.text) == ("Tides", True, True)
