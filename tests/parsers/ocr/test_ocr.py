import random

import pymupdf
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from connector.model import Limits
from connector.parsers.base import Input
from connector.parsers.ocr import OcrParser
from tests.support import needs
from tests.support.parsing import run
from tests.support.pdfs import make_pdf, make_scan, picture_of, unreadable_by_pymupdf

LINE = "Harbour dues are payable monthly"
PROSE = "The quick survey of the northern harbour found that most cranes were working well. " * 4


@pytest.fixture(autouse=True)
def tesseract():
    needs.program("tesseract", "tesseract-ocr")


def snippet(text=LINE, dpi=150):
    picture = picture_of(text, dpi)
    return ImageOps.expand(picture.crop(ImageOps.invert(picture).getbbox()), dpi // 5, "white")


def read(path, **fields):
    result = run(OcrParser(), path, **fields)
    assert result.failure is None
    return [" ".join(page.text.split()) for page in result.pages]


def test_a_scan_is_read_in_the_range_asked_for(tmp_path):
    path = make_scan(tmp_path / "a.pdf", ["never read", LINE, ""])
    pages = run(OcrParser(), path, pages=range(2, 4)).pages
    assert [(page.number, page.text, page.ocr) for page in pages] == [(2, LINE, True), (3, "", True)]
    assert OcrParser().page_count(Input(path)) == 3


@pytest.mark.parametrize("angle", [90, 180, 270])
@pytest.mark.parametrize("text", [LINE, PROSE], ids=["line", "paragraph"])
def test_a_turned_picture_is_read_upright(tmp_path, text, angle):
    snippet(text).rotate(angle, expand=True).save(tmp_path / "a.png")
    assert read(tmp_path / "a.png") == [text.strip()]


def transparent(picture, ink):
    return Image.merge("LA", (Image.new("L", picture.size, ink), ImageOps.invert(picture))).convert("RGBA")


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("cmyk.jpg", lambda picture: picture.convert("CMYK")),
        ("deep.png", lambda picture: picture.convert("I").point(lambda value: value * 12 + 900).convert("I;16")),
        ("black on nothing.png", lambda picture: transparent(picture, 0)),
        ("white on nothing.png", lambda picture: transparent(picture, 255)),
        ("palette.gif", lambda picture: picture.convert("P")),
        ("negative.bmp", ImageOps.invert),
        ("lossy.webp", lambda picture: picture),
    ],
)
def test_any_kind_of_pixel_is_read(tmp_path, name, change):
    change(snippet()).save(tmp_path / name)
    assert read(tmp_path / name) == [LINE]


def test_a_mirrored_photo_is_read_as_its_exif_tag_shows_it(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 5
    snippet().transpose(Image.Transpose.TRANSPOSE).save(tmp_path / "a.jpg", exif=exif)
    assert read(tmp_path / "a.jpg") == [LINE]


def test_the_small_print_of_a_screenshot_is_read(tmp_path):
    snippet(dpi=48).save(tmp_path / "a.png")
    assert read(tmp_path / "a.png") == [LINE]


def test_the_frames_of_a_fax_are_pages_in_order(tmp_path):
    texts = ["First sheet here", "Second sheet here", "Third sheet here"]
    tall = [snippet(text, 204) for text in texts]
    first, *rest = (frame.resize((frame.width, frame.height // 2)).convert("1", dither=0) for frame in tall)
    first.save(tmp_path / "a.tif", save_all=True, append_images=rest, compression="group4", dpi=(204, 98))
    assert read(tmp_path / "a.tif") == texts


@pytest.mark.parametrize("seed", range(3))
def test_a_picture_without_text_gives_none(tmp_path, seed):
    chance = random.Random(seed)
    picture = Image.frombytes("L", (200, 150), chance.randbytes(30_000)).resize((800, 600))
    for _ in range(150):
        x, y = chance.randrange(800), chance.randrange(600)
        ImageDraw.Draw(picture).arc((x, y, x + 25, y + 30), chance.randrange(360), chance.randrange(360), 0, 3)
    picture.filter(ImageFilter.SMOOTH).save(tmp_path / "a.jpg")
    assert read(tmp_path / "a.jpg") == [""]


def test_a_huge_page_is_scaled_down_and_read(tmp_path):
    document = pymupdf.open()
    document.new_page(width=14_000, height=14_000).insert_text((1000, 3000), "Site plan north", fontsize=400)
    document.save(tmp_path / "a.pdf")
    assert run(OcrParser(megapixels=2), tmp_path / "a.pdf").pages[0].text == "Site plan north"


def test_pixels_past_the_limit_are_refused(tmp_path):
    snippet().save(tmp_path / "a.png")
    for path in tmp_path / "a.png", make_scan(tmp_path / "a.pdf", [LINE]):
        failure = run(OcrParser(), path, limits=Limits(max_pixels=10_000)).failure
        assert (failure.status, failure.remedy) == ("too_large", "raise limits.max_pixels")


def test_a_truncated_picture_fails(tmp_path):
    snippet().save(path := tmp_path / "a.png")
    path.write_bytes(path.read_bytes()[:1000])
    assert "incomplete" in run(OcrParser(), path).failure.message


def test_passwords_and_the_second_engine_serve_ocr_too(tmp_path):
    locked = make_pdf(tmp_path / "a.pdf", [LINE], encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="key")
    assert run(OcrParser(), locked).failure.status == "encrypted"
    assert read(locked, passwords=("key",)) == [LINE]
    assert read(unreadable_by_pymupdf(tmp_path / "b.pdf", LINE)) == [LINE]


def test_what_is_missing_is_named_with_its_package(monkeypatch, tmp_path):
    assert OcrParser().unavailable() is None
    assert OcrParser(("eng+xyz_old",)).unavailable().endswith("for xyz_old: apt install tesseract-ocr-xyz-old")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert OcrParser().unavailable() == "install Tesseract: apt install tesseract-ocr"


@pytest.mark.parametrize("options", [{"languages": ()}, {"dpi": 0}, {"megapixels": 0}])
def test_impossible_options_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        OcrParser(**options)
