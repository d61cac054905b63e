"""What xlrd leaves out of an XLS workbook: text boxes, charts, headers and footers, and chart sheets."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from connector.content.code_pages import codec
from connector.content.tables import sparse_row
from connector.parsers.office.metafile import blip_lines
from connector.parsers.office.number_formats import general
from connector.parsers.office.ole.records import PICTURE_ENTRY, Record
from connector.parsers.office.sheets.sheet import Line, comment, margin_lines

_BOFS = frozenset({0x0009, 0x0209, 0x0409, 0x0809})
_EOF, _HEADER, _FOOTER, _NOTE, _FILE_PASS, _CONTINUE, _CODE_PAGE = 0x0A, 0x14, 0x15, 0x1C, 0x2F, 0x3C, 0x42
_OBJECT, _BOUND_SHEET, _DRAWING_GROUP, _DRAWING = 0x5D, 0x85, 0xEB, 0xEC
_TEXT_OBJECT, _HYPERLINK, _SERIES_TEXT = 0x1B6, 0x1B8, 0x100D
_GRAPH_NUMBER, _GRAPH_LABEL = 0x03, 0x204
_BIFF8, _GRAPH = b"\x00\x06", b"\x80\x06"
_READ = frozenset(
    {_HEADER, _FOOTER, _NOTE, _CONTINUE, _CODE_PAGE, _OBJECT, _BOUND_SHEET, _DRAWING_GROUP, _DRAWING}
    | {_TEXT_OBJECT, _HYPERLINK, _SERIES_TEXT}
)
# xlrd refuses a workbook for a flaw in one of these, though none bears on a cell's text: drawings and notes, names,
# external references, column widths, palette, styles, merged cells, conditional formats and tool tips.
_HIDDEN_FROM_XLRD = frozenset(
    {_NOTE, _OBJECT, _DRAWING, _TEXT_OBJECT, _HYPERLINK, 0x18, 0x17, 0x23, 0x1AE, 0x7D, 0x92, 0x293, 0xE5, 0x1B0, 0x1B1}
    | {0x800}
)
_UNKNOWN_RECORD = b"\xff\x7f"
_URL_MONIKER = bytes.fromhex("e0c9ea79f9bace118c8200aa004ba90b")
_PICTURE_OPTION = re.compile(rb"\x04\x41(..)\0\0", re.DOTALL)
_CLIENT_ANCHOR = re.compile(rb"\x10\xf0\x12\0\0\0.{6}(..)", re.DOTALL)


@dataclass
class Extras:
    """One sheet's. `has_cells` is false for a chart sheet or a macro sheet, which xlrd does not count."""

    name: str = ""
    has_cells: bool = True
    notes: list[Line] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    footer: list[str] = field(default_factory=list)


class Workbook:
    """One pass over the records. `for_xlrd` is the stream without those that xlrd need not see."""

    def __init__(self, stream: bytes) -> None:
        self.for_xlrd = bytearray(stream)
        self.links: list[str] = []
        self.drawing_group = bytearray()
        self.sheets: dict[int, Extras] = {}
        self.first = self._sheet = Extras()
        self._wide = stream[:2] == b"\x09\x08" and stream[4:6] in {_BIFF8, _GRAPH}
        self._names_sheets = stream[:2] == b"\x09\x08"
        self._codec = "cp1252"
        self._depth = self._row = self._missing = self._previous = 0
        self._object = b""
        self._texts: dict[bytes, int] = {}
        for at, kind, size in _records(stream):
            if kind in _READ:
                self._read(kind, stream[at + 4 : at + 4 + size])
            elif kind in _BOFS:
                self._sheet = self.sheets.get(at, self._sheet)
                self._depth += 1
            elif kind == _EOF:
                self._depth -= 1
            if kind in _HIDDEN_FROM_XLRD:
                self.for_xlrd[at : at + 2] = _UNKNOWN_RECORD
            if kind != _CONTINUE:
                self._previous = kind

    def _read(self, kind: int, data: bytes) -> None:
        sheet = self._sheet
        if kind == _DRAWING_GROUP or (kind == _CONTINUE and self._previous == _DRAWING_GROUP):
            self.drawing_group += data
        elif kind == _CODE_PAGE:
            self._codec = codec(int.from_bytes(data, "little"))
        elif kind == _BOUND_SHEET and self._names_sheets:
            offset, category = struct.unpack_from("<IxB", data)
            if category != 6:  # a Visual Basic module
                self.sheets[offset] = Extras(self._string(data, 6, 1), has_cells=category == 0)
        elif kind in {_HEADER, _FOOTER}:
            lines = margin_lines(self._string(data, 0, 2 if self._wide else 1))
            (sheet.header if kind == _HEADER else sheet.footer).extend(lines)
        elif kind == _SERIES_TEXT:
            sheet.notes.append(Line(self._row, self._string(data, 2, 1)))
        elif kind == _HYPERLINK and (found := data.find(_URL_MONIKER)) >= 0:
            self.links.append(data[found + 20 :].decode("utf-16-le", "replace").partition("\0")[0])
        elif kind == _NOTE:
            self._note(data)
        else:
            self._shape(kind, data)

    def _shape(self, kind: int, data: bytes) -> None:
        """A shape is a drawing record, an object record, and a text record whose text is in its continuations."""
        notes = self._sheet.notes
        if kind == _DRAWING and self._depth == 1 and (anchor := _CLIENT_ANCHOR.search(data)):
            self._row = int.from_bytes(anchor[1], "little") + 1
            if picture := _PICTURE_OPTION.search(data):
                notes.append(Line(self._row, self._drawn_text(int.from_bytes(picture[1], "little"))))
        elif kind == _OBJECT:
            self._object = data[6:8]
        elif kind == _TEXT_OBJECT:
            self._missing = int.from_bytes(data[10:12], "little")
            self._texts[self._object] = len(notes)
            notes.append(Line(self._row, ""))
        elif kind == _CONTINUE and self._previous == _TEXT_OBJECT and self._missing > 0 and data:
            text = _characters(data, 0, self._missing)
            self._missing -= len(text.encode("utf-16-le")) // 2
            notes[-1] = notes[-1]._replace(text=notes[-1].text + text)

    @cached_property
    def _pictures(self) -> dict[int, Record]:
        group = Record(kind=0, instance=0, is_container=True, data=memoryview(bytes(self.drawing_group)))
        return dict(enumerate(group.find_all(PICTURE_ENTRY), 1))

    def _drawn_text(self, picture: int) -> str:
        return "\n".join(blip_lines(self._pictures[picture].data)) if picture in self._pictures else ""

    def _note(self, data: bytes) -> None:
        notes, row = self._sheet.notes, int.from_bytes(data[:2], "little") + 1
        if self._wide:
            if (index := self._texts.pop(data[6:8], len(notes))) < len(notes):
                notes[index] = comment(row, self._string(data, 8, 2), notes[index].text)
        elif row > 0xFFFF and notes:  # before Excel 97, a long note goes on in records without a row
            notes[-1] = notes[-1]._replace(text=notes[-1].text + self._string(data, 4, 2))
        else:
            notes.append(comment(row, "", self._string(data, 4, 2)))

    def _string(self, data: bytes, at: int, length_bytes: int) -> str:
        start = at + length_bytes
        length = int.from_bytes(data[at:start], "little")
        if self._wide:
            return _characters(data, start, length)
        return data[start : start + length].decode(self._codec, "replace")


def is_encrypted(stream: bytes) -> bool:
    return any(kind == _FILE_PASS for _, kind, _ in islice(_records(stream), 8))


def is_graph(stream: bytes) -> bool:
    """Whether this is a Microsoft Graph chart, as Word and PowerPoint embedded them until 2003."""
    return stream[4:6] == _GRAPH


def graph_lines(stream: bytes) -> list[str]:
    """A Microsoft Graph chart's titles and data sheet."""
    rows: dict[int, list[str]] = {}
    for at, kind, size in _records(stream):
        data = stream[at + 4 : at + 4 + size]
        if kind == _GRAPH_LABEL and size > 8:
            rows.setdefault(int.from_bytes(data[:2], "little"), []).append(_characters(data, 8, data[7]))
        elif kind == _GRAPH_NUMBER and size >= 15:
            row, value = struct.unpack_from("<H5xd", data)
            rows.setdefault(row, []).append(general(value))
    book, cells = Workbook(stream), {cell for row in rows.values() for cell in row}
    titles = (text for sheet in (book.first, *book.sheets.values()) for _, text, _ in sheet.notes if text not in cells)
    return [*dict.fromkeys(titles), *("\t".join(sparse_row(enumerate(row)).values()) for row in rows.values())]


def _records(stream: bytes) -> Iterator[tuple[int, int, int]]:
    at, last, header = 0, len(stream) - 4, struct.Struct("<HH").unpack_from
    while at <= last:
        kind, size = header(stream, at)
        yield at, kind, size
        at += 4 + size


def _characters(data: bytes, at: int, length: int) -> str:
    """A flag says whether the characters after it have two bytes or one."""
    if data[at : at + 1] == b"\x01":
        return data[at + 1 : at + 1 + 2 * length].decode("utf-16-le", "replace")
    return data[at + 1 : at + 1 + length].decode("latin-1")
