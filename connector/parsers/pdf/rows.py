"""The rows of tables, from the order in which their lines are drawn. It needs no rules, and costs little."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple, TypeAlias

from connector.parsers.pdf.alignment import Cell, aligned
from connector.parsers.pdf.layout import Block, Line, block_of

# The bullet or the number of an item in a list.
_MARKER = re.compile(r"\s*(?:[^\w\s$€£%#]|[o\ue000-\uf8ff]|\(?(?:\d{1,3}|[a-zA-Z]|[ivxIVX]{1,5})[.)])\s*")
_BULLET = re.compile(r"[-•◦▪▫●○‣·o\ue000-\uf8ff]\s*")
_NUMERIC = re.compile(r"[\W\d]*\d[\W\d]*")
_SECTION_NUMBER = re.compile(r"\d{1,2}(?:\.\d+)*\.?|[A-Z](?:\.\d+)+|(?:Item|Article|Section|§) ?\w+\.?")
_CURRENCY = frozenset("$€£¥")
_TALL = 12  # lines
_APART = 3  # lines between two tables


class Rows(NamedTuple):
    """Consecutive rows, each with a text for every column. `lines` has one from the last cell of each, for its type."""

    cells: list[list[str]]
    lines: Sequence[Line] = ()


_Stack: TypeAlias = list[Line]
"""Lines under one another."""


def find_rows(lines: Sequence[Line]) -> Iterator[Block | Rows]:
    """The lines as rows where they stand side by side, and else as blocks."""
    rows: list[list[Cell]] = []
    text: list[_Stack] = []  # since the last row
    bottom = 0.0
    for found, stacks in _judged(list(_side_by_side(_with_bullets(lines)))):
        if not found:
            for line in chain(*stacks):
                if rows and not text and _is_lone_value(line, rows, bottom):
                    rows.append([Cell(line.text.strip(), line.left, line.right, line)])
                    bottom = line.bottom
                elif text and _continues(text[-1][-1], line):
                    text[-1].append(line)
                else:
                    text.append([line])
            continue
        labels = [line for stack in text for line in stack]
        if rows and _is_same_table(rows[-1], bottom, labels, found[0]):
            rows += [[Cell(line.text.strip(), line.left, line.right, line)] for line in labels]
        else:
            yield from _ended(rows, text)
            rows = []
        rows += found
        text, bottom = [], max([stack[-1].bottom for stack in stacks])
    yield from _ended(rows, text)


def _with_bullets(lines: Sequence[Line]) -> list[Line]:
    """A bullet is part of the text beside it, also inside a cell."""
    joined = list(lines[:1])
    for last, line in pairwise(lines):
        is_bullet = len(last.text) < 4 and _BULLET.fullmatch(last.text) and not _NUMERIC.fullmatch(line.text)
        if (
            is_bullet
            and len(line.text) > 2
            and last.top < line.middle < last.bottom
            and 0 < line.left - last.right < 30
        ):
            joined[-1] = _as_one_line([[last], [line]])[0]
        else:
            joined.append(line)
    return joined


def _judged(groups: Sequence[list[_Stack]]) -> Iterator[tuple[list[list[Cell]], list[_Stack]]]:
    """The rows that each group makes, if any."""
    for at, stacks in enumerate(groups):
        if len(stacks) == 1:
            yield [], stacks
        elif _is_one_line(stacks, near := [*groups[max(at - 2, 0) : at], *groups[at + 1 : at + 3]]):
            yield [], [_as_one_line(stacks)]
        else:
            yield _drawn_by_column(stacks) or ([_cells(stacks)] if _is_row(stacks, near) else []), stacks


def _ended(rows: Sequence[Sequence[Cell]], text: Sequence[_Stack]) -> Iterator[Block | Rows]:
    if rows:
        yield Rows(aligned(rows), [row[-1].line for row in rows])
    yield from map(block_of, text)


def _is_lone_value(line: Line, rows: Sequence[Sequence[Cell]], bottom: float) -> bool:
    """A number right under a table, such as a sum, that lines up with one of its later columns."""
    if not (-line.height / 2 < line.top - bottom < line.height and _NUMERIC.fullmatch(line.text)):
        return False
    cells = (cell for row in (rows[0], *rows[-_TALL:]) for cell in row[1:])
    return any(abs(cell.left - line.left) < 1 or abs(cell.right - line.right) < 1 for cell in cells)


def _is_same_table(last: Sequence[Cell], bottom: float, labels: Sequence[Line], row: Sequence[Cell]) -> bool:
    """`labels` stand between the two rows, as "Current assets" does. A numbered heading looks like a row of two."""
    first = row[0].line
    if not labels:
        height = first.height
        if abs(last[0].line.height - height) > 0.08 * height and any(
            is_numbered([cell.text for cell in one]) for one in (last, row)
        ):
            return False
        return first.top - bottom < _APART * height
    return (
        len(labels) <= 3
        and first.top - bottom < (2 * len(labels) + 1.5) * first.height
        and all(line.right < min(last[-1].left, row[-1].left) and line.height < 1.1 * first.height for line in labels)
        and last[-1].left < row[-1].right
        and row[-1].left < last[-1].right
    )


def is_numbered(row: Sequence[str]) -> bool:
    """Whether it could be a section's number and its title."""
    return len(row) == 2 and bool(_SECTION_NUMBER.fullmatch(row[0]))


def _continues(last: Line, line: Line) -> bool:
    return last.middle < line.top + 0.2 * last.height < last.bottom + 0.7 * last.height and line.left < last.right


def _is_one_line(stacks: Sequence[_Stack], near: Sequence[Sequence[_Stack]]) -> bool:
    """A list's bullet stands apart from its item, and so may the words of a justified line, but in no column."""
    if len(stacks) == 2:
        if len(stacks[0]) > 1 or _MARKER.fullmatch((first := stacks[0][0]).text):
            return len(stacks[0]) == 1
        if stacks[1][0].left - first.right > 1.8 * (first.bottom - first.top):
            return False
    elif any(len(stack) > 1 for stack in stacks[:-1]):
        return False
    parts = [stack[0] for stack in stacks]
    gaps = [after.left - before.right for before, after in pairwise(parts)]
    if max(gaps) > 1.8 * parts[0].height and max(gaps) - min(gaps) > 0.3:
        return False
    others = [stack[0] for group in near for stack in group[1:]]
    return not any(abs(one.left - other.left) < 1 for one in parts[1:] for other in others) and not all(
        _NUMERIC.fullmatch(part.text) for part in parts[1:]
    )


def _as_one_line(stacks: Sequence[_Stack]) -> _Stack:
    parts = [stack[0] for stack in stacks]
    text = " ".join([part.text.strip() for part in parts])
    return [parts[-1]._replace(text=text, left=parts[0].left), *stacks[-1][1:]]


def _side_by_side(lines: Sequence[Line]) -> Iterator[list[_Stack]]:
    """The lines in groups of stacks. A further stack starts where the pen moves right without moving down."""
    stacks: list[_Stack] = []
    bottom = edge = 0.0  # of the group, and the right edge of the stack before the last
    for line in lines:
        if stacks:
            last = stacks[-1][-1]
            height = last.bottom - last.top
            if line.left >= last.right - 1 and line.top < bottom - 0.3 * height:
                if len(stacks) == 1 and (above := _lines_above(stacks[0], line)):
                    yield [stacks[0][:above]]
                    del stacks[0][:above]
                if stacks[-1]:
                    edge = max([one.right for one in stacks[-1]])
                    if len(stacks) == 1 or line.left > edge - height:
                        stacks.append([line])
                        bottom = max(bottom, line.bottom)
                        continue
            elif line.top > last.top + 0.3 * height and line.left < last.right + height:
                is_close = line.top < last.bottom + 0.9 * height
                if len(stacks) == 1 or ((is_close or line.top < bottom) and _stays_in(stacks, line, edge, bottom)):
                    stacks[-1].append(line)
                    bottom = max(bottom, line.bottom)
                    continue
            if stacks[0]:
                yield stacks
        stacks, bottom = [[line]], line.bottom
    if stacks:
        yield stacks


def _stays_in(stacks: Sequence[_Stack], line: Line, edge: float, bottom: float) -> bool:
    """Whether a line under a later cell continues it. A number under a number is the next row's."""
    last = stacks[-1][-1]
    if line.left < edge - 1 or line.right < last.left - last.height:
        return False
    if len(stacks) == 2 and _MARKER.fullmatch(stacks[0][0].text) and _MARKER.fullmatch(line.text.split()[0]):
        return False  # an item of a list within a list
    return line.middle < bottom or not (_NUMERIC.fullmatch(line.text) and _NUMERIC.fullmatch(last.text))


def _lines_above(first: _Stack, beside: Line) -> int:
    """How many lines are really the text over the row. A cell that is centred has as many above as below."""
    if len(first) == 1 and first[0].bottom > beside.middle:
        return 0
    start = next((at for at, line in enumerate(first) if line.bottom > beside.top + 0.3 * line.height), len(first))
    below = sum(line.top > beside.bottom - 0.3 * line.height for line in first)
    while below and 0 < start < len(first) and first[start].top - first[start - 1].top < _pitch(first, start) + 0.5:
        start, below = start - 1, below - 1
    while 0 < start < len(first) and first[start].text.lstrip()[0].islower() and _wraps(first[start - 1], first[start]):
        start -= 1  # accounts put the numbers beside a label's last line
    return max([start, *(at + 1 for at, line in enumerate(first) if line.right > beside.left + 1)])


def _wraps(line: Line, following: Line) -> bool:
    is_long = line.right - line.left > 0.8 * (following.right - following.left) and " " in line.text.strip()
    return is_long and line.text.rstrip()[-1] not in ":." and following.top < line.bottom + 0.3 * line.height


def _pitch(stack: _Stack, at: int) -> float:
    return stack[at + 1].top - stack[at].top if at + 1 < len(stack) else 0


def _is_row(stacks: Sequence[_Stack], neighbours: Sequence[Sequence[_Stack]]) -> bool:
    """Two columns of a page also stand side by side, but they are long, and nothing else has their edges."""
    sizes = sorted(map(len, stacks))
    if sizes[-1] <= 3 or (len(stacks[0]) <= 2 and sizes[-1] <= _TALL):
        return True
    left = stacks[1][0].left
    return sizes[0] <= _TALL and any(abs(stack[0].left - left) < 3 for other in neighbours for stack in other[1:])


def _drawn_by_column(stacks: Sequence[_Stack]) -> list[list[Cell]]:
    """The rows of a table whose columns are each drawn whole: one of them holds numbers, on the first one's lines."""
    if len(stacks[0]) < 3 or not any(_is_numeric(stack) for stack in stacks[1:]):
        return []
    rows: dict[int, list[_Stack]] = {round(line.bottom): [[line]] for line in stacks[0]}
    for line in (line for stack in stacks[1:] for line in stack):
        level = round(line.bottom)
        if not (row := rows.get(level) or rows.get(level - 1) or rows.get(level + 1)):
            return []
        row.append([line])
    return [_cells(row) for row in rows.values()] if len(rows) == len(stacks[0]) else []


def _is_numeric(stack: _Stack) -> bool:
    return len(stack) > 1 and 2 * sum(bool(_NUMERIC.fullmatch(line.text)) for line in stack) >= len(stack)


def _cells(stacks: Sequence[_Stack]) -> list[Cell]:
    """Accounts set the currency sign at the far left of an amount's cell."""
    cells: list[Cell] = []
    for stack in stacks:
        if len(stack) == 1:
            text, left, _, right, _, _ = stack[0]
        else:
            text, (left, _, right, _), _ = block_of(stack)
        text = text.strip()
        if cells and cells[-1].text in _CURRENCY:
            text = cells.pop().text + text
        elif cells and cells[-1].text[-1] in _CURRENCY and cells[-1].text[-2:-1] == " " and _NUMERIC.fullmatch(text):
            text, cells[-1] = (
                cells[-1].text[-1] + text,
                cells[-1]._replace(text=cells[-1].text[:-2], right=cells[-1].right - 10),
            )
        elif cells and text in {")", "%", ")%"} and _NUMERIC.fullmatch(cells[-1].text):
            cells[-1] = cells[-1]._replace(text=cells[-1].text + text)
            continue
        cells.append(Cell(text, left, right, stack[0]))
    return cells
