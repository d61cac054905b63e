"""The fields of the blocks, lines and characters of MuPDF's structured text, a whole record at a time.

PyMuPDF's binding makes a Python object for every pointer and rectangle, which for the lines of a page costs a third
of what reading the page does. Unpacking the C structures is five times as fast. Their layout may change with MuPDF,
so it is used only after it has given the same values as the binding for a sample page.
"""

import ctypes
from collections.abc import Callable, Iterator
from functools import cache
from struct import Struct
from typing import Any, NamedTuple

import pymupdf
from pymupdf import mupdf


class Records(NamedTuple):
    """Each function takes a handle, which is false at the end of a list. The text page must outlive its handles."""

    first_block: Callable[[mupdf.FzStextPage], Any]
    block: Callable[[Any], tuple[int, float, float, float, float, Any, Any]]
    """Its type, left, top, right and bottom, its first line if it is text, and the next block."""
    line: Callable[[Any], tuple[float, float, float, float, Any, Any, Any]]
    """Its left, top, right and bottom, its first and last character, and the next line."""
    character: Callable[[Any], tuple[int, float, float, float, float, Any, Any]]
    """Its flags, left, baseline, right, size and font, and the next character."""
    font_name: Callable[[Any], str]


def _block(block: Any) -> tuple[int, float, float, float, float, Any, Any]:
    box, is_text = block.bbox, block.type == mupdf.FZ_STEXT_BLOCK_TEXT
    first = mupdf.FzStextBlock(block).begin().m_internal if is_text else None
    return block.type, box.x0, box.y0, box.x1, box.y1, first, block.next


def _line(line: Any) -> tuple[float, float, float, float, Any, Any, Any]:
    box = line.bbox
    return box.x0, box.y0, box.x1, box.y1, line.first_char, line.last_char, line.next


def _character(one: Any) -> tuple[int, float, float, float, float, Any, Any]:
    return one.flags, one.origin.x, one.origin.y, one.quad.lr.x, one.size, one.font, one.next


def _unpacker(layout: str) -> Callable[[int], Any]:
    record = Struct(layout)
    unpack, memory = record.unpack, (ctypes.c_char * record.size).from_address
    return lambda address: unpack(memory(address))


BOUND = Records(lambda page: page.m_internal.first_block, _block, _line, _character, mupdf.ll_fz_font_name)
UNPACKED = Records(  # as in MuPDF's structured-text.h, on 64 bits
    lambda page: int(first.this) if (first := page.m_internal.first_block) else 0,
    _unpacker("i 4x 4f P 24x 8x P"),
    _unpacker("12x 4f 2P 8x P"),
    _unpacker("6x H 4x 2f 24x f 4x f 2P"),
    lambda font: ctypes.string_at(font + 4, 32).partition(b"\0")[0].decode("utf-8", "replace"),
)


@cache
def records() -> Records:
    return UNPACKED if agrees(UNPACKED) else BOUND


def agrees(candidate: Records) -> bool:
    """Whether it reads a sample page as the binding does. It follows only pointers that the binding has given."""
    with pymupdf.open() as document:
        page = document.new_page()
        page.insert_text((50, 60), "ab\ncd\n\n\nef")
        text_page = mupdf.FzStextPage(page.this, mupdf.FzStextOptions())
        return all(_sample_agrees(candidate, text_page))


def _sample_agrees(candidate: Records, page: mupdf.FzStextPage) -> Iterator[bool]:
    def addresses(record: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(
            value if isinstance(value, int | float) else int(getattr(value, "this", value or 0)) for value in record
        )

    block = BOUND.first_block(page)
    line = BOUND.block(block)[5]
    character = BOUND.line(line)[4]
    yield candidate.block(int(block.this)) == addresses(BOUND.block(block))
    yield candidate.line(int(line.this)) == addresses(BOUND.line(line))
    yield candidate.character(int(character.this)) == addresses(BOUND.character(character))
    yield candidate.font_name(*addresses((character.font,))) == BOUND.font_name(character.font)
