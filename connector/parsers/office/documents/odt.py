"""ODT documents. LibreOffice and Word save a soft page break wherever their layout began a page."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import zip_longest

from lxml import etree

from connector.blocks.types import Note, NoteKind, Paragraph
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input
from connector.parsers.office.documents.flow import Aside, Block, Flow, Margins
from connector.parsers.office.odf.package import (
    CELLS,
    DRAW,
    FO,
    OFFICE,
    PARAGRAPHS,
    ROW,
    SOFT_BREAK,
    STYLE,
    TABLE,
    TEXT,
    OpenDocument,
    count_in,
    open_document,
    repeats,
)

_PAGE_BREAKS = frozenset({"page", "even-page", "odd-page"})
_NOTE_KINDS: dict[str, NoteKind] = {f"{TEXT}note": "footnote", f"{OFFICE}annotation": "comment"}
_LENGTH = re.compile(r"\d{1,9}(?:\.\d+)?")
_MOST_ANCESTORS = 20


@contextmanager
def open_odt(source: Input, out: XhtmlWriter, metadata: Metadata) -> Iterator[Flow]:
    """The document's text. Its embedded files are written when the caller has written the pages."""
    with open_document(source, metadata) as document:
        flow = Flow(saved_pages=document.saved_pages)
        reader = _Reader(document, flow)
        for body in document.content.iterfind(f"{OFFICE}body/{OFFICE}text"):
            flow.laid_out = body.get(f"{TEXT}use-soft-page-breaks") == "true"
            reader.read(body)
        yield flow
        document.embed(document.pictures(document.content) if flow.is_scant else (), out)


class _Reader:
    def __init__(self, document: OpenDocument, flow: Flow) -> None:
        self._document = document
        self._flow = flow
        styles = (style for root in (document.styles, document.content) for style in root.iter(f"{STYLE}style"))
        self._styles = {(style.get(f"{STYLE}family"), style.get(f"{STYLE}name")): style for style in styles}
        document.hidden_styles = {
            name
            for (family, name), style in self._styles.items()
            if family == "text" and style.find(f"*[@{TEXT}display='none']") is not None
        }
        document.find_raised_styles()
        self._grid: list[int] = []
        self._list_level = -1
        self._starts_item = False
        self._breaks: dict[tuple[str, str | None], tuple[str | None, bool, bool]] = {}
        self._margins: dict[str | None, Margins] = {}
        self._master = "Standard" if "Standard" in document.masters else next(iter(document.masters), None)
        self._break_pending = False
        self._floating: list[tuple[int, str]] = []

    def read(self, body: etree._Element) -> None:
        self._children(body)
        for number, text in self._floating:
            page = self._flow.pages[min(max(number, 1), len(self._flow.pages)) - 1]
            page.append(Block("", asides=((0, Paragraph(text)),), margins=page[-1].margins if page else Margins()))

    def _children(self, parent: etree._Element) -> None:
        for element in parent.iterchildren("{*}*"):
            tag = element.tag
            if tag == SOFT_BREAK:
                self._flow.start_page()
            elif tag in PARAGRAPHS:
                after = self._begin("paragraph", element.get(f"{TEXT}style-name"))
                self._add(self._paragraph(element))
                self._break_pending = after
            elif tag == f"{TABLE}table":
                after = self._begin("table", element.get(f"{TABLE}style-name"))
                outer, self._grid = self._grid, self._column_edges(element)
                self._children(element)
                self._grid = outer
                self._flow.end_table()
                self._break_pending = after
            elif tag == ROW:
                self._add(self._row(element))
            elif tag == f"{TEXT}list-item":
                self._list_level, self._starts_item = self._list_level + 1, True
                self._children(element)
                self._list_level, self._starts_item = self._list_level - 1, False
            elif tag.startswith(DRAW):  # anchored to a page, and saved before all the text
                number = element.get(f"{TEXT}anchor-page-number", "")
                if lines := self._document.lines(element):
                    self._floating.append(
                        (int(number) if number.isdecimal() else len(self._flow.pages), "\n".join(lines))
                    )
            elif not tag.endswith("-source") and not self._document.is_unseen(element):
                self._children(element)

    def _begin(self, family: str, style: str | None) -> bool:
        """Apply the break before a paragraph or table, and say whether one follows it."""
        if (family, style) not in self._breaks:
            self._breaks[family, style] = self._breaks_of(family, style)
        master, before, after = self._breaks[family, style]
        if master or before or self._break_pending:
            self._flow.start_page()
        self._master, self._break_pending = master or self._master, False
        return after

    def _breaks_of(self, family: str, name: str | None) -> tuple[str | None, bool, bool]:
        found: dict[str, str] = {}
        for _ in range(_MOST_ANCESTORS):
            if (style := self._styles.get((family, name))) is None:
                break
            for element in (style, *style.iterchildren("{*}*")):
                found = {str(key): str(value) for key, value in element.items()} | found
            name = style.get(f"{STYLE}parent-style-name")
        before, after = (found.get(f"{FO}break-{side}") in _PAGE_BREAKS for side in ("before", "after"))
        return found.get(f"{STYLE}master-page-name"), before, after

    def _add(self, parts: list[Block]) -> None:
        """Add a paragraph or row, which soft breaks have cut into parts."""
        for index, part in enumerate(parts):
            if index:
                self._flow.start_page()
            if part.size or index == len(parts) - 1:
                self._flow.add(replace(part, margins=self._current_margins()))

    def _paragraph(self, element: etree._Element) -> list[Block]:
        parts, text = [], ""
        asides: list[tuple[int, Aside]] = []
        level = count_in(element, f"{TEXT}outline-level") if element.tag == f"{TEXT}h" else 0
        list_level, self._starts_item = self._list_level if self._starts_item else None, False
        for piece in self._document.pieces(element):
            if isinstance(piece, str):
                text += piece
            elif piece.tag == SOFT_BREAK:
                parts.append(Block(text, level, tuple(asides), list_level=list_level))
                list_level = None if text else list_level
                text, asides = "", []
            elif lines := "\n".join(self._document.lines(piece)):
                kind = _NOTE_KINDS.get(str(piece.tag))
                asides.append((len(text), Note(lines, kind) if kind else Paragraph(lines)))
        return [*parts, Block(text, level, tuple(asides), list_level=list_level)]

    def _row(self, row: etree._Element) -> list[Block]:
        """A row that runs over a page break may have a soft break in each of its cells."""
        cells = [pages for cell in row.iterchildren(*CELLS) for pages in [self._cell(cell)] * repeats(cell)]
        edges: tuple[int, ...] = ()
        if len(cells) == len(self._grid) - 1:
            tags = [tag for cell in row.iterchildren(*CELLS) for tag in [cell.tag] * repeats(cell)]
            starts = [column for column, tag in enumerate(tags) if tag == f"{TABLE}table-cell"]
            cells, edges = [cells[column] for column in starts], tuple(self._grid[at] for at in (*starts, -1))
        is_header = next(row.iterancestors()).tag == f"{TABLE}table-header-rows"
        return [
            Block(
                "\t".join("\n".join(block.text for block in cell if block.text).replace("\t", " ") for cell in page),
                asides=tuple((0, aside) for cell in page for block in cell for _, aside in block.asides),
                edges=edges,
                is_header=is_header,
            )
            for page in zip_longest(*cells, fillvalue=list[Block]())
        ]

    def _column_edges(self, table: etree._Element) -> list[int]:
        """Where its columns start and end, or nothing if one has no width. A table keeps to one unit."""
        edges = [0]
        for column in table.iterchildren(f"{TABLE}table-column"):
            style = self._styles.get(("table-column", column.get(f"{TABLE}style-name")))
            sizes = (part.get(f"{STYLE}column-width", "") for part in (() if style is None else style))
            if not (width := _LENGTH.match(next(sizes, ""))):
                return []
            for _ in range(repeats(column)):
                edges.append(edges[-1] + round(1000 * float(width[0])))
        return edges

    def _cell(self, cell: etree._Element) -> list[list[Block]]:
        outer = self._flow, self._master
        self._flow = inner = Flow([[Block("")]])
        self._children(cell)
        self._flow, self._master = outer
        self._break_pending = False
        return inner.pages

    def _current_margins(self) -> Margins:
        """Those of the master page, and of the one that follows it, as "Default" follows "First Page"."""
        master, document = self._master, self._document
        if master not in self._margins:
            following = document.masters[master].get(f"{STYLE}next-style-name") if master in document.masters else None
            header, footer = (
                tuple(line for name in (master, following) if name for line in document.margin(name, side))
                for side in ("header", "footer")
            )
            self._margins[master] = Margins(header, footer)
        return self._margins[master]
