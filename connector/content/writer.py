"""The XHTML that parsers write, as SAX events."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import IO, Protocol
from xml.sax.handler import ContentHandler
from xml.sax.xmlreader import AttributesImpl

from connector.blocks.types import Block, Code, Heading, ListItem, Note, Table
from connector.content.sections import Section, Sections
from connector.model import Basis, Kind, Page

XHTML = "http://www.w3.org/1999/xhtml"

_NO_ATTRIBUTES = AttributesImpl({})


class Readable(Protocol):
    def read(self, size: int = ..., /) -> bytes: ...


class XhtmlWriter:
    """Sends a document to a SAX handler. `on_embed` receives its attachments; without it they are passed over."""

    def __init__(
        self, handler: ContentHandler, on_embed: Callable[[str, Readable | IO[bytes]], None] | None = None
    ) -> None:
        self.handler = handler
        self._on_embed = on_embed
        self._abandoned: list[str] = []

    @contextmanager
    def document(self) -> Iterator[None]:
        """The whole document. Whoever calls a parser opens this; the parser writes the body's content."""
        self.handler.startDocument()
        with self.element("html", {"xmlns": XHTML}), self.element("body"):
            yield
        self.handler.endDocument()

    def page(
        self,
        *,
        label: str | int | None = None,
        kind: Kind = "page",
        basis: Basis = "native",
        heading: str | None = None,
        header: str | None = None,
        footer: str | None = None,
        spellings: str | None = None,
        ocr: bool = False,
        needs_ocr: bool = False,
        previous_heading: str | None = None,
        columns: str | None = None,
        part: int | None = None,
        scans: Iterable[str] = (),
    ) -> AbstractContextManager[None]:
        """One page: a `div` of class `page`, with the fields as `data-` attributes."""
        attributes = {
            "class": "page",
            "data-label": _shown(label),
            "data-kind": kind,
            "data-basis": basis,
            "data-heading": heading,
            "data-header": header,
            "data-footer": footer,
            "data-spellings": spellings,
            "data-ocr": "true" if ocr else None,
            "data-needs-ocr": "true" if needs_ocr else None,
            "data-previous-heading": previous_heading,
            "data-columns": columns,
            "data-part": _shown(part),
            "data-scans": "\n".join(scans),
        }
        return self.element("div", {name: value for name, value in attributes.items() if value})

    def copy_page(self, page: Page) -> None:
        """Write a finished page again."""
        with self.page(
            label=page.label,
            kind=page.kind,
            basis=page.basis,
            heading=page.heading,
            header=page.header,
            footer=page.footer,
            spellings=page.spellings,
            ocr=page.ocr,
            needs_ocr=page.needs_ocr,
            previous_heading=page.previous_heading,
            columns=page.columns,
            part=page.part,
            scans=page.scans,
        ):
            self.structured_text(page.text, page.structure)

    @contextmanager
    def sections(
        self, *, label: str | None = None, header: str | None = None, footer: str | None = None
    ) -> Iterator[Sections]:
        """A flow of text that becomes pages of kind `section` as it is written."""

        def write(section: Section) -> None:
            with self.page(
                kind="section",
                basis="synthetic",
                label=label,
                heading=section.heading,
                header=header,
                footer=footer,
            ):
                self.structured_text(section.text, section.structure)

        flow = Sections(write)
        yield flow
        flow.cut()

    @contextmanager
    def element(self, tag: str, attributes: Mapping[str, str] | None = None) -> Iterator[None]:
        """Any element. An exception leaves it open, so a half-written page is never taken for a finished one.

        If the parser catches the exception and goes on, the element ends then, and later pages keep their numbers.
        """
        self._end_abandoned()
        self.handler.startElement(tag, AttributesImpl(attributes) if attributes else _NO_ATTRIBUTES)
        try:
            yield
        except BaseException:
            self._abandoned.append(tag)
            raise
        self._end_abandoned()
        self.handler.endElement(tag)

    def text(self, text: str) -> None:
        self.handler.characters(text)

    def paragraph(self, text: str) -> None:
        self._leaf("p", text)

    def heading(self, text: str, level: int = 1) -> None:
        self._leaf(f"h{min(max(level, 1), 6)}", text)

    def block(self, block: Block) -> None:
        """A heading, a paragraph, a list item, code, a note or a table."""
        if isinstance(block, Table):
            repeated = {"data-repeated": "true"} if block.repeated else {}
            with self.element("table", {"data-header-rows": str(block.header), **repeated}):
                for row in block.rows:
                    self.row(row)
        elif isinstance(block, Heading):
            self.heading(block.text, block.level)
        elif isinstance(block, ListItem):
            with self.element("ul" if block.number is None else "ol"):
                number = {} if block.number is None else {"value": str(block.number)}
                self._leaf("li", block.text, {"data-level": str(block.level), **number})
        elif isinstance(block, Note):
            self._leaf("aside", block.text, {"class": f"pagedex-{block.kind}"})
        else:
            self._leaf("pre" if isinstance(block, Code) else "p", block.text)

    def structured_text(self, text: str, structure: str | None) -> None:
        """Blocks that are already joined into the text and the structure of a page."""
        self._leaf("p", text, {"data-structure": structure} if structure else None)

    def row(self, cells: Iterable[object]) -> None:
        """A table row, for use inside `element("table")`."""
        self.handler.startElement("tr", _NO_ATTRIBUTES)
        for cell in cells:
            self._leaf("td", _shown(cell))
        self.handler.endElement("tr")

    def embed(self, name: str, stream: Readable | IO[bytes]) -> None:
        """Hand over an attachment or archive member, to be indexed as a file of its own.

        The stream is read to its end before this returns. Past the limits on members, it raises `TooLargeError`.
        """
        if self._on_embed:
            self._on_embed(name, stream)

    def _end_abandoned(self) -> None:
        while self._abandoned:
            self.handler.endElement(self._abandoned.pop(0))

    def _leaf(self, tag: str, text: str, attributes: Mapping[str, str] | None = None) -> None:
        handler = self.handler
        handler.startElement(tag, AttributesImpl(attributes) if attributes else _NO_ATTRIBUTES)
        handler.characters(text)
        handler.endElement(tag)


def _shown(value: object) -> str:
    return "" if value is None else str(value)
