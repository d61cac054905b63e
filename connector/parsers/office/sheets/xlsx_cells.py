"""The cells of an XLSX sheet, streamed through openpyxl and displayed in their number formats.

openpyxl's row reader is used without `load_workbook`, which pads every row to the sheet's width, trusts the
`dimension` element, does not know Strict files, and refuses a workbook for a font or fill that Excel accepts.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, time, timedelta
from typing import IO, Any, Self
from zipfile import ZipFile

from lxml import etree
from openpyxl.utils.datetime import to_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.xml.constants import SHEET_MAIN_NS

from connector.content.clean import clean
from connector.content.inline import raised
from connector.content.tables import sparse_row
from connector.parsers.markup.zipped import parse_xml
from connector.parsers.office.damage import damaged
from connector.parsers.office.number_formats import format_number
from connector.parsers.office.ooxml.package import Relationship, targets
from connector.parsers.office.sheets.formats import BUILT_IN_FORMATS
from connector.parsers.office.sheets.formulas import constant_text, unsaved_text
from connector.parsers.office.sheets.sheet import NumberedRow

_STRICT = b"http://purl.oclc.org/ooxml/spreadsheetml/main"
_MAIN = f"{{{SHEET_MAIN_NS}}}"


@dataclass(frozen=True)
class Cells:
    """What a workbook's cells refer to: its shared strings, and the number format of each style."""

    strings: list[str]
    formats: dict[int, str]
    date1904: bool

    @classmethod
    def of(cls, package: ZipFile, workbook: etree._Element, related: dict[str, Relationship]) -> Self:
        strings = [rich_text(item) for part in targets(related, "sharedStrings") for item in _each(package, part, "si")]
        formats: dict[int, str] = {}
        for part in targets(related, "styles"):
            styles = parse_xml(package.read(part))
            codes = {str(number): code for number, code in BUILT_IN_FORMATS.items()}
            for code in styles.iterfind("{*}numFmts/{*}numFmt"):
                codes[code.get("numFmtId", "")] = code.get("formatCode", "General")
            for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
                formats[number] = codes.get(style.get("numFmtId", ""), "General")
        date1904 = any(flags.get("date1904") in {"1", "true"} for flags in workbook.iterfind("{*}workbookPr"))
        return cls(strings, formats, date1904)

    def rows(self, package: ZipFile, part: str) -> Iterator[NumberedRow]:
        parser = WorkSheetParser(None, self.strings, data_only=True)
        for row in _each(package, part, "row"):
            _flatten_inline_strings(row)
            _show_unsaved_formulas(row)
            try:
                number, cells = _parse_row(parser, row)
            except (IndexError, ValueError) as error:
                raise damaged(f"a cell in row {parser.row_counter} has no readable value") from error
            parser.row_dimensions.clear()
            shown = [(cell["column"] - 1, self._shown(cell)) for cell in cells if cell["value"] is not None]
            yield number, sparse_row(shown)

    def _shown(self, cell: dict[str, Any]) -> str:
        value = cell["value"]
        if isinstance(value, str):
            return value
        if isinstance(value, bool):
            return str(value).upper()
        code = self.formats.get(cell["style_id"], "General")
        if isinstance(value, date | time | timedelta):  # Strict files save dates as text
            return str(value) if code == "General" else format_number(to_excel(value), code)
        return format_number(value, code, self.date1904)


def rich_text(element: etree._Element) -> str:
    """The text of a string's runs, without the phonetic guide of Japanese text."""
    if len(element) == 1 and not len(element[0]):
        text = element[0].text or ""
    else:
        etree.strip_elements(element, "{*}rPh")
        parts = [""]
        for run in element.iter("{*}t"):
            style = run.getprevious()
            is_raised = style is not None and style.find("{*}vertAlign[@val='superscript']") is not None
            parts.append(raised(run.text or "", parts[-1]) if is_raised else run.text or "")
        text = "".join(parts)
    return str(unescape(text)) if "_x" in text else text


def _parse_row(parser: WorkSheetParser, row: etree._Element) -> tuple[int, list[dict[str, Any]]]:
    """Some exports save `NaN` or `n/a` as a number. Such a cell is read as text."""
    try:
        number, cells = parser.parse_row(row)
    except ValueError:
        number, cells = parser.row_counter, []
        for cell in row:
            try:
                cells.append(parser.parse_cell(cell))
            except ValueError:
                cell.set("t", "str")
                cells.append(parser.parse_cell(cell))
    return number, cells


def _flatten_inline_strings(row: etree._Element) -> None:
    """Turn inline strings into plain values, which openpyxl reads several times faster and whatever their fonts."""
    for string in list(row.iter(f"{_MAIN}is")):
        text, cell = rich_text(string), string.getparent()
        if cell is not None:
            _set_text(cell, text)


def _show_unsaved_formulas(row: etree._Element) -> None:
    """XlsxWriter saves 0 for every result, which cannot be right for a formula that gives text."""
    for formula in [formula for formula in row.iter(f"{_MAIN}f") if '"' in (formula.text or "")]:
        if (cell := formula.getparent()) is None:
            continue
        saved = cell.findtext(f"{_MAIN}v")
        if saved is None or (not saved and cell.get("t") != "str"):  # IF(A1, "late", "") may give empty text
            _set_text(cell, unsaved_text(formula.text or ""))
        elif saved in {"", "0"} and (text := constant_text(formula.text or "")):
            _set_text(cell, text)


def _set_text(cell: etree._Element, text: str) -> None:
    cell[:] = []
    cell.set("t", "str")
    etree.SubElement(cell, f"{_MAIN}v").text = clean(text)


def _each(package: ZipFile, part: str, tag: str) -> Iterator[etree._Element]:
    """A part's elements of one kind, each dropped once the next is asked for."""
    with package.open(part) as stream:
        elements = etree.iterparse(
            _Transitional(stream), tag=_MAIN + tag, resolve_entities=False, remove_comments=True, remove_pis=True
        )
        for _, element in elements:
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]


class _Transitional:
    """A part with the Strict namespace, which is declared at its start, replaced by the one that openpyxl knows."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._started = False

    def read(self, size: int) -> bytes:
        data, started, self._started = self._stream.read(size), self._started, True
        return data if started else data.replace(_STRICT, SHEET_MAIN_NS.encode(), 1)
