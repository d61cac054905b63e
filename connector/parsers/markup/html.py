"""HTML and XHTML."""

from dataclasses import dataclass

from connector.content.decoding import read_text
from connector.content.handler import PageContentHandler
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input, Parser


@dataclass(frozen=True)
class HtmlParser(Parser):
    """The visible text in sections, cut at headings and by size.

    A document that has pages of its own is cut at those instead: at each `page_tag` element (`div` unless given) of
    class `page_class` (any, unless given), or with `footers` after each footer.
    """

    name = "html"
    version = 2
    media_types = frozenset({"text/html", "application/xhtml+xml"})
    cost = 3

    page_tag: str | None = None
    page_class: str | None = None
    footers: bool = False

    def __post_init__(self) -> None:
        if self.footers and (self.page_tag or self.page_class):
            raise ValueError("pages are cut either at footers, or by page_tag and page_class")

    @property
    def _paged(self) -> bool:
        return bool(self.page_tag or self.page_class or self.footers)

    def page_handler(self) -> PageContentHandler:
        if not self._paged:
            return super().page_handler()
        return PageContentHandler(self.page_tag or "div", self.page_class, footers=self.footers)

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.markup.html_targets import SaxEvents, VisibleText
        from connector.parsers.markup.html_text import read_html, read_xml_leniently

        if self._paged:
            read_html(read_text(source.path), SaxEvents(out.handler), metadata)
            return
        is_other_xml = "xml" in source.media_type and source.media_type not in self.media_types
        with out.sections() as flow:
            (read_xml_leniently if is_other_xml else read_html)(
                read_text(source.path), VisibleText(flow.block), metadata
            )
