"""From an engine's layouts to the pages of the index."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

from connector.content.hyphens import mend_hyphens
from connector.content.writer import XhtmlWriter
from connector.errors import ParseError
from connector.parsers.pdf.layout import Layout
from connector.parsers.pdf.margins import WINDOW, divide
from connector.parsers.pdf.opening import RESTORE

# Ligatures, Arabic and Hebrew presentation forms, and the radicals that some fonts give for Han characters.
_PRESENTATION_FORMS = re.compile("[\u2e80-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+")
# TeX's older fonts draw an accent and then its letter.
_ACCENTS = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c", "¸": "\u0327", "˚": "\u030a"}
_LOOSE_ACCENT = re.compile("¨[aeiouıAEIOU]|´[aeiouıAEIOU]|ˆ[aeiouı]|˜[ano]|ˇ[cersznCSZR]|¸[cC]|˚[aA]")
_UNUSUAL = re.compile(f"[{''.join(_ACCENTS)}\u2e80-\u2fdf\ufb00-\ufefc]")
_WORD = re.compile(r"\w+")
_TAIL_BYTES = 1 << 18
_END_MARKS = (b"%%EOF", b"startxref", b"trailer", b"\nxref")


class Bookmark(NamedTuple):
    page_index: int
    title: str


def write_pages(
    read: Callable[[int], Layout], count: int, wanted: range, outline: Sequence[Bookmark], out: XhtmlWriter
) -> list[int]:
    """Write the pages with the wanted indexes, and return the numbers of those that are damaged.

    `outline` is in the order of pages. A few pages beyond the range are read, so that it does not affect the result.
    """
    around = range(max(0, wanted.start - WINDOW), min(count, wanted.stop + WINDOW + 1))
    starts = [bookmark.page_index for bookmark in outline]
    damaged = []
    for index, (page, following) in zip(around, pairwise(chain(divide(map(read, around)), [None])), strict=True):
        if page is None or index not in wanted:
            continue
        first, last = bisect_left(starts, index), bisect_right(starts, index)
        heading = outline[first if first < last else first - 1].title if last else None
        text, spellings = mend_hyphens(_plain(page.body), following.body if following else "")
        notes = [*page.layout.notes, *(bookmark.title for bookmark in outline[first + 1 : last])]
        with out.page(
            label=page.layout.label,
            heading=heading,
            header=_plain(page.header),
            footer=_plain(page.footer),
            spellings=spellings,
            needs_ocr=page.layout.needs_ocr,
        ):
            out.paragraph(text)
            for note in _unseen(notes, text):
                out.paragraph(note)
        if page.layout.damaged:
            damaged.append(index + 1)
    return damaged


def report_losses(path: Path, damaged: Sequence[int]) -> None:
    """Raise if content is missing. Both engines repair what they can without a word."""
    if _is_cut_short(path):
        raise ParseError("the PDF is cut short", "copy or download it again")
    if damaged:
        more = f" and {len(damaged) - 1:,} more are" if len(damaged) > 1 else " is"
        raise ParseError(f"page {damaged[0]}{more} damaged", RESTORE)


def _is_cut_short(path: Path) -> bool:
    """In a whole file, a cross-reference table or a trailer follows the last object."""
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        tail = stream.read()
    last = max(tail.rfind(mark) for mark in _END_MARKS)
    return last < 0 or b" obj" in tail[last:]


def _plain(text: str) -> str:
    if text.isascii() or not _UNUSUAL.search(text):
        return text
    text = _PRESENTATION_FORMS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return _LOOSE_ACCENT.sub(
        lambda found: unicodedata.normalize("NFC", found[0][1].replace("ı", "i") + _ACCENTS[found[0][0]]), text
    )


def _unseen(notes: Sequence[str], text: str) -> Iterable[str]:
    """The notes that are not on the page already, as most form values and bookmarks are."""
    if not notes:
        return ()
    folded = text.lower()
    return (note for note in dict.fromkeys(notes) if not all(_has(folded, w) for w in _WORD.findall(note.lower())))


def _has(text: str, word: str) -> bool:
    at = text.find(word)
    while at >= 0 and (text[max(0, at - 1) : at].isalnum() or text[at + len(word) : at + len(word) + 1].isalnum()):
        at = text.find(word, at + 1)
    return at >= 0
