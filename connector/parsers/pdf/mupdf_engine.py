"""Reading a PDF with MuPDF."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pymupdf
from pymupdf import mupdf

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input
from connector.parsers.pdf import mupdf_objects, properties
from connector.parsers.pdf.batches import batched
from connector.parsers.pdf.headings import Bookmark
from connector.parsers.pdf.layout import LOST_PAGE, Block, Layout
from connector.parsers.pdf.mupdf_text import layout_of, structured_text
from connector.parsers.pdf.opening import open_pymupdf, wanted_pages
from connector.parsers.pdf.pages import report_losses, write_pages

_DAMAGE = (mupdf.FzErrorFormat, mupdf.FzErrorSyntax, mupdf.FzErrorArgument, mupdf.FzErrorLibrary)
_LABEL_BYTES = 200
_KEPT_OUTLINES = 4

_outlines: dict[tuple[int, ...], list[Bookmark]] = {}


def parse(source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
    with open_pymupdf(source) as document:
        reader = Reader(document)
        wanted = wanted_pages(source, document.page_count)
        properties.add_information(mupdf_objects.information(reader.pdf), metadata)
        if packet := mupdf_objects.xmp_packet(reader.pdf):
            from connector.parsers.markup.xmp import add_xmp

            add_xmp(packet, metadata)
        if mupdf_objects.lookup(reader.pdf, "Encrypt").pdf_is_dict():
            metadata.add("encrypted", "true")
        damaged = write_pages(reader.read, document.page_count, wanted, kept_outline(source, document), out)
        attachments = list(mupdf_objects.embedded_files(reader.pdf)) if wanted.start == 0 else []
        attachments += [pinned for index in wanted for pinned in reader.pinned.get(index, ())]
        for name, content in attachments:
            out.embed(name, mupdf_objects.Stream(content))
    report_losses(source.path, damaged)


def kept_outline(source: Input, document: pymupdf.Document) -> list[Bookmark]:
    """Kept for a file's further ranges. Otherwise a long file would cost its length squared."""
    if source.pages is None or len(source.pages) >= document.page_count:
        return mupdf_objects.outline(document.this)
    status = source.path.stat()
    key = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    if (outline := _outlines.get(key)) is None:
        if len(_outlines) >= _KEPT_OUTLINES:
            _outlines.clear()
        outline = _outlines[key] = mupdf_objects.outline(document.this)
    return outline


class _Loaded(NamedTuple):
    page_index: int
    page: mupdf.FzPage
    text: mupdf.FzStextPage
    complained: bool


class Reader:
    """Reads pages, and remembers the files pinned to them."""

    def __init__(self, document: pymupdf.Document) -> None:
        self.pdf = mupdf.pdf_specifics(document.this)
        self.pinned: dict[int, list[mupdf_objects.Attachment]] = {}
        self._document = document
        self._has_labels = bool(mupdf_objects.lookup(self.pdf, "Root/PageLabels").pdf_is_dict())

    def read(self, indexes: Iterable[int]) -> Iterator[Layout]:
        for loaded in batched(map(self._load, indexes)):
            try:
                yield self._layout(loaded) if loaded else LOST_PAGE
            except _DAMAGE:
                yield LOST_PAGE

    def _load(self, index: int) -> _Loaded | None:
        complaints = pymupdf.JM_mupdf_warnings_store
        before = len(complaints)
        try:
            page = mupdf.fz_load_page(self._document.this, index)
            text = structured_text(page)
        except _DAMAGE:
            return None
        mupdf.fz_flush_warnings()
        return _Loaded(index, page, text, len(complaints) > before)

    def _layout(self, loaded: _Loaded) -> Layout:
        index, page, text, complained = loaded
        objects = mupdf.pdf_page_from_fz_page(page)
        layout = layout_of(self._document, page, index, text)
        notes, self.pinned[index] = mupdf_objects.annotations(objects)
        blocks = layout.blocks
        if index == 0 and (packets := mupdf_objects.dynamic_form(self.pdf)):
            from connector.parsers.pdf.xfa import form_text

            blocks += (Block("".join(f"{line}\n" for line in form_text(packets) if line), layout.box),)
        return Layout(
            layout.box,
            blocks,
            tuple(notes),
            mupdf.fz_page_label(page, " " * _LABEL_BYTES, _LABEL_BYTES) if self._has_labels else None,
            layout.needs_ocr,
            damaged=(complained or not layout.blocks) and mupdf_objects.has_lost_content(objects.obj()),
            spellings=layout.spellings,
        )
