"""The text that PDF pages and pictures show, read by Tesseract."""

import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.errors import ParseError
from connector.parsers.base import Input, Parser
from connector.parsers.ocr.languages import AUTOMATIC, Automatic, name_of
from connector.parsers.pdf.opening import PDF, wanted_pages
from connector.parsers.picture import PICTURE_TYPES

if TYPE_CHECKING:
    from connector.parsers.ocr.raster import Raster
    from connector.parsers.ocr.reading import Reading


@dataclass(frozen=True)
class OcrParser(Parser):
    """`languages` are Tesseract's codes. A PDF is drawn at `dpi`, and anything over `megapixels` is scaled down.

    Unless languages are given, each page is read in the installed one that it turns out to be in.
    """

    name = "ocr"
    media_types = PICTURE_TYPES | {PDF}
    cost = 1000
    version = 2
    pages_per_attempt = 1

    languages: tuple[str, ...] = AUTOMATIC
    dpi: int = 300
    megapixels: int = 40

    def __post_init__(self) -> None:
        given = [self.languages] if isinstance(self.languages, str) else self.languages
        languages = tuple(code for entry in given for code in re.findall(r"[^\s+,]+", entry))
        object.__setattr__(self, "languages", AUTOMATIC if isinstance(given, Automatic) else languages)
        if not languages:
            raise ValueError("languages must name at least one of Tesseract's, such as eng")
        if not 50 <= self.dpi <= 1200:
            raise ValueError("dpi must be between 50 and 1200")
        if self.megapixels < 1:
            raise ValueError("megapixels must be at least 1")

    def unavailable(self) -> str | None:
        from connector.parsers.ocr import tesseract

        return tesseract.unavailable(self.languages)

    def page_count(self, source: Input) -> int:
        with self._open(source) as raster:
            return raster.count

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.content.hyphens import mend_hyphens
        from connector.parsers.ocr import recognition, tesseract

        lacking: dict[str, None] = {}
        with self._open(source) as raster:
            for index in wanted_pages(source, raster.count):
                reading = recognition.read(raster.draw(index), self.languages)
                text, spellings = mend_hyphens(reading.text)
                with out.page(ocr=True, spellings=spellings):
                    out.paragraph(text)
                if reading.lacking:
                    lacking[reading.lacking] = None
        if lacking:
            raise ParseError(
                f"OCR misreads some words, as it does not have {' and '.join(map(name_of, lacking))}",
                f"{tesseract.how_to_install(list(lacking))}, and run: pagedex index --retry-failed",
            )

    def read_page(self, source: Input, number: int) -> "Reading":
        """The words of one page, from 1, with their places."""
        from connector.parsers.ocr import recognition

        with self._open(source) as raster:
            return recognition.read(raster.draw(number - 1), self.languages)

    def _open(self, source: Input) -> AbstractContextManager["Raster"]:
        from connector.parsers.ocr.raster import open_raster

        return open_raster(source, "L", self.dpi, self.megapixels * 1_000_000)
