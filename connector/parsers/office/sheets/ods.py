"""ODS spreadsheets, streamed. Each cell is saved with its text as displayed."""

from collections.abc import Iterator

from lxml import etree

from connector.content.metadata import Metadata
from connector.content.tables import Row, sparse_row
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input
from connector.parsers.office.odf.package import (
    CELLS,
    MOST_REPEATS,
    OFFICE,
    PARAGRAPHS,
    ROW,
    STYLE,
    TABLE,
    OpenDocument,
    count_in,
    open_document,
)
from connector.parsers.office.ole.objects import SCANT_TEXT
from connector.parsers.office.sheets.formulas import unsaved_text
from connector.parsers.office.sheets.sheet import NO_ROW, Line, NumberedRow, Sheet, write_sheet

_SHEET, _SHAPES, _STYLE = f"{TABLE}table", f"{TABLE}shapes", f"{STYLE}style"
_VALUES = [f"{OFFICE}{kind}value" for kind in ("string-", "date-", "time-", "boolean-", "")]


def write_ods(source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
    with open_document(source, metadata) as document, document.package.open("content.xml") as stream:
        events = etree.iterparse(
            stream, ("start", "end"), tag=(_STYLE, _SHEET, _SHAPES, ROW), resolve_entities=False, remove_comments=True
        )
        masters: dict[str | None, str | None] = {}
        scans: list[str] = []
        for event, element in events:
            if element.tag == _STYLE:
                masters[element.get(f"{STYLE}name")] = element.get(f"{STYLE}master-page-name")
            elif event == "start" and element.tag == _SHEET:
                master = masters.get(element.get(f"{TABLE}style-name"))
                header, footer = document.margin(master, "header"), document.margin(master, "footer")
                pictures: list[str] = []
                rows = _rows(document, events, pictures)
                if write_sheet(Sheet(element.get(f"{TABLE}name"), rows, (), header, footer), out) < SCANT_TEXT:
                    scans += pictures
        document.embed(scans, out)


def _rows(
    document: OpenDocument, events: Iterator[tuple[str, etree._Element]], pictures: list[str]
) -> Iterator[NumberedRow | Line]:
    """The lines of the sheet that has just started. A table inside a cell or shape is read as part of that."""
    number, depth, shapes = 1, 0, []
    for event, element in events:
        if element.tag == _SHEET:
            depth += 1 if event == "start" else -1
            if depth < 0:
                break
        if depth or event == "start" or element.tag not in {ROW, _SHAPES}:
            continue
        pictures += document.pictures(element)
        if element.tag == _SHAPES:
            shapes += document.lines(element)
        else:
            repeats = count_in(element, f"{TABLE}number-rows-repeated")
            cells, notes = _row(document, element, number)
            yield from ((number + copy, cells) for copy in range(min(repeats, MOST_REPEATS) if cells else 0))
            yield from notes
            number += repeats
        if (parent := element.getparent()) is not None:
            element.clear()
            while element.getprevious() is not None:
                del parent[0]
    yield from (Line(NO_ROW, line) for line in shapes)


def _row(document: OpenDocument, row: etree._Element, number: int) -> tuple[Row, list[Line]]:
    """The row's cells, and the lines of the comments and shapes in it."""
    cells: list[tuple[int, str]] = []
    notes: list[Line] = []
    column = 0
    for cell in row.iterchildren(*CELLS):
        lines: list[str] = []
        for child in cell:
            if child.tag in PARAGRAPHS:
                lines += document.lines(child)
            elif text := "\n".join(document.lines(child)):
                notes.append(Line(number, text, is_comment=child.tag == f"{OFFICE}annotation"))
        repeats = count_in(cell, f"{TABLE}number-columns-repeated")
        if text := " ".join(lines) if len(cell) else _unformatted(cell):
            cells += ((column + copy, text) for copy in range(min(repeats, MOST_REPEATS)))
        column += repeats
    return sparse_row(cells), notes


def _unformatted(cell: etree._Element) -> str:
    """What a cell that was saved without its displayed text holds."""
    value = next((value for value in map(cell.get, _VALUES) if value is not None), None)
    return unsaved_text(cell.get(f"{TABLE}formula", "").partition("=")[2]) if value is None else value
