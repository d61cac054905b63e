"""EPUB 2 and 3."""

from dataclasses import dataclass

from connector.content.decoding import decode
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.errors import ParseError
from connector.parsers.base import Input, Parser


@dataclass(frozen=True)
class EpubParser(Parser):
    """The chapters in reading order, in sections cut at each chapter, at headings and by size."""

    name = "epub"
    version = 2
    media_types = frozenset({"application/epub+zip"})
    cost = 3

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.markup.epub_package import read_package
        from connector.parsers.markup.html_text import write_html
        from connector.parsers.markup.zipped import open_zip

        with open_zip(source.path, source.limits) as book:
            chapters, missing = read_package(book, metadata)
            for chapter in chapters:
                with out.sections() as flow:
                    write_html(decode(book.read(chapter)), flow)
        if missing:
            raise ParseError(f"the book lacks {len(missing)} of its chapters, such as {missing[0]}", "get a whole copy")
