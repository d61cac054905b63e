"""Stacking a document's paragraphs and tables into one long column of lines."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from itertools import pairwise

from connector.parsers.office.word.lines import Line, break_lines
from connector.parsers.office.word.model import (
    COLUMN_BREAK,
    PAGE_BREAK,
    Block,
    Cell,
    Document,
    Paragraph,
    ParagraphFormat,
    Row,
    Section,
    Settings,
    Table,
)
from connector.parsers.office.word.rows import Stack, column_edges, row_lines

_NARROWEST_TEXT = 18.0
_SHORTEST_PAGE = 36.0
_TALLEST_FLOAT = 0.7  # of the page: its anchor still fits beside it
_OLD_AUTOMATIC = 5.0


@dataclass(frozen=True)
class Layout:
    """`room` is the height of the text on a page, by section and kind of header."""

    document: Document
    lines: list[Line]
    room: list[dict[str, float]]


def lay_out(document: Document, markers: bool = True) -> Layout:
    """A section of n columns is one column of the same width, whose lines are 1/n as high."""
    lines: list[Line] = []
    previous: Section | None = None
    column = _Column(document.settings, document.sections[0], 0.0, markers, paged=True)
    for index, section in enumerate(document.sections):
        column.section, column.width, column.lines = section, section.column_width, []
        if previous and _starts_page(section, previous):
            column.new_page()
        column.extend(section.blocks, ends_section=index + 1 < len(document.sections))
        if not column.lines or (column.breaking and index + 1 == len(document.sections)):
            column.add([Line([], 0.0, silent=True)], 0.0)
        for line in column.lines:
            line.section = index
            if section.columns > 1:
                line.gap, line.height, line.slack = (x / section.columns for x in (line.gap, line.height, line.slack))
                line.guess = line.height / 2
        lines += column.lines
        previous = section
    heights: dict[tuple[int, float], float] = {}
    return Layout(document, lines, [_room(section, document.settings, heights) for section in document.sections])


def _starts_page(section: Section, previous: Section) -> bool:
    if section.start == "nextColumn":
        return previous.columns == 1
    return (
        section.start != "continuous" or abs(section.width - previous.width) + abs(section.height - previous.height) > 1
    )


def _room(section: Section, settings: Settings, heights: dict[tuple[int, float], float]) -> dict[str, float]:
    def margin(fixed: float, distance: float, blocks: list[Block] | None) -> float:
        if fixed < 0 or not blocks:
            return abs(fixed)
        if (key := (id(blocks), section.text_width)) not in heights:
            heights[key] = _Column(settings, replace(section, grid=0.0), section.text_width).height_of(blocks)
        return max(fixed, distance + heights[key])

    return {
        kind: max(
            section.height
            - margin(section.top, section.header_distance, section.headers.get(kind))
            - margin(section.bottom, section.footer_distance, section.footers.get(kind)),
            _SHORTEST_PAGE,
        )
        for kind in ("default", "first", "even")
    }


@dataclass
class _Column:
    """Lines being stacked: those of the body if `paged`, else those of a cell, a note or a header."""

    settings: Settings
    section: Section
    width: float
    markers: bool = False
    paged: bool = False
    in_table: bool = False
    lines: list[Line] = field(default_factory=list)
    breaking: bool = False
    _above: ParagraphFormat | None = None
    _marking: bool = False
    _keeping: bool = False
    _echoing: bool = False
    """Word often repeats a split row's marker in whatever follows the row."""
    _column_breaks: int = 0

    def height_of(self, blocks: list[Block]) -> float:
        self.extend(blocks)
        return sum(line.gap + line.height for line in self.lines) + self._space_below()

    def new_page(self) -> None:
        self.breaking, self._column_breaks = True, 0

    def extend(self, blocks: list[Block], ends_section: bool = False) -> None:
        for block in blocks:
            if isinstance(block, Table):
                self._table(block)
            else:
                self._paragraph(block, ends_section and block is blocks[-1])

    def add(self, lines: list[Line], gap: float) -> None:
        first = lines[0]
        first.gap += gap
        first.forced, first.marker = first.forced or self.breaking, first.marker or self._marking
        first.kept = self._keeping
        if self._echoing and first.marker and not first.forced:
            first.marker, first.silent = False, True
        self.breaking = self._marking = self._keeping = self._echoing = False
        self.lines += lines

    def _space_below(self) -> float:
        return self._above.after if self._above and not self._above.automatic_after else 0.0

    def _gap(self, shape: ParagraphFormat) -> float:
        above = self._above
        if above is None:
            return 0.0 if shape.automatic_before else shape.before
        if above.automatic_after and shape.automatic_before and shape.list_id and shape.list_id == above.list_id:
            return 0.0
        alike = above.style == shape.style
        after = 0.0 if alike and above.contextual else above.after
        before = 0.0 if alike and shape.contextual else shape.before
        if not self.settings.adds_spacing:
            return max(after, before)
        sides = ((after, above.automatic_after), (before, shape.automatic_before))
        return sum(min(space, _OLD_AUTOMATIC) if automatic else space for space, automatic in sides)

    def _paragraph(self, paragraph: Paragraph, ends_section: bool) -> None:
        shape, text = paragraph.format, paragraph.text
        grid = self.section.grid if not self.in_table or self.settings.grid_in_tables else 0.0
        lines = break_lines(paragraph, self.width, grid, self.settings, self.markers)
        if (ends_section and not text and self.lines) or (shape.framed and not self.paged and not self.in_table):
            for line in lines:
                line.height = line.slack = 0.0
            self.add(lines, 0.0)
            return
        gap = self._gap(shape)
        if shape.border_top or shape.border_bottom:
            self._borders(shape, lines)
        if paragraph.floats or paragraph.asides:
            self._make_room(paragraph, lines)
        self.breaking = self.breaking or (shape.page_break_before and self.paged)
        # The top of a page swallows the space before, unless a section starts or, before Word 2013, the style breaks.
        if self.paged and (not self.lines or (shape.page_break_before and self.settings.version < 15)):
            lines[0].top_gap = max(gap - (self._above.after if self._above else 0.0), 0.0)
        self.add(lines, gap)
        self._above, self._keeping = shape, shape.keep_next and self.paged
        if self.paged and (PAGE_BREAK in text or COLUMN_BREAK in text):
            self._hard_breaks(text, lines)
        self._marking = self.markers and bool(text) and len(text) in paragraph.markers and not lines[-1].marker

    def _borders(self, shape: ParagraphFormat, lines: list[Line]) -> None:
        """Neighbours with the same borders share one box."""
        above = self._above
        if not above or (above.border_top, above.border_bottom) != (shape.border_top, shape.border_bottom):
            lines[0].height += shape.border_top
            lines[-1].height += shape.border_bottom

    def _hard_breaks(self, text: str, lines: list[Line]) -> None:
        """The pilcrow after a break stays on the page of the break."""
        for line, end in zip([*lines[1:], None], [*(line.starts[0][1] for line in lines[1:]), len(text)], strict=True):
            self._column_breaks += text[end - 1] == COLUMN_BREAK
            if text[end - 1] == PAGE_BREAK or self._column_breaks >= self.section.columns:
                self._column_breaks = 0
                if line:
                    line.forced = True
                else:
                    self.breaking = True
        for line, following in pairwise(lines):
            if following.forced:
                line.kept = False

    def _make_room(self, paragraph: Paragraph, lines: list[Line]) -> None:
        """Text goes round a floating shape, which so costs about its own area; and a footnote goes with its mark."""
        taken = 0.0
        for shape in paragraph.floats:
            top = shape.top - (abs(self.section.top) if shape.origin == "page" else 0.0)
            height = min(shape.height + min(top, 0.0), self.section.height * _TALLEST_FLOAT)
            if shape.origin != "paragraph" and not self.paged:
                continue
            beside = shape.text_beside and self.width - shape.width > 2 * _NARROWEST_TEXT
            taken = max(taken, height * shape.width / self.width if beside else height)
        lines[0].height += taken
        lines[0].guess += taken
        starts = [line.starts[0][1] for line in lines]
        for aside in paragraph.asides:
            if aside.footnote:
                note = _Column(self.settings, self.section, self.section.text_width)
                lines[bisect_right(starts, aside.offset) - 1].notes += note.height_of(aside.blocks)

    def _table(self, table: Table) -> None:
        edges, gap = column_edges(table, self.width), self._above.after if self._above else 0.0
        repeated, heading = 0.0, True
        owed: dict[int, float] = {}
        for row, below in zip(table.rows, [*table.rows[1:], None], strict=False):
            lines = self._row(row, below, edges, owed)
            first = row.cells[0].blocks[0] if row.cells and row.cells[0].blocks else None
            shape = first.format if isinstance(first, Paragraph) else None
            self.breaking = self.breaking or bool(self.paged and shape and shape.page_break_before)
            heading = heading and row.repeats
            for line in lines:
                line.top_gap = 0.0 if heading else repeated
            repeated += sum(line.gap + line.height for line in lines) if heading else 0.0
            self.add(lines, gap)
            self._echoing = any(line.marker for line in lines[1:])
            self._keeping, gap = (heading and below is not None) or bool(shape and shape.keep_next), 0.0
        self._above = None

    def _row(self, row: Row, below: Row | None, edges: list[float], owed: dict[int, float]) -> list[Line]:
        """`owed` holds, by column, the height that a cell merged over several rows still needs."""
        continued = {cell.column for cell in below.cells if cell.merged} if below else set()
        stacks, least = [], row.height
        for cell in row.cells:
            lines = self._cell(cell, edges[cell.column + cell.span] - edges[cell.column])
            if cell.merged and cell.column not in continued:
                least = max(least, owed.pop(cell.column, 0.0))
            elif not cell.merged and cell.column in continued and not cell.turned:
                owed[cell.column] = sum(line.gap + line.height for line in lines)
            stacks.append(Stack(lines, not (cell.merged or cell.turned or cell.column in continued)))
        strips = row_lines(row, stacks, least)
        for column in owed:
            owed[column] -= sum(line.gap + line.height for line in strips)
        return strips

    def _cell(self, cell: Cell, width: float) -> list[Line]:
        inside = _Column(self.settings, self.section, max(width - cell.sides, 1.0), self.markers, in_table=True)
        inside.extend(cell.blocks)
        lines = inside.lines or [Line([], 0.0, silent=True)]
        last = cell.blocks[-1] if len(cell.blocks) > 1 and isinstance(cell.blocks[-2], Table) else None
        if isinstance(last, Paragraph) and not last.text:  # the paragraph that must follow a nested table
            lines[-1].height = lines[-1].gap = 0.0
        else:
            lines[-1].height += inside._space_below()
        lines[0].height += lines[0].gap + cell.padding
        lines[0].gap = lines[-1].slack = 0.0
        return lines
