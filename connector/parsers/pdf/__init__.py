"""The text layer of a PDF, by either of two engines. They flag the pages that need OCR, and never run it."""

from dataclasses import dataclass

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input, Parser
from connector.parsers.pdf.opening import PDF, open_pdfium, open_pymupdf


@dataclass(frozen=True)
class PyMuPdfParser(Parser):
    """The faster engine, and the one that reads XFA forms and XMP."""

    name = "pymupdf"
    media_types = frozenset({PDF})
    cost = 2
    version = 2
    pages_per_attempt = 640

    def page_count(self, source: Input) -> int:
        with open_pymupdf(source) as document:
            return int(document.page_count)

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.pdf import mupdf_engine

        mupdf_engine.parse(source, out, metadata)


@dataclass(frozen=True)
class PdfiumParser(Parser):
    """Chromium's engine, which repairs other kinds of damage."""

    name = "pdfium"
    media_types = frozenset({PDF})
    cost = 3
    version = 2
    pages_per_attempt = 500

    def page_count(self, source: Input) -> int:
        with open_pdfium(source) as document:
            return len(document)

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.pdf import pdfium_engine

        pdfium_engine.parse(source, out, metadata)
