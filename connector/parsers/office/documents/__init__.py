"""Word-processor files other than DOCX. A page is a page where the file or LibreOffice can say so, else a section."""

from dataclasses import dataclass

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input, Parser


@dataclass(frozen=True)
class DocParser(Parser):
    """Word 6 to 2003."""

    name = "doc"
    version = 2
    media_types = frozenset({"application/msword"})
    cost = 5

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.office.documents.doc import open_doc
        from connector.parsers.office.documents.flow import write_flow

        with open_doc(source, out, metadata) as flow:
            write_flow(flow, out)


@dataclass(frozen=True)
class OdtParser(Parser):
    """OpenDocument text."""

    name = "odt"
    version = 2
    media_types = frozenset(
        f"application/vnd.oasis.opendocument.text{variant}" for variant in ("", "-template", "-master")
    )
    cost = 5

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.office.documents.flow import write_flow
        from connector.parsers.office.documents.odt import open_odt

        with open_odt(source, out, metadata) as flow:
            write_flow(flow, out)


@dataclass(frozen=True)
class RtfParser(Parser):
    """Rich Text Format."""

    name = "rtf"
    version = 2
    media_types = frozenset({"application/rtf"})
    cost = 5

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.office.documents.flow import write_flow
        from connector.parsers.office.documents.rtf import open_rtf

        with open_rtf(source, out, metadata) as flow:
            write_flow(flow, out)


@dataclass(frozen=True)
class LibreOfficeParser(Parser):
    """The text of `doc`, `odt` or `rtf`, cut where LibreOffice breaks the pages, if the saved breaks differ."""

    name = "libreoffice"
    version = 2
    media_types = DocParser.media_types | OdtParser.media_types | RtfParser.media_types
    cost = 100

    def unavailable(self) -> str | None:
        from connector.parsers.external import libreoffice

        return libreoffice.unavailable()

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.office.documents.rendered import write_rendered

        write_rendered(source, out, metadata)
