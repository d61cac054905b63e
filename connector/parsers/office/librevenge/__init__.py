"""Visio and WordPerfect files, read by the programs that come with libvisio and libwpd (both built on librevenge)."""

from dataclasses import dataclass

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input
from connector.parsers.optional import OptionalParser, missing_program


@dataclass(frozen=True)
class VisioParser(OptionalParser):
    """Visio drawings of any version. A page is a page of the drawing."""

    name = "visio"
    media_types = frozenset({"application/vnd.visio", "application/vnd.ms-visio.drawing"})
    cost = 8

    def unavailable(self) -> str | None:
        return missing_program("vsd2raw", "libvisio-tools", "libvisio")

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.office.librevenge.visio import write_drawing

        write_drawing(source, out, metadata)


@dataclass(frozen=True)
class WordPerfectParser(OptionalParser):
    """WordPerfect documents. A page is a section."""

    name = "wordperfect"
    media_types = frozenset({"application/vnd.wordperfect"})
    cost = 8

    def unavailable(self) -> str | None:
        return missing_program("wpd2raw", "libwpd-tools", "libwpd")

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.office.librevenge.wordperfect import write_document

        write_document(source, out, metadata)
