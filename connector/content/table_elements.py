"""HTML tables: the column of each cell, and telling tables of data from those that only lay out a page."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from connector.blocks.types import Block, Heading, Table
from connector.content.tables import Row, dense_rows, find_header, later_part, sparse_row, table_blocks

HIDDEN_BY_CLASS = "by-class"
"""A value of `hidden`. Such a cell keeps its column if its row needs it to be as wide as the first, since a rule that
was not read may hide the rest of that column."""

# A cell of several blocks with more characters than this is a part of a page, not a value.
_LONGEST_FIRST_CELL, _LONGEST_CELL, _LONGEST_CELL_UNDER_HEADER = 500, 2000, 20_000
_LONGEST_LABEL = 40
_WIDEST_SPAN = 1000  # as in the HTML standard
_MOST_OPEN_SPANS = 1000
_HIDDEN_COLUMNS = 1 << 40  # a hidden cell takes no column in a browser, so its text goes after those that are shown
_DISPLAY = re.compile(r"(?:^|[;\s])display\s*:\s*([\w-]+)")
# A table is passed on in parts when it has this many cells, or sooner if nearly all of them are empty.
_MOST_CELLS, _MOST_SPARSE_CELLS, _SPARSE = 200_000, 4000, 20


@dataclass(slots=True)
class _Cell:
    column: int
    is_header: bool
    blocks: list[Block]
    whole_column: int  # if the hidden cells were shown too
    size: int = 0
    has_heading: bool = False


@dataclass(slots=True)
class _Grid:
    """Gives each cell its column. `column` is the one after the last cell of the open row."""

    column: int = 0
    spans: dict[int, tuple[int, int]] = field(default_factory=dict)  # first column: the column and row after the cell

    def place(self, row: int, width: int, height: int) -> int:
        while (above := self.spans.get(self.column)) is not None:
            if above[1] <= row:
                del self.spans[self.column]
            else:
                self.column = above[0]
        first = self.column
        self.column += width
        if height > 1 and len(self.spans) < _MOST_OPEN_SPANS:
            self.spans[first] = self.column, row + height
        return first


@dataclass
class _Table:
    """`cells` are those of the open row, and `rows` the finished ones that have not been passed on."""

    cells: list[_Cell] = field(default_factory=list)
    in_cell: bool = False
    in_head: bool = False
    is_layout_row: bool = False
    has_doubtful_cell: bool = False
    row_number: int = 0
    width: int = 0  # of the first row with several cells
    shown: _Grid = field(default_factory=_Grid)
    whole: _Grid = field(default_factory=_Grid)  # as if the hidden cells were shown too
    rows: list[Row] = field(default_factory=list)
    columns: set[int] = field(default_factory=set)
    filled: int = 0
    marked_header: int = 0
    earlier_header: list[Row] | None = None  # once a part has been passed on
    given: Table | None = None  # what `XhtmlWriter.block` says of a table that is to be taken as it is


class TableReader:
    """Passes blocks on, and gathers those inside table cells into tables."""

    def __init__(self, emit: Callable[[Block], None]) -> None:
        self._emit = emit
        self._open: list[_Table] = []
        self._nested = 0  # how many tables are open inside a cell of data, where they are only text

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "table":
            self._start_table(attributes)
        elif not self._nested:
            self._open = self._open or [_Table()]  # rows outside any table make one
            table = self._open[-1]
            if tag in {"td", "th"}:
                _start_cell(table, tag == "th", attributes)
                return
            self._end_row(table)
            if tag != "tr":
                table.in_head = tag == "thead"
                table.shown, table.whole = _Grid(), _Grid()

    def end(self, tag: str) -> None:
        if self._nested:
            self._nested -= tag == "table"
        elif self._open and tag in {"td", "th"}:
            self._open[-1].in_cell = False
        elif self._open:
            table = self._open[-1]
            self._end_row(table)
            table.in_head = table.in_head and tag == "tr"
            if tag == "table":
                self._pass_rows(self._open.pop())

    def add(self, block: Block) -> None:
        table = self._open[-1] if self._open else None
        if table is None or isinstance(block, Table):
            self._emit(block)
        elif not block.text.strip():
            return
        elif table.in_cell and not table.is_layout_row:
            cell = table.cells[-1]
            cell.blocks.append(block)
            cell.size += len(block.text)
            cell.has_heading = cell.has_heading or isinstance(block, Heading)
            if len(cell.blocks) > 1 and _is_layout(table, cell):
                self._pass_cells(table)
        else:
            self.flush()
            self._emit(block)

    def flush(self) -> None:
        if self._open and self._open[-1].cells:
            self._pass_cells(self._open[-1])
        elif self._open:
            self._pass_rows(self._open[-1])

    def _start_table(self, attributes: Mapping[str, str]) -> None:
        outer = self._open[-1] if self._open else None
        holds_data = outer and not outer.is_layout_row and outer.in_cell and (_has_header(outer) or outer.rows[1:])
        if self._nested or holds_data:
            self._nested += 1
        else:
            self.flush()
            header = number_in(attributes, "data-header-rows", -1)
            self._open.append(_Table(given=Table((), header, "data-repeated" in attributes) if header >= 0 else None))

    def _end_row(self, table: _Table) -> None:
        if not table.cells:
            return
        filled = [cell for cell in table.cells if cell.blocks]
        if len(filled) == 1 and not table.rows and (filled[0].has_heading or len(filled[0].blocks) > 1):
            self._pass_cells(table)
        elif filled:
            row = _row(table, filled)
            is_header = table.in_head or (len(filled) > 1 and all(cell.is_header for cell in filled))
            if is_header and len(table.rows) == table.marked_header:
                table.marked_header += 1
            self._add_row(table, row)
        if not table.width and len(table.cells) > 1:
            table.width = table.shown.column
        table.cells, table.in_cell, table.is_layout_row, table.has_doubtful_cell = [], False, False, False
        table.shown.column = table.whole.column = 0
        table.row_number += 1

    def _add_row(self, table: _Table, row: Row) -> None:
        table.rows.append(row)
        table.columns.update(row)
        table.filled += len(row)
        cells = len(table.rows) * len(table.columns)
        if cells > (_MOST_CELLS if table.given else min(_MOST_CELLS, max(_MOST_SPARSE_CELLS, _SPARSE * table.filled))):
            self._pass_rows(table, goes_on=True)

    def _pass_cells(self, table: _Table) -> None:
        """Give up the open row: what its cells hold, and will hold, are blocks of their own."""
        self._pass_rows(table)
        table.is_layout_row = True
        for cell in table.cells:
            blocks, cell.blocks = cell.blocks, []
            for block in blocks:
                self._emit(block)
        del table.cells[:-1]

    def _pass_rows(self, table: _Table, *, goes_on: bool = False) -> None:
        rows, earlier = table.rows, table.earlier_header
        if not rows:
            return
        header = range(table.given.header) if table.given else range(table.marked_header) or find_header(rows)
        blocks: list[Block]
        if earlier is not None:
            blocks = [later_part(rows, earlier)]
        elif table.given:
            blocks = [replace(table.given, rows=dense_rows(rows, table.columns))]
        else:
            blocks = table_blocks(rows, header)
        table.earlier_header = (rows[header.start : header.stop] if earlier is None else earlier) if goes_on else None
        table.rows, table.columns, table.filled, table.marked_header = [], set(), 0, 0
        for block in blocks:
            self._emit(block)


def _start_cell(table: _Table, is_header: bool, attributes: Mapping[str, str]) -> None:
    width = height = 1
    if attributes and ("colspan" in attributes or "rowspan" in attributes):
        width = min(max(number_in(attributes, "colspan", 1), 1), _WIDEST_SPAN)
        height = number_in(attributes, "rowspan", 1) or 1 << 30  # 0 reaches to the end of the row group
    whole_column = table.whole.place(table.row_number, width, height)
    if attributes and is_hidden(attributes):
        column = _HIDDEN_COLUMNS + whole_column
        table.has_doubtful_cell |= attributes.get("hidden") == HIDDEN_BY_CLASS
    else:
        column = table.shown.place(table.row_number, width, height)
    table.cells.append(_Cell(column, is_header, [], whole_column))
    table.in_cell = True


def display_of(declarations: str) -> str | None:
    """The last value that these CSS declarations give to `display`."""
    return values[-1] if (values := _DISPLAY.findall(declarations.lower())) else None


def is_hidden(attributes: Mapping[str, str]) -> bool:
    """By the element's own attributes."""
    if "style" in attributes and (display := display_of(attributes["style"])):
        return display == "none"
    return "hidden" in attributes and attributes["hidden"] != "until-found"


def _row(table: _Table, filled: list[_Cell]) -> Row:
    """A row in which every cell is hidden is folded away, and has its columns once it is opened."""
    is_whole = not table.shown.column or (table.has_doubtful_cell and table.whole.column == table.width)
    columns = [cell.whole_column if is_whole else cell.column for cell in filled]
    return sparse_row(sorted(zip(columns, [" ".join(map(_text, cell.blocks)) for cell in filled], strict=True)))


def _is_layout(table: _Table, cell: _Cell) -> bool:
    if table.marked_header:
        return cell.size > _LONGEST_CELL_UNDER_HEADER
    is_titled = cell.has_heading and not _has_header(table)
    return is_titled or cell.size > (_LONGEST_CELL if table.rows else _LONGEST_FIRST_CELL)


def _has_header(table: _Table) -> bool:
    """Mail and word processors mark none. A row of short labels is one, if this row has its cells one by one."""
    if table.marked_header or not table.rows:
        return bool(table.marked_header)
    first = table.rows[0]
    is_labels = len(first) > 2 and max(map(len, first.values())) <= _LONGEST_LABEL and bool(find_header([first]))
    return is_labels and table.whole.column == len(table.cells) > 1


def _text(block: Block) -> str:
    return "" if isinstance(block, Table) else block.text.strip()


def number_in(attributes: Mapping[str, str], name: str, default: int) -> int:
    value = attributes.get(name, "").strip()
    return int(value) if value.isdecimal() and len(value) < 10 else default
