"""The user's own Apache Tika server as a parser."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from connector.content.handler import PageContentHandler
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.errors import ParseError
from connector.parsers.base import Input, Parser


@dataclass(frozen=True)
class TikaParser(Parser):
    """`url` is the server's address, which may hold a user name and password.

    A page is a `page_tag` element of one of the classes in `page_class`.
    """

    name = "tika"
    cost = 50

    url: str | None = field(default=None, repr=False)
    page_tag: str = "div"
    page_class: str | tuple[str, ...] | None = ("page", "sheet", "slide", "slide-content")

    def __post_init__(self) -> None:
        if self.url is not None and not _is_address(self.url):
            raise ValueError("url must be an address such as http://localhost:9998")

    def unavailable(self) -> str | None:
        return None if self.url else "set the tika parser's option url"

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.external.foreign_xhtml import split_xhtml
        from connector.parsers.external.tika_server import fetch_xhtml, is_complete

        if not self.url:
            raise ParseError("there is no Tika server to ask", self.unavailable())
        if xhtml := fetch_xhtml(self.url, source):
            split_xhtml(xhtml, PageContentHandler(self.page_tag, self.page_class), out, metadata)
            if not is_complete(xhtml):
                raise ParseError("Tika stopped before the end of the file", "see the Tika server's log")


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in {"http", "https"} and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
