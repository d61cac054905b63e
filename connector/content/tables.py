"""Rows whose values may lie far apart, and finding the rows that name the columns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import TypeAlias

from connector.blocks.types import Block, Paragraph, Table
from connector.content.clean import one_line
from connector.content.cutting import cut_text

Row: TypeAlias = Mapping[int, str]
"""The cells that show something, in order, by their column from 0. Each is one line without tabs."""

SAMPLE_ROWS = 30
"""How many rows from the top `find_header` looks at."""

_WIDEST_WHOLE_HEADER = 50
_MOST_HEADER_ROWS = 3
_COVERED_SHARE = 0.75
_VALUE = re.compile(r"[^\w]*\d[\d\W]*")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d?){0,2}|\d\d?[-./](?:\d\d?[-./](?:\d\d)?\d\d|\d{4})")


def sparse_row(cells: Iterable[tuple[int, str]]) -> dict[int, str]:
    """A `Row` from the column and the text of each cell."""
    return {
        column: shown for column, text in cells if (shown := text.strip() if text.isprintable() else one_line(text))
    }


def dense_rows(rows: Iterable[Row], columns: Iterable[int]) -> tuple[tuple[str, ...], ...]:
    """The cells of these columns, from left to right."""
    ordered = sorted(columns)
    return tuple([tuple(map(row.get, ordered, repeat(""))) for row in rows])


def table_blocks(rows: Sequence[Row], header: range | None = None) -> list[Block]:
    """A table of the columns that are in use, after the lines of its title. A single column is only paragraphs.

    `header` says which rows name the columns, if that is known.
    """
    header = find_header(rows) if header is None else header
    title, rows = rows[: header.start], rows[header.start :]
    columns = set[int]().union(*rows)
    if len(columns) < 2:
        return [Paragraph("\t".join(row.values())) for row in (*title, *rows)]
    return [*table_blocks(title, range(0)), Table(dense_rows(rows, columns), len(header))]


def grid_blocks(rows: Iterable[Iterable[str]], *, has_header: bool = False) -> list[Block]:
    """`table_blocks` for rows that have a cell in every column. Without `has_header`, the header is looked for."""
    filled = [row for cells in rows if (row := sparse_row(enumerate(cells)))]
    return table_blocks(filled, range(1) if has_header and filled and len(filled[0]) > 1 else None)


def later_part(rows: Sequence[Row], header: Sequence[Row]) -> Table:
    """Rows under the header of an earlier page. A very wide header is cut down to the columns that they use."""
    columns = repeated_columns(header).union(*rows)
    header = [row for row in header if any(map(row.__contains__, columns))]
    return Table(dense_rows([*header, *rows], columns), len(header), repeated=bool(header))


def repeated_columns(header: Iterable[Row]) -> set[int]:
    """The columns that every later part of a table has, even where they are empty."""
    return set[int]().union(*(row for row in header if len(row) <= _WIDEST_WHOLE_HEADER))


def row_size(row: Row) -> int:
    """The characters of a row's values, with a separator for each."""
    return sum(map(len, row.values())) + len(row)


def split_row(row: Row, size: int) -> Iterator[Row]:
    """A row that is too long for one page, as several in which each value is still in its column."""
    piece: dict[int, str] = {}
    used = 0
    for column, text in row.items():
        for part in cut_text(text, size - 1) if len(text) >= size else [text]:
            if piece and (column in piece or used + len(part) >= size):
                yield piece
                piece, used = {}, 0
            piece[column] = part
            used += len(part) + 1
    yield piece


def find_header(rows: Sequence[Row]) -> range:
    """Which rows name the columns. Those above them are a title; the range is empty if the table has no header.

    The header is the first row that reaches over the table's columns, if it holds labels and not values. Its first
    cell may be empty, and rows that group the columns may stand on it.
    """
    rows = rows[:SAMPLE_ROWS]
    uses = Counter(column for row in rows for column in row)
    columns = sorted(column for column, count in uses.items() if count > 1)
    if len(columns) < 2:
        columns = sorted(uses)
    wanted = _COVERED_SHARE * (len(columns) - 1)
    wide = (at for at, row in enumerate(rows) if len(row) > 1 and sum(map(row.__contains__, columns[1:])) >= wanted)
    last = next(wide, 0)
    if last and not _is_labels(rows, last):  # some columns have no name
        last -= 1
    if not rows or len(rows[last]) < min(2, len(columns)) or not _is_labels(rows, last):
        return range(0)
    first = last
    while first and last - first + 1 < _MOST_HEADER_ROWS and _groups_columns(rows, first - 1, columns):
        first -= 1
    if last - first + 1 < _MOST_HEADER_ROWS and _divides_columns(rows, last + 1):
        last += 1
    return range(first, last + 1)


def starts_table(row: Row, below: Row) -> bool:
    """Whether a row that is set apart from those above names columns anew: it has different labels over numbers."""
    if not 1 < len(row) <= _WIDEST_WHOLE_HEADER or not _is_labels([row, below], 0):
        return False
    over_numbers = {row.get(column) for column, text in below.items() if column > min(row) and _VALUE.fullmatch(text)}
    return None not in over_numbers and len(over_numbers) >= min(2, len(row) - 1)


def _is_labels(rows: Sequence[Row], at: int) -> bool:
    """A year or a date is a label, unless its column holds more of them."""
    if len(rows[at]) > 2 and len(set(rows[at].values())) == 1:
        return False
    for column, text in rows[at].items():
        if _VALUE.fullmatch(text):
            below = [row[column] for row in rows[at + 1 :] if column in row]
            if not _PERIOD.fullmatch(text) or all(map(_PERIOD.fullmatch, below)):
                return False
    return True


def _divides_columns(rows: Sequence[Row], at: int) -> bool:
    """Under a merged name stand those of its parts, and nothing stands under the name of the first column."""
    if at + 1 >= len(rows):
        return False
    row, above = rows[at], rows[at - 1]
    is_under_merged = any(column not in above and column - 1 in above and column - 1 in row for column in row)
    return is_under_merged and min(row) > min(above) and _is_labels(rows, at)


def _groups_columns(rows: Sequence[Row], at: int, columns: Sequence[int]) -> bool:
    """A title, or a name with its value, stands in the first columns."""
    row = rows[at]
    return len(row) > 1 and len(columns) > 2 and max(row) >= columns[2] and _is_labels(rows, at)
