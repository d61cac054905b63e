"""Pages, from the chosen breaks: their numbers, labels, basis and the place of each paragraph on them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from connector.model import Basis
from connector.parsers.office.word.breaks import Start, is_stale, references, saved_breaks, weighed_breaks
from connector.parsers.office.word.layout import Layout, lay_out
from connector.parsers.office.word.model import Block, Document, Paragraph
from connector.parsers.office.word.numbering import format_number
from connector.parsers.office.word.rendering import rendered_starts
from connector.parsers.office.word.ruler import Ruler

_FULLEST = 1.2
"""A page with more than this many pages' worth of text probably hides a break."""


@dataclass(frozen=True)
class PageFrame:
    """A page without its text. `section_pages` is how many pages its section has."""

    label: str
    basis: Basis
    header: list[Block]
    footer: list[Block]
    section_pages: int


@dataclass(frozen=True)
class Pagination:
    """`places` holds, for each paragraph, the offsets at which it reaches a page, with that page's index."""

    frames: list[PageFrame]
    places: dict[Paragraph, list[tuple[int, int]]]


def saved_pages(document: Document) -> Pagination:
    """The pages that saved markers and explicit breaks make."""
    layout = lay_out(document)
    return _paginate(layout, saved_breaks(layout))


def weighed_pages(document: Document, rendering: Sequence[str] = (), markers: bool = True) -> Pagination:
    """The pages that all the evidence favours. `rendering` holds the text of each page as LibreOffice lays it out."""
    layout = lay_out(document, markers)
    rendered = rendered_starts(layout.lines, rendering) if rendering else []
    starts = weighed_breaks(layout, rendered)
    if is_stale(layout, starts):
        return weighed_pages(replace(document, references={}, saved_pages=None), rendering, markers=False)
    return _paginate(layout, starts, rendered)


def _paginate(layout: Layout, starts: list[Start], rendered: Collection[int] = ()) -> Pagination:
    document, lines = layout.document, layout.lines
    ends = [*(start.line for start in starts[1:]), len(lines)]
    lengths = Counter(lines[start.line].section for start in starts)
    frames: list[PageFrame] = []
    places: dict[Paragraph, list[tuple[int, int]]] = {}
    for start, end, basis in zip(starts, ends, _bases(layout, starts, ends, rendered), strict=True):
        index = lines[start.line].section
        section = document.sections[index]
        if start.blank_before:
            frames.append(PageFrame("", basis, [], [], 0))
        for line in lines[start.line : end]:
            for paragraph, offset in line.starts:
                reached = places.setdefault(paragraph, [])
                if not reached or reached[-1][1] != len(frames):
                    reached.append((offset, len(frames)))
        kind = document.margin_kind(section, start.first_of_section, start.number)
        label = format_number(start.number, section.number_format)
        frames.append(
            PageFrame(label, basis, section.headers.get(kind, []), section.footers.get(kind, []), lengths[index])
        )
    return Pagination(frames, places)


def _bases(layout: Layout, starts: list[Start], ends: list[int], rendered: Collection[int]) -> list[Basis]:
    saved, agreed = _saved(layout, starts, ends), {0, len(layout.lines), *rendered} if rendered else set()
    return [
        "saved" if sure else "rendered" if {start.line, end} <= agreed else "estimated"
        for sure, start, end in zip(saved, starts, ends, strict=True)
    ]


def _saved(layout: Layout, starts: list[Start], ends: list[int]) -> list[bool]:
    """Whether the file holds both breaks of each page, and vouches for its number.

    It does if only such pages lie between this one and the first, one that a cached reference confirms, or the last
    of the saved total. Without markers, explicit breaks prove nothing unless that total agrees.
    """
    lines, cached, ruler = layout.lines, references(layout), Ruler(layout)
    complete = layout.document.saved_pages == len(starts) + sum(start.blank_before for start in starts)
    if not complete and not any(line.marker for line in lines):
        return [False] * len(starts)
    held = [True, *(lines[start.line].marker or lines[start.line].forced for start in starts[1:]), True]
    sound, vouched = [], []
    for page, (start, end) in enumerate(zip(starts, ends, strict=True)):
        shown = {cached[line] for line in range(start.line, end) if line in cached}
        fill = ruler.height(start.line, end) / ruler.room(start.line, start.first_of_section, start.number)
        doubted = not complete and (fill > _FULLEST or bool(shown and start.number not in shown))
        sound.append(held[page] and held[page + 1] and not doubted)
        vouched.append(not page or start.number in shown or (complete and end == len(lines)))
    for order in (range(len(starts)), range(len(starts))[::-1]):
        for near, far in pairwise(order):
            vouched[far] = vouched[far] or (vouched[near] and sound[near])
    return [each and other for each, other in zip(sound, vouched, strict=True)]
