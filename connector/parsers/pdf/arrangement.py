"""The body of a page in reading order, with its tables in rows. Only blocks with a sign of either are looked into."""

from collections.abc import Sequence
from itertools import groupby
from typing import TypeAlias

from connector.parsers.pdf import columns
from connector.parsers.pdf.layout import Block, Line
from connector.parsers.pdf.repairs.overprint import single_blocks, single_lines
from connector.parsers.pdf.rows import Rows, find_rows

Part: TypeAlias = Block | Rows

_STACKED = 1.7
"""A block's longest line in characters, times the height per line, over its width. Where lines are under one another,
this is the line spacing over a character's width: 2 or more. Two cells on each line halve it twice."""
_OVERLAP = 4  # points
_COLUMN_HEIGHT = 300  # a jump up by more is to the next column of the page, unless its lines are short
_MAX_CELL_BLOCKS = 100


def arranged(blocks: Sequence[Block]) -> list[Part]:
    blocks = single_blocks(blocks)
    suspects = _side_by_side(blocks)
    if not any(suspects):
        return list(blocks)
    parts: list[Part] = []
    for is_suspect, group in groupby(zip(suspects, blocks, strict=True), key=lambda pair: pair[0]):
        run = [block for _, block in group]
        if not is_suspect or not (lines := _lines(run)):
            parts += run
        elif len(lines) > 5 and columns.in_reading_order(lines) != lines and (page := _lines(blocks)):
            return list(find_rows(columns.in_reading_order(page)))
        else:
            found = list(find_rows(lines))
            is_changed = any(isinstance(part, Rows) for part in found) or _line_count(found) != _line_count(run)
            parts += found if is_changed else run
    return parts


def _line_count(parts: Sequence[Part]) -> int:
    return sum([part.text.count("\n") for part in parts if isinstance(part, Block)])


def _lines(blocks: Sequence[Block]) -> list[Line]:
    """Nothing if any line cannot be placed, or runs up or down."""
    lines: list[Line] = []
    for block in blocks:
        if not (own := block.lines()):
            return []
        lines += own
    lines = [line for line in lines if line.text and not line.text.isspace()]
    turned = sum([len(text) > 5 and right - left < bottom - top for text, left, top, right, bottom, _ in lines])
    return [] if 4 * turned > len(lines) else single_lines(lines)


def _side_by_side(blocks: Sequence[Block]) -> list[bool]:
    """Which blocks may have lines beside one another, or beside those of the blocks around them."""
    suspects = [False] * len(blocks)
    edge = lowest = 0.0  # the left and the bottom of the row that the last block belongs to
    last_left, last_top, last_bottom = 0.0, 0.0, float("-inf")
    for at, (text, (left, top, right, bottom), locate) in enumerate(blocks):
        if not locate:
            continue
        if text.find("\n") + 1 < len(text):
            lines = text.split("\n")
            longest = max(map(len, lines)) / (2 if "....." in text else 1)  # dots are narrow
            limit = _STACKED + 0.5 * (3 * len(lines[0]) < longest and len(lines) > 5)
            suspects[at] = longest * (bottom - top) < limit * (len(lines) - 1) * (right - left)
        if top < last_bottom - _OVERLAP and right > last_left:
            if last_bottom - top < _COLUMN_HEIGHT or len(text) < 16 * text.count("\n"):
                edge = _mark_cells_before(blocks, suspects, at)
        elif at and suspects[at - 1] and left > edge + 30 and last_top < top < max(lowest, last_bottom + 12):
            suspects[at] = True  # a further paragraph of the last cell
        elif suspects[at]:
            edge, lowest = left, bottom
            if at and not suspects[at - 1]:
                _mark_labels_before(blocks, suspects, at)
        if bottom > lowest:
            lowest = bottom
        last_left, last_top, last_bottom = left, top, bottom
    return suspects


def _mark_cells_before(blocks: Sequence[Block], suspects: list[bool], at: int) -> float:
    """The pen has gone back up for this block. Mark it and those that it went past, and return their left edge."""
    suspects[at], (edge, top, _, _) = True, blocks[at].box
    for earlier in range(at - 1, max(at - _MAX_CELL_BLOCKS, -1), -1):
        if blocks[earlier].box.bottom < top + _OVERLAP or not blocks[earlier].locate:
            break
        suspects[earlier], edge = True, min(edge, blocks[earlier].box.left)
    return edge


def _mark_labels_before(blocks: Sequence[Block], suspects: list[bool], at: int) -> None:
    """Short labels between two rows belong to their table, and so does the start of a label that wraps."""
    text, box, _ = blocks[at]
    for earlier in range(at - 1, max(at - 4, -1), -1):
        label, place, _ = blocks[earlier]
        if suspects[earlier]:
            if abs(place.right - box.right) < 20:
                suspects[earlier:at] = [True] * (at - earlier)
            return
        if len(label) > 90 or place.right > box.right - 40:
            return
    suspects[at - 1] = text[0].islower() and box.top < blocks[at - 1].box.bottom + 2
