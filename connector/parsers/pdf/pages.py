"""From an engine's layouts to the pages of the index."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from pathlib import Path

from connector.blocks.structure import join, span_of
from connector.blocks.types import Block, Heading, Note, Paragraph, Table
from connector.content.hyphens import mend_hyphens
from connector.content.writer import XhtmlWriter
from connector.errors import ParseError
from connector.parsers.pdf.arrangement import Part
from connector.parsers.pdf.batches import batched
from connector.parsers.pdf.characters import plain
from connector.parsers.pdf.contents import Content, Contents, Read
from connector.parsers.pdf.headings import Bookmark
from connector.parsers.pdf.opening import RESTORE
from connector.parsers.pdf.rows import Rows

_WORD = re.compile(r"\w+")
_HYPHEN_AT_LINE_END = re.compile("-\n")
_TAIL_BYTES = 1 << 18
_END_MARKS = (b"%%EOF", b"startxref", b"trailer", b"\nxref")


def write_pages(read: Read, count: int, wanted: range, outline: Sequence[Bookmark], out: XhtmlWriter) -> list[int]:
    """Write the pages with the wanted indexes, and return the numbers of those that are damaged.

    `outline` is in the order of pages. A few pages beyond the range are read, so that it does not affect the result.
    """
    damaged = []
    pages = Contents(read, count, outline).pages(range(wanted.start, min(wanted.stop + 1, count)))
    texts = ((page, *_text(page, following)) for page, following in pairwise(chain(batched(pages), [None])) if page)
    for index, (page, text, structure, spellings) in zip(wanted, batched(texts), strict=False):
        with out.page(
            label=page.layout.label,
            heading=page.heading,
            previous_heading=page.previous_heading,
            header=plain(page.header),
            footer=plain(page.footer),
            spellings=spellings,
            needs_ocr=page.layout.needs_ocr,
        ):
            out.structured_text(text, structure)  # an element for each cell would add a fifth to the cost of a page
        if page.layout.damaged:
            damaged.append(index + 1)
    return damaged


def _text(page: Content, following: Content | None) -> tuple[str, str | None, str]:
    """The page's text, its structure and its other spellings."""
    blocks, spellings = as_blocks(page.parts, page.text, following.text if following else "")
    text, structure = join(list(map(span_of, chain(blocks, unseen_notes(page.notes, page.text)))))
    return text, structure, " ".join([*spellings, *(_still_divided(text) if structure else ()), *page.layout.spellings])


def as_blocks(
    parts: Sequence[Part | Heading], page: str, next_page: str = "", *, shortest_table: int = 2
) -> tuple[list[Block], list[str]]:
    """The parts with their divided words whole, and the other spellings of these.

    Neighbouring blocks of text make one `Paragraph`, with empty lines between them. A single row is a line of it.
    """
    blocks: list[Block] = []
    spellings: list[str] = []
    texts: list[str] = []

    def mended(text: str, following: str = "") -> str:
        text, others = mend_hyphens(plain(text), following, page=page)
        if others:
            spellings.append(others)
        return text

    def one_line(text: str) -> str:
        if text.isascii() and "-\n" not in text and "- \n" not in text:
            return " ".join(text.split()) if "\n" in text else text
        return " ".join(mended(text).split())

    for part in parts:
        if isinstance(part, Rows) and len(part.cells) < shortest_table:
            texts.append("\t".join(map(one_line, part.cells[0])) + "\n")
        elif not isinstance(part, Rows | Heading):
            texts.append(part.text)
        else:
            if texts:
                blocks.append(Paragraph(mended("\n".join(texts)).rstrip("\n")))
                texts = []
            if isinstance(part, Heading):
                blocks.append(Heading(one_line(part.text), part.level))
            else:
                blocks.append(Table(tuple([tuple(map(one_line, row)) for row in part.cells])))
    if texts:
        blocks.append(Paragraph(mended("\n".join(texts), next_page).rstrip("\n")))
    return blocks, spellings


def _still_divided(text: str) -> list[str]:
    """The words that start in one row or block and end in the next."""
    ends = (found.start() + 1 for found in _HYPHEN_AT_LINE_END.finditer(text))
    return [word for end in ends if (word := mend_hyphens(text[max(end - 40, 0) : end], text[end : end + 60])[1])]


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


def unseen_notes(notes: Sequence[str], text: str) -> Iterable[Note]:
    """The notes that are not on the page already, as most form values and bookmarks are."""
    if not notes:
        return ()
    folded = mend_hyphens(plain(text))[0].lower()
    unseen = (note for note in dict.fromkeys(notes) if not all(_has(folded, w) for w in _WORD.findall(note.lower())))
    return map(Note, unseen)


def _has(text: str, word: str) -> bool:
    at = text.find(word)
    while at >= 0 and (text[max(0, at - 1) : at].isalnum() or text[at + len(word) : at + len(word) + 1].isalnum()):
        at = text.find(word, at + 1)
    return at >= 0
