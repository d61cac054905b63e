"""Presentations as PDFs, which LibreOffice lays out, so that their slides can be drawn."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from connector.documents import PageDocument
from connector.errors import ParseError
from connector.parsers.base import Input
from connector.parsers.external import libreoffice
from connector.parsers.office.slides import OdpParser, PptParser, PptxParser
from connector.parsers.pdf.opening import open_pymupdf

_SUFFIXES = {
    media_type: parser.name
    for parser in (PptxParser, PptParser, OdpParser)
    for media_type in parser.media_types
    if "graphics" not in media_type
}


def is_drawable_slide(document: PageDocument) -> bool:
    page = document.page
    is_own = page.kind == "slide" and page.basis == "native" and document.content.info.media_type in _SUFFIXES
    return is_own and libreoffice.has_impress()


@dataclass(frozen=True)
class LayOutSlides:
    """A task for a worker. It writes a PDF with a page for each of the `count` slides, the hidden ones included."""

    source: Input
    count: int
    to: Path

    def __call__(self, report: Callable[[Any], None]) -> None:
        with libreoffice.to_pdf(self.source, _SUFFIXES[self.source.media_type], libreoffice.SLIDES) as pdf:
            with open_pymupdf(Input(pdf, limits=self.source.limits)) as document:
                if len(document) != self.count:
                    raise ParseError(f"LibreOffice finds {len(document):,} slides in it, and not {self.count:,}")
            shutil.move(pdf, self.to)
