"""A document's text between the page breaks that its file records, and how far those can be trusted."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import TypeAlias

from connector.blocks import types as shown
from connector.content.clean import one_line
from connector.content.paged_tables import PagedTables, TableRow
from connector.content.writer import XhtmlWriter
from connector.model import Basis
from connector.parsers.office.ole.objects import SCANT_TEXT

# More than this between two breaks does not fit on a page, so the file has not recorded them all.
_FULL_PAGE_CHARACTERS, _FULL_PAGE_LINES, _DENSEST_PAGE_CHARACTERS = 5000, 70, 30_000

Aside: TypeAlias = shown.Note | shown.Paragraph


@dataclass(frozen=True, slots=True)
class Margins:
    """The lines of a section's headers and footers."""

    header: tuple[str, ...] = ()
    footer: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph or table row. `asides` are the notes, comments and text boxes that it anchors, with their offsets.

    A row has tabs between its cells and nowhere else, and its `edges` are as in `TableRow`. `Flow.add` numbers the
    tables from 1.
    """

    text: str
    heading_level: int = 0
    asides: tuple[tuple[int, Aside], ...] = ()
    margins: Margins = field(default_factory=Margins)
    list_level: int | None = None
    edges: tuple[int, ...] | None = None
    is_header: bool = False
    table: int = 0

    @property
    def size(self) -> int:
        return len(self.text.strip("\t")) + sum(len(aside.text) for _, aside in self.asides)

    def item(self) -> shown.Block | TableRow:
        if self.edges is not None:
            return TableRow(self.table, self.text.split("\t"), self.edges, self.is_header)
        if self.heading_level:
            return shown.Heading(self.text.strip(), self.heading_level)
        if self.list_level is not None:
            return shown.ListItem(self.text.strip(), self.list_level)
        return shown.Paragraph(self.text.strip())


@dataclass
class Flow:
    """`saved_pages` is the count in the file's properties. `laid_out` says that it records automatic breaks too."""

    pages: list[list[Block]] = field(default_factory=lambda: [[]])
    saved_pages: int | None = None
    laid_out: bool = False
    _tables: int = 0
    _in_table: bool = False

    def add(self, block: Block) -> None:
        if block.edges is not None:
            self._tables += not self._in_table
            block = replace(block, table=self._tables)
        self._in_table = block.edges is not None
        self.pages[-1].append(block)

    def end_table(self) -> None:
        """For a table that the next one may follow with no paragraph between them."""
        self._in_table = False

    def break_page(self) -> None:
        self.pages.append([])

    def start_page(self) -> None:
        """Break the page, unless nothing is on it yet."""
        if self.pages[-1]:
            self.break_page()

    @property
    def is_scant(self) -> bool:
        """Whether its pictures could be pasted scans."""
        return sum(block.size for page in self.pages for block in page) < SCANT_TEXT * len(self.pages)

    @property
    def longest_page(self) -> int:
        return max(sum(len(block.text) for block in page) for page in self.pages)

    @property
    def basis(self) -> Basis:
        longest = self.longest_page
        if self.laid_out and longest <= _DENSEST_PAGE_CHARACTERS:
            return "saved" if self.saved_pages in {None, len(self.pages)} else "estimated"
        if longest > _FULL_PAGE_CHARACTERS or max(map(len, self.pages)) > _FULL_PAGE_LINES:
            return "synthetic"
        if self.saved_pages == len(self.pages):
            return "saved"
        return "estimated" if len(self.pages) > (self.saved_pages or 1) else "synthetic"


def write_flow(flow: Flow, out: XhtmlWriter) -> None:
    basis = flow.basis
    if basis == "synthetic":
        _write_sections(flow.pages, out)
    else:
        write_pages(flow.pages, basis, out)


def write_pages(pages: list[list[Block]], basis: Basis, out: XhtmlWriter) -> None:
    tables, current = PagedTables(), ""
    for blocks in pages:
        header, footer = _joined(dict.fromkeys(block.margins for block in blocks))
        own = list(tables.blocks(block.item() for block in blocks if block.text.strip()))
        titles = [one_line(block.text) for block in own if isinstance(block, shown.Heading)]
        previous = current if titles and not isinstance(own[0], shown.Heading) else ""
        heading, current = titles[0] if titles else current, titles[-1] if titles else current
        with out.page(basis=basis, heading=heading, previous_heading=previous, header=header, footer=footer):
            for block in (*own, *(aside for each in blocks for _, aside in each.asides)):
                out.block(block)


def with_asides(blocks: Iterable[Block]) -> Iterator[shown.Block]:
    """Blocks without pages. Each is followed by its asides, but those of a row follow the table."""

    def items() -> Iterator[shown.Block | TableRow]:
        for table, run in groupby(blocks, lambda block: block.table):
            for group in [list(run)] if table else ([block] for block in run):
                yield from (block.item() for block in group if block.text.strip())
                yield from (aside for block in group for _, aside in block.asides)

    return PagedTables().blocks(items())


def _write_sections(pages: list[list[Block]], out: XhtmlWriter) -> None:
    if not any(block.text.strip() or block.asides for page in pages for block in page):
        margins = [Block("\n".join(_joined(block.margins for page in pages for block in page)))]
        pages = [margins]  # a letterhead has no other text, and a section without text is not written
    for page in pages:
        for shared, blocks in groupby(page, lambda block: block.margins):
            header, footer = _joined([shared])
            with out.sections(header=header, footer=footer) as sections:
                for block in with_asides(blocks):
                    sections.block(block)


def _joined(margins: Iterable[Margins]) -> tuple[str, str]:
    header: dict[str, None] = {}
    footer: dict[str, None] = {}
    for each in margins:
        header.update(dict.fromkeys(map(str.strip, each.header)))
        footer.update(dict.fromkeys(map(str.strip, each.footer)))
    return "\n".join(filter(None, header)), "\n".join(filter(None, footer))
