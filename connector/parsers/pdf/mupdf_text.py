"""What MuPDF finds drawn on a page. Its low-level binding takes a third less time than `Page.get_text`."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import pymupdf
from pymupdf import mupdf

from connector.parsers.pdf import legibility, mupdf_glyphs, mupdf_lines, repairs
from connector.parsers.pdf.characters import unusual_characters
from connector.parsers.pdf.layout import Block, Box, Layout, Picture
from connector.parsers.pdf.mupdf_records import records

_TEXT = mupdf.FZ_STEXT_BLOCK_TEXT
_OPTIONS = mupdf.FzStextOptions(mupdf.FZ_STEXT_PRESERVE_IMAGES | mupdf.FZ_STEXT_CLIP)
_RAISED_AFTER_A_NUMBER = re.compile(rb"<sup>(?<![A-Za-z ]<sup>)")
_new = tuple.__new__  # half the cost of calling a named tuple's class, for every block of every page


def drawn_layout(document: pymupdf.Document, page: mupdf.FzPage, index: int) -> Layout:
    return layout_of(document, page, index, structured_text(page))


def structured_text(page: mupdf.FzPage) -> mupdf.FzStextPage:
    mupdf.fz_disable_icc()  # the colour of text is of no interest here
    try:
        return mupdf.FzStextPage(page, _OPTIONS)
    finally:
        mupdf.fz_enable_icc()


def layout_of(document: pymupdf.Document, page: mupdf.FzPage, index: int, text_page: mupdf.FzStextPage) -> Layout:
    box = _box(text_page.m_internal.mediabox)
    blocks, has_pictures = _blocks(text_page)
    unusual = unusual_characters("".join([block.text for block in blocks]))
    if mupdf_glyphs.are_needed(unusual):
        blocks = mupdf_glyphs.blocks(page, text_page, blocks)
        unusual = unusual_characters("".join([block.text for block in blocks]))
    written = [block for block in blocks if not block.text.isspace()]
    blocks, spellings = repairs.repaired(written, unusual, may_have_powers=has_pictures or _may_have_powers(text_page))
    legible, needs_ocr = legibility.without_garbled(blocks, unusual)
    if has_pictures and not needs_ocr:
        pictures, hidden = _pictures_and_hidden_text(text_page)
        needs_ocr = legibility.shows_pictured_text(box, pictures, legible, hidden)
    if not needs_ocr and sum([len(block.text) for block in legible]) < legibility.NEARLY_EMPTY:
        needs_ocr = _outline_segments(document[index]) >= legibility.OUTLINE_SEGMENTS
    return Layout(box, legible, needs_ocr=needs_ocr, spellings=spellings)


def _box(rectangle: Any) -> Box:
    return _new(Box, (rectangle.x0, rectangle.y0, rectangle.x1, rectangle.y1))


def _printed(write: Callable[..., None], *arguments: object) -> bytes:
    buffer = mupdf.FzBuffer(4096)
    output = mupdf.FzOutput(buffer)
    write(output, *arguments)
    output.fz_close_output()
    return bytes(mupdf.fz_buffer_extract(buffer))


def _may_have_powers(text_page: mupdf.FzStextPage) -> bool:
    """MuPDF's XHTML marks raised text, for a fourth of the cost of looking at each number. It would encode pictures."""
    return bool(_RAISED_AFTER_A_NUMBER.search(_printed(mupdf.fz_print_stext_page_as_xhtml, text_page, 0)))


def _blocks(text_page: mupdf.FzStextPage) -> tuple[list[Block], bool]:
    """The text blocks, and whether there are others."""
    texts = _printed(mupdf.fz_print_stext_page_as_text, text_page).decode("utf-8", "replace").split("\n\n")[:-1]
    blocks, has_pictures, remaining = [], False, iter(texts)
    block, read = records().first_block(text_page), records().block
    while block:
        kind, left, top, right, bottom, line, block = read(block)
        if kind == _TEXT:
            locate = partial(mupdf_lines.locate, text_page, line)
            blocks.append(_new(Block, (next(remaining, "") + "\n", _new(Box, (left, top, right, bottom)), locate)))
        else:
            has_pictures = True
    if len(texts) == len(blocks):
        return blocks, has_pictures
    # An empty line follows each block, but a font can also map glyphs to line feeds.
    found = pymupdf.TextPage(text_page).extractBLOCKS()
    return [Block(entry[4], Box(*entry[:4])) for entry in found if entry[6] == mupdf.FZ_STEXT_BLOCK_TEXT], has_pictures


def _pictures_and_hidden_text(text_page: mupdf.FzStextPage) -> tuple[list[Picture], list[Box]]:
    pictures, hidden = [], []
    for block in text_page:
        if block.m_internal.type == mupdf.FZ_STEXT_BLOCK_IMAGE:
            # MuPDF also reports a colour gradient as a picture, but that one has no stored data.
            if mupdf.ll_fz_compressed_image_buffer((image := block.i_image()).m_internal):
                pictures.append(Picture(_box(block.m_internal.bbox), image.w() * image.h()))
        elif (line := next(iter(block), None)) and (first := line.m_internal.first_char):
            hidden += [] if first.flags & mupdf_lines.PAINTED else [_box(block.m_internal.bbox)]
    return pictures, hidden


def _outline_segments(page: pymupdf.Page) -> int:
    total = 0

    def count(path: dict[str, Any]) -> None:
        nonlocal total
        _, top, _, bottom = path["rect"]
        if "f" in path["type"] and legibility.is_letter_shape(len(path["items"]), bottom - top):
            total += len(path["items"])

    page.get_cdrawings(callback=count)
    return total
