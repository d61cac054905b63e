"""The tables of word processors, which may run over several pages, and whose rows each have cells of their own."""

from bisect import bisect_right
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from connector.blocks.types import Block, Paragraph, Table
from connector.content.tables import Row, dense_rows, find_header, later_part, sparse_row, table_blocks

_NEAR = 0.4  # of a column's width
_LONGEST_CELL = 3000  # several paragraphs that are longer than this lay out a page
_LEAST_COLUMNS_TO_GUESS = 3  # the first row of two columns is as often a name and its value


class TableRow(NamedTuple):
    """What one page has of a row. `table` is equal for the rows of one table, and `cells` may have several lines.

    `edges` holds where each cell starts, in any unit, and then where the last one ends. Without it, each cell is a
    column. `is_header` says that the document marks the row as one.
    """

    table: Hashable
    cells: Sequence[str]
    edges: Sequence[float] = ()
    is_header: bool = False

    @property
    def text(self) -> str:
        return "\t".join(self.cells).strip()


class PagedTables:
    """Turns each page's rows into tables. A table that goes on from an earlier page repeats its header."""

    def __init__(self) -> None:
        self._table: Hashable = None
        self._edges: Sequence[float] = ()
        self._header: Sequence[Row] | None = None

    def blocks(self, items: Iterable[Block | TableRow]) -> Iterator[Block]:
        """The blocks of the next page."""
        for at, (table, run) in enumerate(groupby(map(_unless_layout, items), _table_of)):
            group = list(run)
            if table is None:
                yield from (item for item in group if not isinstance(item, TableRow))
            else:
                yield from self._part([item for item in group if isinstance(item, TableRow)], starts_page=not at)

    def _part(self, given: list[TableRow], starts_page: bool) -> Sequence[Block]:
        if not (given := [row for row in given if row.text]):
            return ()
        if given[0].table != self._table or self._header is None:
            self._table, self._header = given[0].table, None
            self._edges = max(map(_edges, given), key=len)
        rows = [sparse_row(zip(_columns(_edges(row), self._edges), row.cells, strict=True)) for row in given]
        if self._header is not None:
            if starts_page and self._header:
                return [later_part(rows, self._header)]
            columns = set[int]().union(*rows)
            return [Table(dense_rows(rows, columns), 0)] if len(columns) > 1 else _paragraphs(given)
        if len(set[int]().union(*rows)) < 2:
            return _paragraphs(given)
        marked = next((at for at, row in enumerate(given) if not row.is_header), 1)
        header = range(marked) or find_header(rows)
        is_sure = marked or len(self._edges) > _LEAST_COLUMNS_TO_GUESS
        self._header = rows[header.start : header.stop] if is_sure else ()
        return table_blocks(rows, header)


def _table_of(item: Block | TableRow) -> Hashable:
    return item.table if isinstance(item, TableRow) else None


def _unless_layout(item: Block | TableRow) -> Block | TableRow:
    if isinstance(item, TableRow) and any(len(cell) > _LONGEST_CELL and "\n" in cell for cell in item.cells):
        return Paragraph("\n".join(filter(None, item.cells)))
    return item


def _paragraphs(rows: Iterable[TableRow]) -> list[Block]:
    return [Paragraph(row.text) for row in rows]


def _edges(row: TableRow) -> Sequence[float]:
    return row.edges[: len(row.cells) + 1] if len(row.edges) > len(row.cells) else range(len(row.cells) + 1)


def _columns(edges: Sequence[float], grid: Sequence[float]) -> list[int]:
    """A key for each cell's column, rising. People drag the borders of single rows, so a near edge is the same one."""
    keys: list[int] = []
    for edge in edges[:-1]:
        at = min(max(bisect_right(grid, edge) - 1, 0), len(grid) - 2)
        left, right = grid[at], grid[at + 1]
        nearest = left if edge - left <= right - edge or at + 2 == len(grid) else right
        key = round(nearest if abs(edge - nearest) < _NEAR * (right - left) else edge)
        keys.append(max(key, round(edge), keys[-1] + 1) if keys and key <= keys[-1] else key)
    return keys
