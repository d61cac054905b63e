"""The records of an XLSB workbook's parts (MS-XLSB), read by pyxlsb.

pyxlsb's own workbook pads each row to the sheet's width and has no number formats, so its record reader is used.
"""

import struct
from collections.abc import Callable, Iterator
from io import BufferedReader
from typing import Any, cast
from zipfile import ZipFile

from pyxlsb import biff12
from pyxlsb.reader import BIFF12Reader

from connector.parsers.office.damage import damaged

# A type is spelled as pyxlsb does: its one or two bytes as they are stored.
SHEET, WORKBOOK_FLAGS, SHARED_STRING, ROW, END_OF_ROWS = biff12.SHEET, 0x0199, biff12.SI, biff12.ROW, 0x0192
FORMAT, STYLE, CELL_STYLES, MARGINS = 0x2C, 0x2F, 0x04E9, 0x03DF
AUTHOR, COMMENT, COMMENT_TEXT = 0x04F8, 0x04FB, 0x04FD
INLINE_STRING, RICH_STRING = 0x06, 0x3E
SHARED, ERRORS = biff12.STRING, frozenset({biff12.BOOLERR, biff12.FORMULA_BOOLERR})
CELLS = frozenset({*range(biff12.NUM, biff12.FORMULA_BOOLERR + 1), RICH_STRING})

_NO_STRING = 0xFFFFFFFF


def _string(record: Any, skip: int = 0) -> str:
    record.skip(skip)
    length = record.read_int()
    return "" if length in {None, _NO_STRING} else str(record.read(2 * length).decode("utf-16-le", "replace"))


def _sheet(record: Any) -> tuple[str, str]:
    """Its relationship and its name. The betas of Excel 2007 have one more number before them."""
    third, fourth = struct.unpack("<8xII", record.read(16))
    record.seek(12 if third != _NO_STRING and fourth < 0x100 else 8)  # a length, where two letters would be
    return _string(record), _string(record)


class _Handler:
    def __init__(self, read: Callable[[Any], Any]) -> None:
        self._read = read

    def read(self, record: Any, kind: int, length: int) -> Any:
        return self._read(record)


_OWN: dict[int, Callable[[Any], Any]] = {
    SHEET: _sheet,
    WORKBOOK_FLAGS: lambda record: record.read_int(),
    SHARED_STRING: lambda record: _string(record, 1),
    INLINE_STRING: lambda record: (record.read_int(), record.read_int(), _string(record)),
    RICH_STRING: lambda record: (record.read_int(), record.read_int(), _string(record, 1)),
    FORMAT: lambda record: (record.read_short(), _string(record)),
    CELL_STYLES: lambda record: True,
    STYLE: lambda record: struct.unpack("<2xH", record.read(4))[0],
    MARGINS: lambda record: [_string(record, 2), *(_string(record) for _ in range(5))],
    AUTHOR: _string,
    COMMENT: lambda record: (record.read_int(), record.read_int()),
    COMMENT_TEXT: lambda record: _string(record, 1),
}


def records(package: ZipFile, part: str, kinds: set[int] | frozenset[int]) -> Iterator[tuple[int, Any]]:
    """The records of these types, each with its fields. A cell is its column, its style and its value."""
    with package.open(part) as stream:
        reader = BIFF12Reader(BufferedReader(cast(Any, stream)))
        known = BIFF12Reader.handlers | {kind: _Handler(read) for kind, read in _OWN.items()}
        reader.handlers = {kind: known[kind] for kind in kinds}
        try:
            for kind, fields in reader:
                yield kind, (fields.c, fields.style, fields.v) if kind in CELLS and kind not in _OWN else fields
        except TypeError as error:  # a field that is missing reads as `None`
            raise damaged("a record is cut short") from error
