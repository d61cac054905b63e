"""Each page's parts in reading order, and the heading that it stands under, whichever range it is read in."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

from connector.blocks.types import Heading
from connector.parsers.pdf import headings
from connector.parsers.pdf.arrangement import Part, arranged
from connector.parsers.pdf.batches import batched
from connector.parsers.pdf.characters import plain
from connector.parsers.pdf.headings import Bookmark, Style
from connector.parsers.pdf.layout import Layout
from connector.parsers.pdf.margins import WINDOW, Divided, divide

_SAMPLED = 9  # pages, for the type of the body
_CARRIED = 100
"""For how many pages a heading that was found by its type stays in force. A range looks back no further."""


Read: TypeAlias = Callable[[Iterable[int]], Iterable[Layout]]
"""Gives the layouts of the pages with these indexes."""


class Content(NamedTuple):
    """`text` is the body as the engine gave it. `previous_heading` is in force at the top of the page."""

    layout: Layout
    header: str
    footer: str
    text: str
    parts: list[Part | Heading]
    notes: Sequence[str]
    heading: str | None
    previous_heading: str | None


class Contents:
    """`outline` is in the order of pages."""

    def __init__(self, read: Read, count: int, outline: Sequence[Bookmark]) -> None:
        self._read = read
        self._count = count
        self._outline = outline
        self._starts = [bookmark.page_index for bookmark in outline]
        self._sampled: dict[int, Layout] = {}

    def pages(self, indexes: range) -> Iterator[Content]:
        since, in_force = (0, None) if self._outline else self._heading_before(indexes.start)
        for index, page in self.divided(indexes):
            parts = self.with_headings(index, arranged(page.body))
            printed = _titles(parts)
            notes = page.layout.notes
            if self._outline:
                first, last = bisect_left(self._starts, index), bisect_right(self._starts, index)
                titles = [bookmark.title for bookmark in self._outline[first:last]]
                in_force = self._outline[first - 1].title if first else None
                if len(printed) < len(titles):
                    notes = (*notes, *titles[1:])
                    in_force = in_force if printed else None  # where on the page it ends is not known
            else:
                titles, in_force = printed, in_force if index - since <= _CARRIED else None
            text = "\n".join([block.text for block in page.body])
            heading, previous = (titles[0], in_force) if titles else (in_force, None)
            yield Content(page.layout, page.header, page.footer, text, parts, notes, heading, previous)
            if titles:
                since, in_force = index, titles[-1]

    def divided(self, indexes: range) -> Iterator[tuple[int, Divided]]:
        around = range(max(0, indexes.start - WINDOW), min(self._count, indexes.stop + WINDOW))
        sampled = self._sampled
        others = batched(self._read(index for index in around if index not in sampled))
        layouts = (sampled.get(index) or next(others) for index in around)
        return batched(pair for pair in zip(around, divide(layouts), strict=True) if pair[0] in indexes)

    def with_headings(self, index: int, parts: Sequence[Part]) -> list[Part | Heading]:
        if not self._outline:
            return headings.by_type(parts, self._body) if self._body else list(parts)
        first, last = bisect_left(self._starts, index), bisect_right(self._starts, index)
        return headings.by_bookmarks(parts, self._outline[first:last]) if first < last else list(parts)

    @cached_property
    def _body(self) -> Style | None:
        indexes = sorted({(2 * step + 1) * self._count // (2 * _SAMPLED) for step in range(_SAMPLED)})
        self._sampled = dict(zip(indexes, self._read(indexes), strict=True))
        return headings.body_style(layout.blocks for layout in self._sampled.values())

    def _heading_before(self, index: int) -> tuple[int, str | None]:
        """The last heading before this page, with the index of its own. It is looked for in ever longer steps."""
        stop, step, limit = index, WINDOW, max(index - _CARRIED, 0)
        while self._body and stop > limit:
            start, found = max(stop - step, limit), None
            for at, page in self.divided(range(start, stop)):
                if titles := _titles(self.with_headings(at, arranged(page.body))):
                    found = at, titles[-1]
            if found:
                return found
            stop, step = start, 4 * step
        return 0, None


def _titles(parts: Sequence[Part | Heading]) -> list[str]:
    return [" ".join(plain(part.text).split()) for part in parts if isinstance(part, Heading)]
