"""A picture of one page of a PDF or a picture file, with the place of each word on it."""

import io
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from connector.errors import ParseError
from connector.parsers.base import Input
from connector.parsers.ocr import OcrParser
from connector.parsers.ocr import reading as ocr_reading
from connector.parsers.pdf.opening import is_pdf, open_pymupdf

if TYPE_CHECKING:
    from PIL import Image

_DRAWN_PIXELS = 16_000_000
_TALLEST = 8  # times the width


class Word(NamedTuple):
    """`box` is (left, top, right, bottom), as fractions of the picture's width and height."""

    text: str
    box: tuple[float, float, float, float]


@dataclass(frozen=True)
class Preview:
    """`words` are in reading order. A word that a hyphen divides comes as its two parts, as they are printed.

    `turn` is by how many degrees clockwise a scan was turned to stand upright.
    """

    image: bytes
    media_type: str
    words: tuple[Word, ...]
    comments: tuple[Word, ...] = ()
    turn: int = 0


def can_render(media_type: str) -> bool:
    return media_type in OcrParser.media_types


def render_page(source: Input, number: int, width: int, ocr_languages: tuple[str, ...] = ("eng",)) -> Preview:
    """Page `number`, from 1, upright and at most `width` pixels wide. Without languages, OCR is not used."""
    from connector.parsers.ocr.raster import open_raster

    words, comments, needs_ocr, inches = _text_layer(source, number) if is_pdf(source) else _Layer()
    with open_raster(source, "RGB", width / inches, _DRAWN_PIXELS) as raster:
        if not 1 <= number <= raster.count:
            raise ParseError(f"the file has no page {number}", "index it again")
        picture = raster.draw(number - 1)
    turn = 0
    if needs_ocr and ocr_languages and not (ocr := OcrParser(ocr_languages)).unavailable():
        reading = ocr.read_page(source, number)
        if reading.words:
            turn = reading.turn
            picture = picture.rotate(-turn, expand=True)
            words, comments = _merged(() if turn else words, reading), () if turn else comments
    picture.thumbnail((width, width * _TALLEST))
    return Preview(*_encoded(picture), words, comments, turn)


def turned(preview: Preview, turn: int) -> Preview:
    """The picture alone, turned clockwise by so many degrees."""
    from PIL import Image

    with Image.open(io.BytesIO(preview.image)) as picture:
        image = _encoded(picture.rotate(-turn, expand=True)) if turn else (preview.image, preview.media_type)
    return Preview(*image, (), (), turn)


class _Layer(NamedTuple):
    """A page's words and comments, whether it shows other words, and its width."""

    words: tuple[Word, ...] = ()
    comments: tuple[Word, ...] = ()
    needs_ocr: bool = True
    inches: float = 8.0


def _text_layer(source: Input, number: int) -> _Layer:
    import pymupdf

    from connector.originals.text_layer import placed_texts
    from connector.parsers.pdf.mupdf_text import drawn_layout

    try:
        with open_pymupdf(source) as document:
            if not 1 <= number <= len(document):
                return _Layer()
            page = document[number - 1]
            words, comments = (tuple(map(Word._make, each)) for each in placed_texts(page))
            drawn = drawn_layout(document, pymupdf.mupdf.fz_load_page(document.this, number - 1), number - 1)
            return _Layer(words, comments, drawn.needs_ocr, page.rect.width / 72)
    except ParseError:  # pdfium may still draw it, and if not, says why
        return _Layer()


def _merged(typed: tuple[Word, ...], reading: ocr_reading.Reading) -> tuple[Word, ...]:
    """The text layer's words, and then those that OCR found elsewhere or read differently."""

    def is_typed(word: ocr_reading.Word) -> bool:
        x, y = (word.box[0] + word.box[2]) / 2, (word.box[1] + word.box[3]) / 2
        return any(text == word.text and box[0] <= x <= box[2] and box[1] <= y <= box[3] for text, box in typed)

    return typed + tuple(Word(word.text, word.box) for word in reading.words if not is_typed(word))


def _encoded(picture: "Image.Image") -> tuple[bytes, str]:
    """Print has few colours, and is smaller and sharper as PNG."""
    data = io.BytesIO()
    if picture.getcolors(4096):
        picture.save(data, "PNG", compress_level=3, icc_profile=None)
        return data.getvalue(), "image/png"
    picture.save(data, "JPEG", quality=88, subsampling=0)
    return data.getvalue(), "image/jpeg"
