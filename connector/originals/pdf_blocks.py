"""The blocks of PDF pages, read again from the original for their ruled tables, lists and code."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from connector.blocks.types import Block
from connector.documents import Content
from connector.errors import ParseError
from connector.model import MB, Page
from connector.parsers.base import Input
from connector.parsers.pdf import PyMuPdfParser
from connector.strategies.attempt import describe

_MAX_BYTES = 256 * MB  # a larger file takes too long to fetch while someone waits


def is_worth_reading(page: Page, content: Content) -> bool:
    """Whether the page is the text layer as the PDF parser read it. What OCR or other parsers add is only stored."""
    return (
        set(content.parse.parsers or ()) - {"ocr"} == {PyMuPdfParser.name}
        and content.info.size <= _MAX_BYTES
        and page.basis == "native"
        and bool(page.text)
        and not (page.ocr or page.needs_ocr)
    )


@dataclass(frozen=True)
class ReadBlocks:
    """A task for a worker. It answers with the blocks by page number, without the pages that it cannot read."""

    source: Input
    numbers: Sequence[int]

    def __call__(self, report: Callable[[Any], None]) -> dict[int, list[Block]]:
        from connector.parsers.pdf.page_blocks import read_blocks

        try:
            return read_blocks(self.source, self.numbers)
        except Exception as error:
            raise ParseError(describe(error).message) from error
