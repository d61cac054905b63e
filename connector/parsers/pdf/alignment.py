"""Which column each cell of a table's rows is in."""

from collections.abc import Sequence
from typing import NamedTuple

from connector.parsers.pdf.layout import Line

_MAX_COLUMNS = 64


class Cell(NamedTuple):
    """`text` has a line feed wherever it wraps."""

    text: str
    left: float
    right: float
    line: Line


def aligned(rows: Sequence[Sequence[Cell]]) -> list[list[str]]:
    """Each text under its column, with an empty one where a row has none."""
    if len({len(row) for row in rows}) == 1 and (len(rows) == 1 or _are_apart(rows)):
        return [[cell.text for cell in row] for row in rows]
    columns = _columns(rows)
    if len(columns) > _MAX_COLUMNS:
        return [[cell.text for cell in row] for row in rows]
    table = []
    for row in rows:
        texts, at = [""] * len(columns), 0
        for cell in row:
            while at < len(columns) - 1 and columns[at][1] <= cell.left:
                at += 1
            place = at + 1 if texts[at] and at + 1 < len(columns) and columns[at + 1][0] < cell.right else at
            texts[place] = f"{texts[place]} {cell.text}" if texts[place] else cell.text
        table.append(texts)
    return _with_headers_over_their_values(table)


def _are_apart(rows: Sequence[Sequence[Cell]]) -> bool:
    """Whether each row's n-th cell is left of every row's next."""
    edge = float("-inf")
    for column in zip(*rows, strict=True):
        _, lefts, rights, _ = zip(*column, strict=True)
        if min(lefts) < edge - 1:
            return False
        edge = max(rights)
    return True


def _columns(rows: Sequence[Sequence[Cell]]) -> list[list[float]]:
    """Their left and right edges. The fullest rows come first, so that a merged cell does not join two columns."""
    columns: list[list[float]] = []
    for row in sorted(rows, key=len, reverse=True):
        if len(row) == 1:  # a label may reach into any column
            break
        for _, left, right, _ in row:
            under = [column for column in columns if column[0] < right and left < column[1]]
            if not under:
                columns.append([left, right])
            elif len(under) == 1:
                under[0][:] = min(under[0][0], left), max(under[0][1], right)
        if len(columns) > _MAX_COLUMNS:
            break
    return sorted(columns)


def _with_headers_over_their_values(table: list[list[str]]) -> list[list[str]]:
    """A title at the left of its column does not overlap numbers at the right."""
    header, *body = table
    for at in range(len(header) - 1, 0, -1):
        if not header[at] and header[at - 1] and not any(row[at - 1] for row in body):
            for row in table:
                row[at - 1 : at + 1] = [row[at - 1] or row[at]]
    return table
