"""The text that PDF pages and pictures show, read by Tesseract."""

import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input, Parser
from connector.parsers.pdf.opening import PDF, wanted_pages
from connector.parsers.picture import PICTURE_TYPES

if TYPE_CHECKING:
    from connector.parsers.ocr.raster import Raster
    from connector.parsers.ocr.tesseract import Reading


@dataclass(frozen=True)
class OcrParser(Parser):
    """`languages` are Tesseract's codes. A PDF is drawn at `dpi`, and anything over `megapixels` is scaled down."""

    name = "ocr"
    media_types = PICTURE_TYPES | {PDF}
    cost = 1000
    pages_per_attempt = 1

    languages: tuple[str, ...] = ("eng",)
    dpi: int = 300
    megapixels: int = 40

    def __post_init__(self) -> None:
        given = [self.languages] if isinstance(self.languages, str) else self.languages
        languages = tuple(code for entry in given for code in re.findall(r"[^\s+,]+", entry))
        object.__setattr__(self, "languages", languages)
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
        from connector.parsers.ocr import tesseract

        with self._open(source) as raster:
            for index in wanted_pages(source, raster.count):
                text, spellings = mend_hyphens(tesseract.read(raster.draw(index), self.languages).text)
                with out.page(ocr=True, spellings=spellings):
                    out.paragraph(text)

    def read_page(self, source: Input, number: int) -> "Reading":
        """The words of one page, from 1, with their places."""
        from connector.parsers.ocr import tesseract

        with self._open(source) as raster:
            return tesseract.read(raster.draw(number - 1), self.languages)

    def _open(self, source: Input) -> AbstractContextManager["Raster"]:
        from connector.parsers.ocr.raster import open_raster

        return open_raster(source, "L", self.dpi, self.megapixels * 1_000_000)
