"""The lines and glyphs of one of MuPDF's text blocks, read only as far as they are asked for."""

import re
from functools import lru_cache, partial
from typing import Any

from pymupdf import mupdf

from connector.parsers.pdf.layout import Font, Glyph, Line
from connector.parsers.pdf.mupdf_records import records

PAINTED = mupdf.FZ_STEXT_FILLED | mupdf.FZ_STEXT_STROKED

# Many fonts say what they are only in their names. Those of TeX's bold fonts have "BX".
_BOLD = re.compile(r"(?i:bold|black|heavy|demi)|BX|-Medi\b|CMB\d")
_MONOSPACED = re.compile(r"(?i:mono(?!type)|courier|consol|menlo|typewriter)|(?:CM|SF)\w*TT\d|NimbusMon")
_new = tuple.__new__  # half the cost of calling a named tuple's class


def locate(page: mupdf.FzStextPage, line: Any, text: str) -> list[Line]:
    """The lines from this one on. `page` owns their memory, so whatever has a handle into it holds on to it."""
    lines, read = [], records().line
    for own in text[:-1].split("\n"):
        if not line:  # a font maps a glyph to a line feed
            return []
        left, top, right, bottom, first, last, line = read(line)
        if not first:
            return []
        lines.append(_new(Line, (own, left, top, right, bottom, partial(_Glyphs, page, first, last))))
    return lines


class _Glyphs:
    def __init__(self, page: mupdf.FzStextPage, first: Any, last: Any) -> None:
        self._page = page
        self._read = records().character
        self._reached = [self._read(first)]
        self._last = last

    def at(self, index: int) -> Glyph:
        flags, left, baseline, right, size, _, _ = self._record(index)
        return _new(Glyph, (left, right, baseline, size, not flags & mupdf.FZ_STEXT_SYNTHETIC))

    def font(self, index: int) -> Font | None:
        flags, _, _, _, _, font, _ = self._record(index)
        return _font(records().font_name(font), flags & mupdf.FZ_STEXT_BOLD) if flags & PAINTED else None

    def _record(self, index: int) -> tuple[int, float, float, float, float, Any, Any]:
        reached, read = self._reached, self._read
        if index < 0:
            return read(self._last)
        record = reached[-1]
        for _ in range(index + 1 - len(reached)):
            if not record[6]:
                return record
            reached.append(record := read(record[6]))
        return reached[index]


@lru_cache(maxsize=256)
def _font(name: str, bold: int) -> Font:
    return Font(name, bool(bold or _BOLD.search(name)), bool(_MONOSPACED.search(name)))
