import io

import pytest
from PIL import Image, ImageOps

from connector.errors import ParseError
from connector.originals.preview import can_render, render_page
from connector.parsers.base import Input
from tests.support import needs
from tests.support.pdfs import draw_glyphs, make_pdf, make_scan, new_pdf, picture_of, unreadable_by_pymupdf

LINE = "Harbour dues are payable monthly"


def assert_words_cover_the_ink(preview, text):
    picture = Image.open(io.BytesIO(preview.image))
    assert picture.get_format_mimetype() == preview.media_type
    assert [word.text for word in preview.words] == text.split()
    ink = ImageOps.invert(picture.convert("L")).point(lambda value: 255 * (value > 60)).getbbox()
    lefts, tops, rights, bottoms = zip(*(word.box for word in preview.words), strict=True)
    expected = [edge / size for edge, size in zip(ink, picture.size * 2, strict=True)]
    assert [min(lefts), min(tops), max(rights), max(bottoms)] == pytest.approx(expected, abs=0.012)
    return picture


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_the_words_of_a_cropped_and_turned_page_lie_on_their_ink(tmp_path, rotation):
    document = new_pdf(["other", LINE])
    document[1].set_cropbox((30, 50, 560, 700))
    document[1].set_rotation(rotation)
    document.save(tmp_path / "a.pdf")
    assert assert_words_cover_the_ink(render_page(Input(tmp_path / "a.pdf"), 2, 700, ()), LINE).width == 700


def test_the_words_of_a_scan_come_from_ocr(tmp_path):
    needs.program("tesseract", "tesseract-ocr")
    for path in make_scan(tmp_path / "a.pdf", [LINE]), unreadable_by_pymupdf(tmp_path / "b.pdf", LINE):
        assert_words_cover_the_ink(render_page(Input(path), 1, 700, ("eng",)), LINE)


def test_a_sideways_picture_is_shown_upright(tmp_path):
    needs.program("tesseract", "tesseract-ocr")
    picture_of(LINE).rotate(90, expand=True).save(tmp_path / "a.png")
    picture = assert_words_cover_the_ink(render_page(Input(tmp_path / "a.png"), 1, 600, ("eng",)), LINE)
    assert picture.height > picture.width == 600


def test_without_ocr_a_scan_is_still_shown(tmp_path):
    preview = render_page(Input(make_scan(tmp_path / "a.pdf", [LINE])), 1, 300, ("no-such-language",))
    assert (preview.words, Image.open(io.BytesIO(preview.image)).width) == ((), 300)


@pytest.mark.parametrize("number", [0, 2])
def test_a_page_that_the_file_lacks_is_an_error(tmp_path, number):
    with pytest.raises(ParseError, match=f"no page {number}"):
        render_page(Input(make_pdf(tmp_path / "a.pdf", [LINE])), number, 300, ())


def test_only_pdfs_and_pictures_can_be_rendered():
    assert [can_render(kind) for kind in ("application/pdf", "image/tiff", "image/svg+xml")] == [True, True, False]


@pytest.mark.parametrize("rotation", [0, 90, 270])
@pytest.mark.parametrize(("key", "value"), [("UserUnit", "2.5"), ("CropBox", "[-100 -60 700 900]")])
def test_words_and_comments_stay_in_place_on_a_page_with_odd_measures(tmp_path, rotation, key, value):
    document = new_pdf([LINE])
    page = document[0]
    page.add_underline_annot(page.search_for("payable")).set_info(content="Since when?", title="Ann")
    document.xref_set_key(page.xref, key, value)
    document.xref_set_key(page.xref, "Rotate", str(rotation))
    document.save(tmp_path / "a.pdf")
    preview = render_page(Input(tmp_path / "a.pdf"), 1, 700, ())
    assert_words_cover_the_ink(preview, LINE)
    assert preview.comments == (("Since when?\nAnn", pytest.approx(preview.words[3].box, abs=0.01)),)


def test_words_from_the_right_come_in_reading_order_with_their_ligatures(tmp_path):
    document = new_pdf(["Title"])
    draw_glyphs(document[0], ["م", "لا", "س", " ", "A", " ", "B", " ", "ر", "ا", "د"])
    document.save(tmp_path / "a.pdf")
    words = render_page(Input(tmp_path / "a.pdf"), 1, 300, ()).words
    assert [word.text for word in words] == ["Title", "دار", "A", "B", "سلام"]
