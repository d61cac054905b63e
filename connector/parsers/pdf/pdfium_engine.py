"""Reading a PDF with pdfium."""

import ctypes
import io
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import groupby
from math import prod
from typing import Any
from unicodedata import combining

import pypdfium2
from pypdfium2 import raw

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.errors import ParseError
from connector.parsers.base import Input
from connector.parsers.pdf import bidi, legibility, properties
from connector.parsers.pdf.headings import Bookmark
from connector.parsers.pdf.layout import LOST_PAGE, Block, Box, Layout, Picture
from connector.parsers.pdf.opening import open_pdfium, open_pymupdf, wanted_pages
from connector.parsers.pdf.pages import report_losses, write_pages

_LINE_END_HYPHEN = "\ufffe"
_TEXT_FIELDS = {raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX}

_Place = Callable[[tuple[float, float, float, float]], Box]


def parse(source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
    with open_pdfium(source) as document:
        if document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
            document.init_forms()
        wanted = wanted_pages(source, len(document))
        information = {key: _string(raw.FPDF_GetMetaText, document, key.encode()) for key in document.METADATA_KEYS}
        properties.add_information(information, metadata)
        if raw.FPDF_GetSecurityHandlerRevision(document) >= 0:
            metadata.add("encrypted", "true")
        blank: list[int] = []
        read = partial(map, partial(_read, document, blank))
        damaged = write_pages(read, len(document), wanted, _outline(document), out)
        for at in range(document.count_attachments() if wanted.start == 0 else 0):
            attachment = document.get_attachment(at)
            out.embed(attachment.get_name(), io.BytesIO(attachment.get_data()))
    report_losses(source.path, sorted({*damaged, *_lost(source, [index for index in blank if index in wanted])}))


def _lost(source: Input, blank: list[int]) -> Iterator[int]:
    """The numbers of the blank pages that once had content. pdfium cannot tell, but MuPDF can if it opens the file."""
    if blank:
        from pymupdf import mupdf

        from connector.parsers.pdf.mupdf_objects import has_lost_content

        with suppress(ParseError, mupdf.FzErrorBase), open_pymupdf(source) as document:
            pdf = mupdf.pdf_specifics(document.this)
            yield from (index + 1 for index in blank if has_lost_content(pdf.pdf_lookup_page_obj(index)))


def _outline(document: pypdfium2.PdfDocument) -> list[Bookmark]:
    found = []
    for entry in document.get_toc():
        if (destination := entry.get_dest()) and (index := destination.get_index()) is not None:
            found.append(Bookmark(index, _string(raw.FPDFBookmark_GetTitle, entry), entry.level + 1))
    return sorted(found, key=lambda bookmark: bookmark.page_index)


def _read(document: pypdfium2.PdfDocument, blank: list[int], index: int) -> Layout:
    """A page on which nothing is drawn is added to `blank`."""
    try:
        with closing(document[index]) as page:
            if not raw.FPDFPage_CountObjects(page):
                blank.append(index)
            place = partial(_as_shown, page.get_bbox(), page.get_rotation())
            box = place(page.get_bbox())
            lines = [line for line in _lines(page.get_textpage(), place) if _touches(line.box, box)]
            blocks, needs_ocr = legibility.without_garbled(lines)
            needs_ocr = needs_ocr or _shows_more(page, place, box, blocks)
            label = _string(raw.FPDF_GetPageLabel, document, index)
            return Layout(box, blocks, tuple(_notes(document, page)), label or None, needs_ocr)
    except pypdfium2.PdfiumError:
        return LOST_PAGE


def _touches(box: Box, page: Box) -> bool:
    return box.right >= page.left and box.left <= page.right and box.bottom >= page.top and box.top <= page.bottom


def _as_shown(page: tuple[float, ...], rotation: int, bounds: tuple[float, ...]) -> Box:
    """pdfium measures upwards from the bottom of the unturned page."""
    width, height = page[2] - page[0], page[3] - page[1]
    box = Box(bounds[0] - page[0], page[3] - bounds[3], bounds[2] - page[0], page[3] - bounds[1])
    for _ in range(rotation // 90):
        box, width, height = Box(height - box.bottom, box.left, height - box.top, box.right), height, width
    return box


def _lines(text_page: pypdfium2.PdfTextPage, place: _Place) -> Iterator[Block]:
    """pdfium knows no blocks, so each line is one. It joins the two lines of a word that a hyphen divides."""
    start = 0
    for line in text_page.get_text_range(errors="replace").split("\r\n"):
        length = len(line.encode("utf-16-le")) // 2
        if line.strip():
            first, last = (raw.FPDFText_GetCharIndexFromTextIndex(text_page, at) for at in (start, start + length - 1))
            ends = [place(text_page.get_charbox(max(at, 0), loose=True)) for at in (first, last)]
            lefts, tops, rights, bottoms = zip(*ends, strict=True)
            if bidi.has_right_to_left(line) and _LINE_END_HYPHEN not in line and 0 <= first <= last:
                glyphs = list(_glyphs(text_page, range(first, last + 1), place))
                line = bidi.reading_order(glyphs, bidi.mostly_right_to_left(line))
            box = Box(min(lefts), min(tops), max(rights), max(bottoms))
            yield Block(line.replace(_LINE_END_HYPHEN, "-\n") + "\n", box)
        start += length + 2


def _glyphs(text_page: pypdfium2.PdfTextPage, indexes: range, place: _Place) -> Iterator[bidi.Glyph]:
    """The letters of a ligature share one box."""
    drawn = (at for at in indexes if not raw.FPDFText_IsGenerated(text_page, at))
    glyph = None
    for box, group in groupby(drawn, key=lambda at: place(text_page.get_charbox(at, loose=True))):
        text = "".join(chr(raw.FPDFText_GetUnicode(text_page, at)) for at in group)
        if glyph and combining(text[0]):
            glyph = glyph._replace(text=glyph.text + text)
            continue
        if glyph:
            yield glyph
        glyph = bidi.Glyph(text, box.left, box.right, 2 * (box.bottom - box.top))  # these boxes fit loosely
    if glyph:
        yield glyph


def _shows_more(page: pypdfium2.PdfPage, place: _Place, box: Box, blocks: tuple[Block, ...]) -> bool:
    """Whether pictures or outlines may hold text."""
    nearly_empty = sum(len(block.text) for block in blocks) < legibility.NEARLY_EMPTY
    pictures, hidden, segments = [], [], 0
    for item in page.get_objects():
        if item.type == raw.FPDF_PAGEOBJ_IMAGE:
            pictures.append(Picture(place(_bounds(item)), prod(item.get_px_size())))
        elif item.type == raw.FPDF_PAGEOBJ_TEXT:
            if raw.FPDFTextObj_GetTextRenderMode(item) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
                hidden.append(place(_bounds(item)))
        elif item.type == raw.FPDF_PAGEOBJ_PATH and nearly_empty:
            fill, shape = ctypes.c_int(), place(_bounds(item))
            raw.FPDFPath_GetDrawMode(item, fill, ctypes.c_int())
            count = raw.FPDFPath_CountSegments(item) // 3  # it counts the three points of a curve
            segments += count if fill.value and legibility.is_letter_shape(count, shape.bottom - shape.top) else 0
    return segments >= legibility.OUTLINE_SEGMENTS or legibility.shows_pictured_text(box, pictures, blocks, hidden)


def _bounds(item: pypdfium2.PdfObject) -> Any:
    """An object's bounds on the page. pdfium gives them within the form that holds it."""
    bounds = item.get_bounds()
    while item := item.container:
        bounds = item.get_matrix().on_rect(*bounds)
    return bounds


def _notes(document: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> Iterator[str]:
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, at)
        kind, form = raw.FPDFAnnot_GetSubtype(annotation), document.formenv
        if kind == raw.FPDF_ANNOT_WIDGET:
            if form and raw.FPDFAnnot_GetFormFieldType(form, annotation) in _TEXT_FIELDS:
                secret = raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
                yield "" if secret else _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
        elif kind not in {raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP}:
            comment, author = (_string(raw.FPDFAnnot_GetStringValue, annotation, key) for key in (b"Contents", b"T"))
            yield from (comment, author) if comment else ()
        raw.FPDFPage_CloseAnnot(annotation)


def _string(function: Any, *arguments: Any) -> str:
    """Call a function that first tells the size of its UTF-16 result, and then fills a buffer with it."""
    size = function(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    function(*arguments, buffer, size)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")
