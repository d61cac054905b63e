"""The widths of a table's columns, and the strips that its rows are made of."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from itertools import accumulate

from connector.parsers.office.word.lines import Line, advances
from connector.parsers.office.word.model import Cell, Row, Table, paragraphs

_WORD = re.compile(r"[^\s-]+-?")


def column_edges(table: Table, room: float) -> list[float]:
    """Word saves the widths that it worked out in the grid. A generator may leave them for Word to fit to the text."""
    cells = [cell for row in table.rows for cell in row.cells]
    count = max((cell.column + cell.span for cell in cells), default=0)
    widths = table.grid
    if len(widths) < count or not all(widths[:count]) or (len(set(widths)) == 1 < count and not table.fixed):
        asked = max((sum(cell.width for cell in row.cells) for row in table.rows), default=0.0)
        outdent = cells[0].sides if cells and not table.share else 0.0
        widths = _fitted(
            cells, count, room * table.share if table.share else max(room + outdent, asked), bool(table.share)
        )
    elif table.share and abs(sum(widths) / (room * table.share) - 1) > 0.06:
        scale = room * table.share / (sum(widths) or 1)
        widths = [width * scale for width in widths]
    return [0.0, *accumulate(widths)]


def _fitted(cells: list[Cell], count: int, room: float, stretch: bool) -> list[float]:
    """As in HTML: each column gets its longest word, and a share of the rest by the length of its longest line."""
    least, most = [1.0] * count, [1.0] * count
    for cell in cells:
        word = line = 0.0
        for paragraph in paragraphs(cell.blocks):
            reach = advances(paragraph)
            word = max([word, *(reach[found.end()] - reach[found.start()] for found in _WORD.finditer(paragraph.text))])
            line = max(line, reach[-1])
        for column in range(cell.column, cell.column + cell.span):
            least[column] = max(least[column], (word + cell.sides + 0.1) / cell.span)
            most[column] = max(most[column], least[column], (cell.width or line + cell.sides + 0.1) / cell.span)
    if sum(most) <= room:
        return [width * room / sum(most) for width in most] if stretch else most
    if sum(least) >= room:
        return [width * room / sum(least) for width in least]
    share = (room - sum(least)) / (sum(most) - sum(least))
    return [low + (high - low) * share for low, high in zip(least, most, strict=True)]


@dataclass
class Stack:
    """The lines of a cell. One that goes on into the next row, or is turned, does not `count` for this row's height."""

    lines: list[Line]
    counts: bool = True


def row_lines(row: Row, stacks: list[Stack], least: float) -> list[Line]:
    """A row as strips, at least `least` high.

    Where Word split it, each cell has a marker for the same break: at its start, if none of it is on the second page.
    """
    bands: list[list[Stack]] = [[]]
    for stack in stacks:
        cuts = [at for at, line in enumerate(stack.lines) if at and line.marker and stack.counts]
        for index, (start, end) in enumerate(zip([0, *cuts], [*cuts, len(stack.lines)], strict=True)):
            bands += [[]] if index == len(bands) else []
            bands[index].append(Stack(stack.lines[start:end], stack.counts))
    marked = any(stack.lines[0].marker for stack in (stacks if len(bands) == 1 else stacks[:1]))
    silent = not stacks or stacks[0].lines[0].silent
    lines = []
    for index, band in enumerate(bands):
        strips = _strips(band)
        for strip in strips:
            strip.marker, strip.silent, strip.kept = False, True, strip.kept or not row.splits
        strips[0].marker = marked or index > 0
        lines += strips
    height = 0.0
    for line in lines:  # Word splits no row above its least height
        line.kept = line.kept or height < row.height
        height += line.gap + line.height
    lines[0].silent, lines[0].kept = silent, False
    if row.exact:
        for line in lines:
            line.gap, line.height = 0.0, row.height / len(lines)
    else:
        lines[0].height += row.rule + max(least - height, 0.0)
    return lines


def _strips(stacks: list[Stack]) -> list[Line]:
    """The tallest cell's lines, each with the lines of the other cells that end beside it."""
    bottoms = [list(accumulate(line.gap + line.height for line in stack.lines)) for stack in stacks]
    counted = [index for index, stack in enumerate(stacks) if stack.counts]
    tallest = max(counted, key=lambda index: bottoms[index][-1], default=None)
    strips, edges = ([Line([], 0.0)], [0.0]) if tallest is None else (stacks[tallest].lines, bottoms[tallest])
    for index, stack in enumerate(stacks):
        if index != tallest:
            for place, (line, bottom) in enumerate(zip(stack.lines, bottoms[index], strict=True)):
                strip = strips[min(bisect_left(edges, bottom - 3), len(strips) - 1) if place else 0]
                strip.starts += line.starts
                strip.notes += line.notes
                strip.guess = max(strip.guess, line.guess)
    return strips
