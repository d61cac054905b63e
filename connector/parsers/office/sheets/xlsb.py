"""XLSB workbooks: the package of an XLSX file, with binary records in place of most of its XML."""

from collections.abc import Iterator
from typing import Any

from connector.content.metadata import Metadata
from connector.content.tables import sparse_row
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input
from connector.parsers.office.damage import damaged
from connector.parsers.office.number_formats import format_number
from connector.parsers.office.ole.objects import SCANT_TEXT
from connector.parsers.office.ooxml import package as ooxml
from connector.parsers.office.ooxml.package import Relationship, relationships, targets
from connector.parsers.office.sheets import xlsb_records as biff
from connector.parsers.office.sheets.formats import BUILT_IN_FORMATS
from connector.parsers.office.sheets.sheet import Line, NumberedRow, Sheet, comment, margin_lines, write_sheet
from connector.parsers.office.sheets.xlsb_records import records
from connector.parsers.office.sheets.xlsx import drawing_lines, drawn_pictures

_ERRORS = {0x00: "#NULL!", 0x07: "#DIV/0!", 0x0F: "#VALUE!", 0x17: "#REF!", 0x1D: "#NAME?", 0x24: "#NUM!", 0x2A: "#N/A"}
_DATE_1904 = 0x1


def write_xlsb(source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
    with ooxml.open_package(source) as package:
        ooxml.read_properties(package, metadata)
        workbook = ooxml.main_part(package, "xl/workbook.bin")
        related = relationships(package, workbook)
        cells = _Cells(package, workbook, related)
        scans: list[str] = []
        if not (sheets := [fields for _, fields in records(package, workbook, {biff.SHEET})]):
            raise damaged("it has no sheets")
        for link, name in sheets:
            if not link:  # a macro module of Excel 5
                continue
            if link not in related:
                raise damaged(f"the sheet {name} is missing")
            part = related[link].target
            own = relationships(package, part)
            ooxml.read_links(own, metadata)
            notes = [*_comments(package, own), *drawing_lines(package, own, metadata)]
            rows = cells.rows(part) if related[link].kind != "chartsheet" else ()
            if write_sheet(Sheet(name, rows, notes, *_margins(package, part)), out) < SCANT_TEXT:
                scans += drawn_pictures(package, own)
        ooxml.embed_objects(package, out)
        ooxml.embed_scans(package, scans, out)


class _Cells:
    """Shows cells with what they refer to: the workbook's shared strings, and the number format of each style."""

    def __init__(self, package: ooxml.OoxmlPackage, workbook: str, related: dict[str, Relationship]) -> None:
        self._package = package
        self._date1904 = any(flags & _DATE_1904 for _, flags in records(package, workbook, {biff.WORKBOOK_FLAGS}))
        parts = targets(related, "sharedStrings")
        self._strings = [text for part in parts for _, text in records(package, part, {biff.SHARED_STRING})]
        self._formats = {at: code for part in targets(related, "styles") for at, code in enumerate(self._codes(part))}

    def rows(self, part: str) -> Iterator[NumberedRow]:
        number = 0
        row: list[tuple[int, str]] = []
        for kind, fields in records(self._package, part, biff.CELLS | {biff.ROW, biff.END_OF_ROWS}):
            if kind in biff.CELLS:
                try:
                    row.append((int(fields[0]), self._shown(kind, *fields[1:])))
                except (IndexError, TypeError) as error:
                    raise damaged(f"a cell in row {number} has no readable value") from error
                continue
            if row:
                yield number, sparse_row(row)
            if kind == biff.END_OF_ROWS:
                return
            number, row = (fields.r or 0) + 1, []
        raise damaged(f"a sheet ends in row {number}")

    def _shown(self, kind: int, style: int, value: Any) -> str:
        if kind == biff.SHARED:
            return str(self._strings[value])
        if kind in biff.ERRORS:
            return _ERRORS.get(int(value, 16), "#N/A")
        if isinstance(value, str):
            return value
        if isinstance(value, bool):
            return str(value).upper()
        return format_number(float(value), self._formats.get(style & 0xFFFFFF, "General"), self._date1904)

    def _codes(self, part: str) -> Iterator[str]:
        """The number format of each cell style. The named styles, which come before those, have the same record."""
        codes = dict(BUILT_IN_FORMATS)
        of_cells = False
        for kind, fields in records(self._package, part, {biff.FORMAT, biff.CELL_STYLES, biff.STYLE}):
            if kind == biff.FORMAT:
                codes[fields[0]] = fields[1]
            elif kind == biff.CELL_STYLES:
                of_cells = True
            elif of_cells:
                yield codes.get(fields, "General")


def _comments(package: ooxml.OoxmlPackage, related: dict[str, Relationship]) -> Iterator[Line]:
    for part in targets(related, "comments"):
        authors: dict[int, str] = {}
        author = row = 0
        for kind, fields in records(package, part, {biff.AUTHOR, biff.COMMENT, biff.COMMENT_TEXT}):
            if kind == biff.AUTHOR:
                authors[len(authors)] = "" if fields.startswith("tc=") else fields  # the id of a thread
            elif kind == biff.COMMENT:
                author, row = fields
            else:
                yield comment(row + 1, authors.get(author, ""), fields)


def _margins(package: ooxml.OoxmlPackage, part: str) -> tuple[list[str], list[str]]:
    """A header and a footer each for odd pages, even pages and the first. They follow the rows."""
    codes: list[str] = next((fields for _, fields in records(package, part, {biff.MARGINS})), [])
    header, footer = ([line for code in codes[side::2] for line in margin_lines(code)] for side in (0, 1))
    return header, footer
