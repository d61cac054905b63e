"""What a PDF holds besides its drawn pages, read from its objects with MuPDF."""

import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from pymupdf import mupdf

from connector.errors import TooLargeError
from connector.model import MB
from connector.parsers.pdf.headings import Bookmark

_MAX_XML_BYTES = 64 * MB
_FILE_KEYS = ("UF", "F", "Unix", "Mac", "DOS")


class Attachment(NamedTuple):
    name: str
    content: mupdf.PdfObj


class Stream:
    """A stream object's decoded bytes, as they are asked for."""

    def __init__(self, content: mupdf.PdfObj) -> None:
        self._stream = mupdf.pdf_open_stream(content)

    def read(self, size: int = MB, /) -> bytes:
        data = bytearray(size)
        return bytes(data[: mupdf.fz_read(self._stream, mupdf.python_mutable_buffer_data(data), size)])


def lookup(pdf: mupdf.PdfDocument, path: str) -> mupdf.PdfObj:
    """The object at a path from the trailer; a null object if there is none."""
    return mupdf.pdf_dict_getp(mupdf.pdf_trailer(pdf), path)


def information(pdf: mupdf.PdfDocument) -> dict[str, str]:
    return {key: _text(value) for key, value in _entries(lookup(pdf, "Info"))}


def xmp_packet(pdf: mupdf.PdfDocument) -> bytes:
    with suppress(mupdf.FzErrorBase, TooLargeError):
        return _xml(lookup(pdf, "Root/Metadata"))
    return b""


def dynamic_form(pdf: mupdf.PdfDocument) -> bytes:
    """The XFA packets, unless the form also has ordinary fields on its pages."""
    if lookup(pdf, "Root/AcroForm/Fields").pdf_array_len() and not lookup(pdf, "Root/NeedsRendering").pdf_to_bool():
        return b""
    return _xml(lookup(pdf, "Root/AcroForm/XFA"))


def outline(document: mupdf.FzDocument) -> list[Bookmark]:
    """In the order of pages. A broken outline is no outline."""
    try:
        root = mupdf.fz_load_outline(document)
    except mupdf.FzErrorBase:
        return []
    found, pending = [], [(root.m_internal, 1)]
    while pending:
        entry, level = pending.pop()
        if entry:
            if (index := entry.page.page) >= 0 and (title := (entry.title or "").strip()):
                found.append(Bookmark(index, title, level))
            pending += (entry.next, level), (entry.down, level + 1)
    return sorted(found, key=lambda bookmark: bookmark.page_index)


def embedded_files(pdf: mupdf.PdfDocument) -> Iterator[Attachment]:
    """The document's own attachments, which are also the files of a portfolio."""
    for name, specification in _entries(mupdf.pdf_load_name_tree(pdf, mupdf.pdf_new_name("EmbeddedFiles"))):
        yield from _attachments(specification, name)


def annotations(page: mupdf.PdfPage) -> tuple[list[str], list[Attachment]]:
    """The text of a page's comments and form values, and the files pinned to it."""
    notes: list[str] = []
    files: list[Attachment] = []
    annotation = mupdf.pdf_first_annot(page)
    while annotation.m_internal:
        entries = annotation.pdf_annot_obj()
        if comment := _text(entries.pdf_dict_gets("Contents")):
            notes += comment, _text(entries.pdf_dict_gets("T"))  # its author
        files += _attachments(entries.pdf_dict_gets("FS"), "attachment")
        annotation = annotation.pdf_next_annot()
    widget = mupdf.pdf_first_widget(page)
    while widget.m_internal:
        notes += _field_values(widget.pdf_annot_obj())
        widget = widget.pdf_next_widget()
    return [note for note in notes if note], files


def has_lost_content(page: mupdf.PdfObj) -> bool:
    """Whether the page, or a part of its drawing commands, is missing or does not decompress."""
    if not page.pdf_is_dict():
        return True
    contents = page.pdf_dict_gets("Contents")
    return not all(_is_whole(part) for part in _items(contents) if part.pdf_is_indirect())


def _is_whole(content: mupdf.PdfObj) -> bool:
    if not content.pdf_is_stream():
        return False
    if [part.pdf_to_name() for part in _items(content.pdf_dict_gets("Filter"))] != ["FlateDecode"]:
        return True
    data = mupdf.fz_buffer_extract(mupdf.pdf_load_raw_stream(content))[2:]
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)  # without the checksum, which many writers get wrong
    try:
        while data and not inflater.eof:
            inflater.decompress(data, MB)
            data = inflater.unconsumed_tail
    except zlib.error:
        return False
    return True


def _field_values(field: mupdf.PdfObj) -> list[str]:
    """A button's value is the name of a state, and a password is not shown: neither is text."""
    flags = mupdf.pdf_field_flags(field)
    if field.pdf_dict_gets_inheritable("FT").pdf_to_name() == "Btn" or flags & mupdf.PDF_TX_FIELD_IS_PASSWORD:
        return []
    options = (list(_items(option)) for option in _items(field.pdf_dict_gets_inheritable("Opt")))
    shown = {_text(option[0]): _text(option[-1]) for option in options if option}
    return [shown.get(value, value) for value in map(_text, _items(field.pdf_dict_gets_inheritable("V")))]


def _attachments(specification: mupdf.PdfObj, name: str) -> Iterator[Attachment]:
    """A file specification can hold a different file for each system."""
    names = {key: _text(specification.pdf_dict_gets(key)) for key in _FILE_KEYS}
    seen = set()
    for key in _FILE_KEYS:
        content = specification.pdf_dict_getp(f"EF/{key}")
        if content.pdf_is_stream() and content.pdf_to_num() not in seen:
            seen.add(content.pdf_to_num())
            yield Attachment(names["UF" if key == "F" else key] or names[key] or names["F"] or name, content)


def _xml(streams: mupdf.PdfObj) -> bytes:
    data = bytearray()
    for stream in (Stream(item) for item in _items(streams) if item.pdf_is_stream()):
        while chunk := stream.read(MB // 16):
            data += chunk
            if len(data) > _MAX_XML_BYTES:
                raise TooLargeError(f"the PDF holds over {_MAX_XML_BYTES // MB} MB of XML", "print it to a new PDF")
    return bytes(data)


def _text(value: mupdf.PdfObj) -> str:
    if value.pdf_is_stream():
        return str(value.pdf_load_stream_as_utf8())
    return str(value.pdf_to_text_string())


def _entries(dictionary: mupdf.PdfObj) -> Iterator[tuple[str, mupdf.PdfObj]]:
    for at in range(dictionary.pdf_dict_len()):
        yield dictionary.pdf_dict_get_key(at).pdf_to_name(), dictionary.pdf_dict_get_val(at)


def _items(value: mupdf.PdfObj) -> Iterator[mupdf.PdfObj]:
    """An array's items. Where a PDF takes an array, it mostly takes a single item too."""
    if value.pdf_is_array():
        yield from map(value.pdf_array_get, range(value.pdf_array_len()))
    elif value.m_internal:
        yield value
