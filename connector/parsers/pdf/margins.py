"""Running headers and footers: short rows at a page's edge, set off from the body, that nearby pages also have."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import NamedTuple

from connector.parsers.pdf.layout import Block, Layout

WINDOW = 4
"""How many pages on either side are compared. Left and right pages often differ, so that is two of a kind."""

_MAX_ROWS = 3
_MAX_LINES = 3
_MAX_CHARACTERS = 300
_DRIFT = 3.0
# As fractions of the page's longer side:
_MARGIN = 0.08  # less than the inch at which a body usually starts
_WIDE_MARGIN = 0.19  # as in LaTeX's classes; believed only around a substantial body
_TALLEST_LINE = 0.024  # anything larger is a title
_SUBSTANTIAL_BODY = 300

_NUMBER = re.compile(r"\d{1,9}")
_NUMERAL = re.compile(r"\d+|\b[ivx]+\b")


class _Row(NamedTuple):
    """Blocks side by side. `near` and `far` are their distances from the page's edge."""

    blocks: tuple[Block, ...]
    near: float
    far: float
    set_off: bool
    pattern: str
    offsets: frozenset[int]


@dataclass(frozen=True, slots=True)
class _Edges:
    layout: Layout
    rows: tuple[list[_Row], list[_Row]]
    votes: bool


class Divided(NamedTuple):
    layout: Layout
    header: str
    body: list[Block]
    footer: str


def divide(layouts: Iterable[Layout]) -> Iterator[Divided]:
    """Each of these consecutive pages as header, body and footer."""
    window: deque[_Edges | None] = deque(repeat(None, 2 * WINDOW), maxlen=2 * WINDOW + 1)
    for edges in chain((_edges(layout, index) for index, layout in enumerate(layouts)), repeat(None, WINDOW)):
        window.append(edges)
        if page := window[WINDOW]:
            others = [other for other in window if other and other is not page]
            header, footer = _running(page, others, 0), _running(page, others, 1)
            margins = {*map(id, header), *map(id, footer)}
            body = [block for block in page.layout.blocks if id(block) not in margins]
            yield Divided(page.layout, _as_line(header), body, _as_line(footer[::-1]))


def _as_line(blocks: Sequence[Block]) -> str:
    return " ".join(" ".join([block.text for block in blocks]).split())


def _running(page: _Edges, others: Sequence[_Edges], side: int) -> list[Block]:
    """The blocks of the rows that recur, from the edge inwards up to the last one that a gap follows."""
    taken: list[Block] = []
    pending: list[Block] = []
    needed = 2 if len(others) > 2 else 1
    for row in page.rows[side]:
        if not _recurs(row, [other.rows[side] for other in others if other.votes], needed):
            break
        pending += row.blocks[::-1] if side else row.blocks
        if row.set_off:
            taken, pending = taken + pending, []
    return taken


def _recurs(row: _Row, pages: Sequence[list[_Row]], needed: int) -> bool:
    """Whether so many pages have a row in the same place, with the same words or a page number that counts on."""
    for rows in pages:
        for other in rows:
            if abs(row.near - other.near) <= _DRIFT and (row.pattern == other.pattern or row.offsets & other.offsets):
                needed -= 1
                break
        if not needed:
            return True
    return False


def _edges(layout: Layout, index: int) -> _Edges:
    page = layout.box
    side = max(page.right - page.left, page.bottom - page.top)
    size = sum([len(block.text) for block in layout.blocks])
    reach = side * (_WIDE_MARGIN if size >= _SUBSTANTIAL_BODY else _MARGIN)
    reach = min(reach, (page.bottom - page.top) / 4)
    top = [(block.box.top - page.top, block.box.bottom - page.top, block) for block in layout.blocks]
    bottom = [(page.bottom - block.box.bottom, page.bottom - block.box.top, block) for block in layout.blocks]
    rows = _rows(sorted(top), reach, side, index), _rows(sorted(bottom), reach, side, index)
    # Pages that hold nothing but such rows prove nothing: there, the rows are the body.
    return _Edges(layout, rows, votes=sum(len(row.blocks) for row in chain(*rows)) < len(layout.blocks))


def _rows(spans: Sequence[tuple[float, float, Block]], reach: float, side: float, index: int) -> list[_Row]:
    """The rows nearest to an edge that could be running ones. Of those in a wide margin, only the first can."""
    rows: list[_Row] = []
    at = 0
    while at < len(spans) and len(rows) < _MAX_ROWS:
        near, far, _ = spans[at]
        start, at = at, at + 1
        while at < len(spans) and spans[at][0] < (near + far) / 2:
            far, at = max(far, spans[at][1]), at + 1
        wide = far > side * _MARGIN
        if far > reach or (wide and any(row.set_off for row in rows)):
            break
        blocks = sorted((block for _, _, block in spans[start:at]), key=lambda block: block.box.left)
        text = "".join([block.text for block in blocks])
        height = (far - near) / min(max(block.text.count("\n") for block in blocks) or 1, _MAX_LINES)
        if len(text) > _MAX_CHARACTERS or height > side * _TALLEST_LINE:
            break
        gap = spans[at][0] - far if at < len(spans) else side
        offsets = _page_offsets(text, index)
        set_off = gap >= height * (0.6 if offsets or not wide else 1.2)
        if wide and not set_off:
            break
        pattern = " ".join(_NUMERAL.sub("#", text).split())
        rows.append(_Row(tuple(blocks), near, far, set_off, pattern, offsets))
    return rows


def _page_offsets(text: str, index: int) -> frozenset[int]:
    """For each number that stands alone on its line, how far it is from the page's position."""
    return frozenset(int(line) - index for line in map(str.strip, text.splitlines()) if _NUMBER.fullmatch(line))
