"""What each page shows of a document's paragraphs and tables, as blocks and rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from typing import TypeAlias

from connector.blocks import types as shown
from connector.content.inline import raised, ruby_reading
from connector.content.paged_tables import TableRow
from connector.parsers.office.word.fonts import OBJECT
from connector.parsers.office.word.model import COLUMN_BREAK, PAGE_BREAK, Block, Paragraph, Picture, Row, Table

Item: TypeAlias = shown.Heading | shown.Paragraph | shown.ListItem | shown.Note | TableRow

_TWIPS = 20


@dataclass
class Cutter:
    """Cuts blocks into items by page. What has no place of its own, such as a note, is on the page of its anchor.

    `notes` gathers the footnotes of each page and the comments on its table cells, and `pictures` its pictures.
    """

    places: dict[Paragraph, list[tuple[int, int]]] = field(default_factory=dict)
    notes: defaultdict[int, list[Item]] = field(default_factory=lambda: defaultdict(list))
    pictures: defaultdict[int, list[Picture]] = field(default_factory=lambda: defaultdict(list))

    def items(self, blocks: Iterable[Block], page: int = 0) -> Iterator[tuple[int, Item]]:
        for block in blocks:
            if isinstance(block, Paragraph):
                yield from self._paragraph(block, page)
            else:
                grid = [_TWIPS * edge for edge in accumulate(block.grid, initial=0.0)] if all(block.grid) else []
                if any(row.cells[-1].column + row.cells[-1].span >= len(grid) for row in block.rows if row.cells):
                    grid = []
                for row in block.rows:
                    yield from self._row(block, grid, row, page)

    def _paragraph(self, paragraph: Paragraph, anchor_page: int) -> Iterator[tuple[int, Item]]:
        places = self.places.get(paragraph) or [(0, anchor_page)]
        asides = paragraph.asides[::-1]
        for index, (start, page) in enumerate(places):
            end = places[index + 1][0] if index + 1 < len(places) else len(paragraph.text) + 1
            if text := _shown(_text(paragraph, start, end)):
                yield page, _block(paragraph, text, is_start=not index)
            if paragraph.pictures:
                self.pictures[page] += (picture for picture in paragraph.pictures if start <= picture.offset < end)
            while asides and asides[-1].offset < end:
                aside = asides.pop()
                if aside.footnote:
                    self.notes[page] += [item for _, item in self.items(aside.blocks, page)]
                else:
                    yield from self.items(aside.blocks, page)

    def _row(self, table: Table, grid: list[float], row: Row, anchor_page: int) -> Iterator[tuple[int, Item]]:
        cells = [list(self.items(cell.blocks, anchor_page)) for cell in row.cells]
        if _is_layout(table, cells):
            yield from (placed for cell in cells for placed in cell)
            return
        lines: dict[int, list[list[str]]] = {}
        for column, cell in enumerate(cells):
            for page, item in cell:
                if isinstance(item, shown.Note) and item.kind == "comment":
                    self.notes[page].append(item)
                    continue
                if page not in lines:
                    lines[page] = [[] for _ in cells]
                lines[page][column].append(item.text)
        if lines:
            columns = [*(cell.column for cell in row.cells), row.cells[-1].column + row.cells[-1].span]
            edges = [grid[column] for column in columns] if grid else columns
            for page, texts in lines.items():
                yield page, TableRow(id(table), tuple(map("\n".join, texts)), edges, row.repeats)


def _is_layout(table: Table, cells: list[list[tuple[int, Item]]]) -> bool:
    """Whether the row only frames text: it is one cell of several blocks, or a cell has a heading and its text."""
    if len(cells) == 1 and (len(cells[0]) > 1 or len(table.rows) == 1):
        return True
    return not table.rows[0].repeats and any(
        len(cell) > 1 and any(isinstance(item, shown.Heading) for _, item in cell) for cell in cells
    )


def _block(paragraph: Paragraph, text: str, is_start: bool) -> Item:
    if paragraph.note:
        return shown.Note(text, paragraph.note)
    if is_start and paragraph.format.heading_level:
        return shown.Heading(text, paragraph.format.heading_level)
    if is_start and paragraph.label_length:
        return shown.ListItem(text, paragraph.format.list_level or 0)
    return shown.Paragraph(text)


def _shown(text: str) -> str:
    return text.replace(OBJECT, "").replace("\xad", "").replace(PAGE_BREAK, "\n").replace(COLUMN_BREAK, "\n").strip()


def _text(paragraph: Paragraph, start: int, end: int) -> str:
    """The text between these offsets, with what stands above the line kept apart from the words beside it."""
    text = paragraph.text
    if not paragraph.readings and not any(font.raised for _, font in paragraph.spans):
        return text[start:end]
    changes = [(at, at, ruby_reading(reading)) for at, reading in paragraph.readings if start < at <= end]
    done = 0
    for is_raised, spans in groupby(paragraph.spans, lambda span: span[1].raised):
        first, done = done, max(last for last, _ in spans)
        if is_raised and start <= first and done <= end:
            changes.append((first, done, raised(text[first:done], text[max(first - 10, 0) : first])))
    parts = []
    for first, last, replacement in sorted(changes):
        parts += [text[start:first], replacement]
        start = max(start, last)
    return "".join(parts) + text[start:end]
