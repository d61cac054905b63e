"""XLS workbooks. xlrd reads the cells, a sheet at a time."""

import struct
from collections.abc import Iterator
from dataclasses import replace
from io import StringIO

import xlrd
from olefile import OleFileIO

from connector.content.metadata import Metadata
from connector.content.tables import sparse_row
from connector.content.writer import XhtmlWriter
from connector.errors import EncryptedError
from connector.parsers.base import Input
from connector.parsers.office.damage import damaged
from connector.parsers.office.number_formats import format_number
from connector.parsers.office.ole.compound import open_ole, read_stream
from connector.parsers.office.ole.objects import SCANT_TEXT, embed_blips, embed_storage
from connector.parsers.office.ole.writer import is_compound
from connector.parsers.office.sheets import biff
from connector.parsers.office.sheets.formats import BUILT_IN_FORMATS
from connector.parsers.office.sheets.sheet import NO_ROW, Line, NumberedRow, Sheet, write_sheet

_STREAMS = ("Workbook", "Book")


def write_xls(source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
    if not is_compound(source.path):  # until Excel 4, the file is the stream of records itself
        _write_stream(source.path.read_bytes(), out, metadata)
        return
    with open_ole(source, metadata, _is_encrypted) as ole:
        _write_stream(read_stream(ole, *_STREAMS), out, metadata)
        for entry in ole.root.kids:
            if entry.name.startswith("MBD"):
                embed_storage(entry.name, ole, [entry.name], out)


def _is_encrypted(ole: OleFileIO) -> bool:
    return biff.is_encrypted(read_stream(ole, *_STREAMS))


def _write_stream(stream: bytes, out: XhtmlWriter, metadata: Metadata) -> None:
    if not stream:
        raise damaged("it holds no workbook")
    if biff.is_encrypted(stream):
        raise EncryptedError("the file is encrypted in a way that cannot be opened here", "save it as XLSX")
    if biff.is_graph(stream):
        write_sheet(Sheet(None, notes=[Line(NO_ROW, line) for line in biff.graph_lines(stream)]), out)
        return
    extras = biff.Workbook(stream)
    for link in extras.links:
        metadata.add("links", link)
    try:
        sizes = [write_sheet(sheet, out) for sheet in _sheets(extras)]
    except (xlrd.XLRDError, AssertionError, LookupError, ValueError, struct.error) as error:
        raise damaged(str(error) or "a record is malformed") from error
    if sum(sizes) < SCANT_TEXT:
        embed_blips(bytes(extras.drawing_group), out)


def _sheets(extras: biff.Workbook) -> Iterator[Sheet]:
    book = xlrd.open_workbook(
        file_contents=bytes(extras.for_xlrd), formatting_info=True, on_demand=True, ragged_rows=True, logfile=StringIO()
    )
    # Before Excel 5, formats are numbered as they come. Since then, the first 164 follow the reader's locale.
    codes = {key: code.format_str for key, code in book.format_map.items() if code.format_str}
    if book.biff_version >= 50:
        codes |= {key: code for key, code in BUILT_IN_FORMATS.items() if key not in codes or key in {14, 22}}
    formats = {index: codes.get(style.format_key, "General") for index, style in enumerate(book.xf_list)}
    listed = list(extras.sheets.values())
    if not listed:
        listed = [biff.Extras(name) for name in book.sheet_names()]
        listed[:1] = [replace(extras.first, name=sheet.name) for sheet in listed[:1]]
    index = 0
    for sheet in listed:
        rows = _rows(book, index, formats) if sheet.has_cells else ()
        yield Sheet(sheet.name, rows, list(dict.fromkeys(sheet.notes)), sheet.header, sheet.footer)
        index += sheet.has_cells


def _rows(book: xlrd.Book, index: int, formats: dict[int, str]) -> Iterator[NumberedRow]:
    sheet = book.sheet_by_index(index)

    def shown(row: int, column: int, kind: int) -> str:
        value = sheet.cell_value(row, column)
        if kind == xlrd.XL_CELL_TEXT:
            return str(value)
        if kind == xlrd.XL_CELL_BOOLEAN:
            return "TRUE" if value else "FALSE"
        if kind == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code.get(value, ""))
        return format_number(value, formats.get(sheet.cell_xf_index(row, column), "General"), bool(book.datemode))

    blank = {xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK}
    for row in range(sheet.nrows):
        kinds = enumerate(sheet.row_types(row))
        yield row + 1, sparse_row((column, shown(row, column, kind)) for column, kind in kinds if kind not in blank)
    book.unload_sheet(index)
