"""Writing a document's text as XHTML: by page, between headers and footers, or by section."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, dropwhile, groupby
from operator import not_

from connector.content.clean import one_line
from connector.content.sections import SECTION_CHARACTERS
from connector.content.writer import XhtmlWriter
from connector.parsers.office.word.fonts import OBJECT
from connector.parsers.office.word.model import COLUMN_BREAK, PAGE_BREAK, PAGE_FIELDS, Block, Document, Paragraph, Row
from connector.parsers.office.word.pages import PageFrame, Pagination

_UNSHOWN = re.compile(f"[{OBJECT}\xad]")
_BREAKS = re.compile(f"[{PAGE_BREAK}{COLUMN_BREAK}]")
_PAGE_FIELD = re.compile(f"[{''.join(PAGE_FIELDS.values())}]")


@dataclass(frozen=True, slots=True)
class _Item:
    """What one page has of a paragraph or a row."""

    text: str
    heading_level: int | None = None
    cells: tuple[str, ...] = ()


@dataclass
class _Cutter:
    """Cuts blocks into items by page. What has no place of its own, such as a note, is on the page of its anchor."""

    places: dict[Paragraph, list[tuple[int, int]]] = field(default_factory=dict)
    footnotes: defaultdict[int, list[_Item]] = field(default_factory=lambda: defaultdict(list))

    def items(self, blocks: Iterable[Block], page: int = 0) -> Iterator[tuple[int, _Item]]:
        for block in blocks:
            if isinstance(block, Paragraph):
                yield from self._paragraph(block, page)
            else:
                for row in block.rows:
                    yield from self._row(row, page)

    def _paragraph(self, paragraph: Paragraph, anchor_page: int) -> Iterator[tuple[int, _Item]]:
        places = self.places.get(paragraph) or [(0, anchor_page)]
        asides = paragraph.asides[::-1]
        for index, (start, page) in enumerate(places):
            end = places[index + 1][0] if index + 1 < len(places) else len(paragraph.text) + 1
            if text := _BREAKS.sub("\n", _UNSHOWN.sub("", paragraph.text[start:end])).strip():
                yield page, _Item(text, None if index else paragraph.format.heading_level)
            while asides and asides[-1].offset < end:
                aside = asides.pop()
                if aside.footnote:
                    self.footnotes[page] += [item for _, item in self.items(aside.blocks, page)]
                else:
                    yield from self.items(aside.blocks, page)

    def _row(self, row: Row, anchor_page: int) -> Iterator[tuple[int, _Item]]:
        shown: dict[int, list[list[str]]] = {}
        for column, cell in enumerate(row.cells):
            for page, item in self.items(cell.blocks, anchor_page):
                if page not in shown:
                    shown[page] = [[] for _ in row.cells]
                shown[page][column].append(item.text)
        for page, columns in shown.items():
            cells = tuple(map("\n".join, dropwhile(not_, columns)))
            yield page, _Item("\t".join(cells).rstrip(), cells=cells)


def write_pages(document: Document, pagination: Pagination, out: XhtmlWriter, footers: bool = False) -> None:
    """With `footers`, no element holds a page: each ends with a `footer` element, which carries its fields."""
    cutter, frames = _Cutter(pagination.places), pagination.frames
    pages: list[list[_Item]] = [[] for _ in frames]
    for page, item in cutter.items(block for section in document.sections for block in section.blocks):
        pages[page].append(item)
    margins: dict[int, str] = {}

    def margin(blocks: list[Block], frame: PageFrame) -> str:
        if id(blocks) not in margins:
            margins[id(blocks)] = _plain(blocks)
        values = dict(zip(PAGE_FIELDS.values(), (frame.label, len(frames), frame.section_pages), strict=True))
        return _PAGE_FIELD.sub(lambda found: str(values[found[0]]), margins[id(blocks)])

    current = ""
    for index, (frame, items) in enumerate(zip(frames, pages, strict=True)):
        titles = [one_line(item.text) for item in items if item.heading_level]
        heading, current = titles[0] if titles else current, titles[-1] if titles else current
        header, footer = margin(frame.header, frame), margin(frame.footer, frame)
        items += cutter.footnotes[index]
        if not footers:
            with out.page(label=frame.label, basis=frame.basis, heading=heading, header=header, footer=footer):
                _write(items, out)
            continue
        with out.element("header"):
            out.text(header)
        _write(items, out)
        with out.element("footer", {"data-label": frame.label, "data-basis": frame.basis, "data-heading": heading}):
            out.text(footer)


def write_sections(document: Document, out: XhtmlWriter) -> None:
    """Each of Word's sections whole, unless it is long: then it is cut at its headings, and by size."""
    for section in document.sections:
        cutter = _Cutter()
        items = [item for _, item in cutter.items(section.blocks)] + cutter.footnotes[0]
        shown = ("first",) * section.title_page + ("default",) + ("even",) * document.settings.even_headers
        header, footer = (
            _PAGE_FIELD.sub("", "\n".join(dict.fromkeys(_plain(margin.get(kind, [])) for kind in shown)))
            for margin in (section.headers, section.footers)
        )
        if sum(len(item.text) + 1 for item in items) <= SECTION_CHARACTERS:
            with out.page(kind="section", basis="synthetic", header=header, footer=footer):
                _write(items, out)
            continue
        with out.sections(header=header, footer=footer) as flow:
            for item in items:
                (flow.heading if item.heading_level else flow.paragraph)(item.text)


def shows_text(document: Document, characters: int) -> bool:
    """Whether the document has this much text, apart from headers and footers."""
    items = _Cutter().items(block for section in document.sections for block in section.blocks)
    return any(total >= characters for total in accumulate(len(item.text) for _, item in items))


def _plain(blocks: list[Block]) -> str:
    return "\n".join(item.text for _, item in _Cutter().items(blocks))


def _write(items: list[_Item], out: XhtmlWriter) -> None:
    for tabular, group in groupby(items, key=lambda item: bool(item.cells)):
        if tabular:
            with out.element("table"):
                for item in group:
                    out.row(item.cells)
            continue
        for item in group:
            if item.heading_level:
                out.heading(item.text, item.heading_level)
            else:
                out.paragraph(item.text)
