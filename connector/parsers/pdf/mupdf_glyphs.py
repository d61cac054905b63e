"""A page's text from the places of its glyphs: three times as slow, for the scripts that MuPDF gets wrong."""

import re
from collections.abc import Iterator, Sequence
from typing import Any
from unicodedata import combining

import pymupdf
from pymupdf import mupdf

from connector.parsers.pdf import bidi
from connector.parsers.pdf.layout import Block, Box

# Many PDFs hold no spaces, only gaps. MuPDF sees none after Indic, Georgian, Ethiopic, Vietnamese or Korean letters.
_UNSPACED = re.compile("[\u0900-\u0dff\u10a0-\u139f\u1e00-\u1fff\uac00-\ud7af]")
_DIFFICULT = re.compile(f"{bidi.RIGHT_TO_LEFT.pattern[:-1]}{_UNSPACED.pattern[1:]}")
_AS_DRAWN = mupdf.FZ_STEXT_IGNORE_ACTUALTEXT | mupdf.FZ_STEXT_CLIP


def are_needed(text: str) -> bool:
    return not text.isascii() and _DIFFICULT.search(text) is not None


def blocks(page: mupdf.FzPage, text_page: mupdf.FzStextPage, as_found: Sequence[Block]) -> list[Block]:
    """The blocks whose lines stay as MuPDF found them can still be located."""
    best = pymupdf.TextPage(text_page)
    if right_to_left := any(bidi.has_right_to_left(block.text) for block in as_found):
        # MuPDF misplaces the letters of replacement text in such runs. It serves only where the fonts tell less.
        plain = pymupdf.TextPage(mupdf.FzStextPage(page, mupdf.FzStextOptions(_AS_DRAWN)))
        best = min(plain, best, key=lambda one: one.extractText().count("\ufffd"))
    found = (block for block in best.extractRAWDICT()["blocks"] if "lines" in block)
    read = [Block(_block_text(block["lines"]), Box(*block["bbox"])) for block in found]
    if right_to_left or len(read) != len(as_found):
        return read
    return [block._replace(text=new.text) for block, new in zip(as_found, read, strict=True)]


def _spaced(line: dict[str, Any]) -> str:
    parts, edge = [" "], float("-inf")
    for span in line["spans"]:
        for character in span["chars"]:
            text, (left, _, right, _) = character["c"], character["bbox"]
            if left - edge > span["size"] * bidi.WORD_GAP and text != " " and _UNSPACED.match(parts[-1]):
                parts.append(" ")
            parts.append(text)
            edge = max(edge, right)
    return "".join(parts[1:])


def _block_text(lines: Sequence[dict[str, Any]]) -> str:
    as_found = "".join(_spaced(line) + "\n" for line in lines)
    if not bidi.has_right_to_left(as_found) or any(abs(line["dir"][1]) > 0.1 for line in lines):
        return as_found
    right_to_left = bidi.mostly_right_to_left(as_found)
    return "".join(bidi.reading_order(row, right_to_left) + "\n" for row, _, _ in glyph_rows(lines))


def glyph_rows(lines: Sequence[dict[str, Any]]) -> list[tuple[list[bidi.Glyph], float, float]]:
    """The glyphs of each printed line, with its top and bottom. MuPDF starts a line at many changes of direction."""
    rows: list[tuple[list[bidi.Glyph], float, float]] = []
    for line in lines:
        _, top, _, bottom = line["bbox"]
        if not rows or not top <= (rows[-1][1] + rows[-1][2]) / 2 <= bottom:
            rows.append(([], top, bottom))
        rows[-1][0].extend(_glyphs(line))
    return rows


def _glyphs(line: dict[str, Any]) -> Iterator[bidi.Glyph]:
    """A ligature's further letters have no width. MuPDF lists them before its first when it turns a run round."""
    glyph, waiting = None, ""
    for span in line["spans"]:
        for character in span["chars"]:
            text, (left, _, right, _) = character["c"], character["bbox"]
            if character["synthetic"] or (glyph and combining(text) and text in glyph.text):
                continue
            if right - left > 0.01 and not combining(text):
                if glyph:
                    yield glyph
                glyph, waiting = bidi.Glyph(text + waiting, left, right, span["size"]), ""
            elif glyph and (combining(text) or abs(left - glyph.right) < 0.01):
                glyph = glyph._replace(text=glyph.text + text)
            else:
                waiting = text + waiting
    if glyph:
        yield glyph._replace(text=glyph.text + waiting)
