"""Tables that are drawn with rules, found from a page's drawings. Too slow for indexing."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import pymupdf

from connector.parsers.pdf.layout import Block, Box, Line, block_of
from connector.parsers.pdf.repairs.overprint import single_lines
from connector.parsers.pdf.rows import Rows

_MAX_DRAWINGS = 5000  # more make a map or a chart, and would take minutes


class Grid(NamedTuple):
    """A table's cells row by row. A merged cell is in its first row and column, and `None` is in the others."""

    box: Box
    cells: list[list[Box | None]]


def find_grids(page: pymupdf.Page) -> list[Grid]:
    drawings = page.get_drawings()
    if not 0 < len(drawings) <= _MAX_DRAWINGS:
        return []
    pymupdf.no_recommend_layout()  # it would print an advertisement
    tables = page.find_tables(paths=drawings, strategy="lines_strict", use_layout=False).tables
    return [
        Grid(Box(*table.bbox), [[cell and Box(*cell) for cell in row.cells] for row in table.rows]) for table in tables
    ]


def with_tables(blocks: Sequence[Block], grids: Sequence[Grid]) -> list[Block | Rows]:
    """The blocks without the lines that are in a grid, and each grid's rows in the place of its first line."""
    parts: list[Block | Rows] = list(blocks)
    for grid in sorted(grids, key=lambda grid: grid.box.area):
        parts = _with_table(parts, grid)
    return parts


def _with_table(parts: list[Block | Rows], grid: Grid) -> list[Block | Rows]:
    rest: list[Block | Rows] = []
    inside: list[Line] = []
    place = 0
    for part in parts:
        if isinstance(part, Rows) or not part.box.within(grid.box).area or not (lines := part.lines()):
            rest.append(part)
            continue
        for is_inside, group in groupby(lines, key=lambda line: _holds(grid.box, line)):
            if is_inside:
                place = place if inside else len(rest)
                inside += group
            else:
                rest.append(block_of(list(group)))
    rows = _rows(grid, single_lines([line for line in inside if line.text.strip()]))
    return [*rest[:place], Rows(rows), *rest[place:]] if rows else parts


def _holds(box: Box, line: Line) -> bool:
    return box.top <= line.middle <= box.bottom and box.left <= (line.left + line.right) / 2 <= box.right


def _rows(grid: Grid, lines: Sequence[Line]) -> list[list[str]]:
    """Without empty rows and columns. Nothing if it is a mere frame, or if the rules do not part all of the cells."""
    cells = [(box, row, column) for row, boxes in enumerate(grid.cells) for column, box in enumerate(boxes) if box]
    texts = [[""] * len(row) for row in grid.cells]
    latest: dict[tuple[int, int], Line] = {}
    for line in lines:
        level = [cell for cell in cells if cell[0].top <= line.middle <= cell[0].bottom]
        for piece in _pieces(line, sorted({box.left for box, _, _ in level})):
            if not (holders := [cell for cell in level if _holds(cell[0], piece)]):
                return []
            _, row, column = max(holders, key=lambda cell: cell[0].area)
            if (last := latest.get((row, column))) and _is_next_cell(last, piece):
                return []
            latest[row, column] = piece
            texts[row][column] += piece.text.strip() + "\n"
    columns = [column for column in zip(*texts, strict=True) if any(column)]
    rows = [[text.strip() for text in row] for row in zip(*columns, strict=True) if any(row)]
    return rows if any(sum(map(bool, row)) > 1 for row in rows) else []


def _is_next_cell(last: Line, line: Line) -> bool:
    """A number far to the right of the last text, as opposed to a list's item or the next word."""
    is_beside = last.top < line.middle < last.bottom and line.left - last.right > line.height
    return is_beside and not any(map(str.isalpha, line.text)) and len(last.text.strip()) > 2


def _pieces(line: Line, edges: Sequence[float]) -> Iterator[Line]:
    """The engine makes one line of cells whose texts are close."""
    if not any(line.left + 2 < edge < line.right - 2 for edge in edges):
        yield line
        return
    glyphs, text = line.glyphs(), line.text
    starts = [at for at in range(len(text)) if text[at] != " " and (not at or text[at - 1] == " ")]
    cuts = [next(words) for _, words in groupby(starts, key=lambda at: bisect_right(edges, glyphs.at(at).left + 1))]
    for start, end in pairwise([*cuts, len(text)]):
        own = text[start:end].rstrip()
        yield line._replace(text=own, left=glyphs.at(start).left, right=glyphs.at(start + len(own) - 1).right)
