"""The cells of an XLSX sheet, streamed and displayed in their number formats.

openpyxl is not used. It pads every row to the sheet's width, trusts the `dimension` element, does not know Strict
files, refuses a workbook for a font or fill that Excel accepts, and takes twice as long.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import Self

from lxml import etree

from connector.content.clean import clean
from connector.content.inline import raised
from connector.content.tables import sparse_row
from connector.parsers.markup.zipped import parse_xml
from connector.parsers.office.damage import damaged
from connector.parsers.office.date_formats import serial_number
from connector.parsers.office.number_formats import format_number
from connector.parsers.office.ooxml.package import OoxmlPackage, Relationship, targets
from connector.parsers.office.sheets.formats import BUILT_IN_FORMATS
from connector.parsers.office.sheets.formulas import constant_text, unsaved_text
from connector.parsers.office.sheets.sheet import NumberedRow

_NAMESPACES = (  # of Transitional and of Strict files
    "http://schemas.openxmlformats.org/spreadsheetml/2006/main",
    "http://purl.oclc.org/ooxml/spreadsheetml/main",
)
_VALUE, _FORMULA, _INLINE_STRING = ({f"{{{space}}}{name}" for space in _NAMESPACES} for name in ("v", "f", "is"))
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_DURATION = re.compile(r"PT(?=\d)(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_BOOLEANS = {"0": "FALSE", "1": "TRUE", "false": "FALSE", "true": "TRUE"}


@dataclass(frozen=True)
class Cells:
    """What a workbook's cells refer to: its shared strings, and the number format of each style."""

    strings: list[str]
    formats: dict[str, str]
    date1904: bool

    @classmethod
    def of(cls, package: OoxmlPackage, workbook: etree._Element, related: dict[str, Relationship]) -> Self:
        strings = [rich_text(item) for part in targets(related, "sharedStrings") for item in _each(package, part, "si")]
        formats: dict[str, str] = {}
        for part in targets(related, "styles"):
            styles = parse_xml(package.read(part))
            codes = {str(number): code for number, code in BUILT_IN_FORMATS.items()}
            for code in styles.iterfind("{*}numFmts/{*}numFmt"):
                codes[code.get("numFmtId", "")] = code.get("formatCode", "General")
            for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
                formats[str(number)] = codes.get(style.get("numFmtId", ""), "General")
        date1904 = any(flags.get("date1904") in {"1", "true"} for flags in workbook.iterfind("{*}workbookPr"))
        return cls(strings, formats, date1904)

    def rows(self, package: OoxmlPackage, part: str) -> Iterator[NumberedRow]:
        """A row or a cell without a reference follows the one before it."""
        number = 0
        for row in _each(package, part, "row"):
            column, cells = -1, []
            try:
                number = int(float(row.get("r") or number + 1))
                for cell in row:
                    column = _column(reference.rstrip("0123456789")) if (reference := cell.get("r")) else column + 1
                    if len(cell):
                        cells.append((column, self._shown(cell)))
            except (IndexError, OverflowError, ValueError) as error:
                raise damaged(f"a cell in row {number} has no readable value") from error
            yield number, sparse_row(cells)

    def _shown(self, cell: etree._Element) -> str:
        kind, saved, formula = cell.get("t"), None, ""
        for child in cell[:]:  # type: ignore[index]  # lxml makes a list faster than an iterator
            if (tag := child.tag) in _VALUE:
                saved = child.text or ""
            elif tag in _FORMULA:
                formula = child.text or ""
            elif tag in _INLINE_STRING:
                return clean(rich_text(child))
        if '"' in formula and (text := _unsaved_result(formula, saved, kind)) is not None:
            return clean(text)
        if not saved:
            return ""
        try:
            if kind == "s":
                return self.strings[int(saved)]
            code = self.formats.get(cell.get("s", "0"), "General")
            if kind is None or kind == "n":
                return format_number(value, code, self.date1904) if math.isfinite(value := float(saved)) else saved
            if kind == "d":
                return _shown_date(saved, code)
        except ValueError:  # some exports save `n/a` as a number
            return saved
        return _BOOLEANS.get(saved.strip(), saved) if kind == "b" else saved


def rich_text(element: etree._Element) -> str:
    """The text of a string's runs, without the phonetic guide of Japanese text."""
    if len(element) == 1 and not len(only := element[0]):
        return unescape(only.text or "")
    etree.strip_elements(element, "{*}rPh")
    parts = [""]
    for run in element.iter("{*}t"):
        style = run.getprevious()
        is_raised = style is not None and style.find("{*}vertAlign[@val='superscript']") is not None
        parts.append(raised(run.text or "", parts[-1]) if is_raised else run.text or "")
    return unescape("".join(parts))


def unescape(text: str) -> str:
    """Excel saves a character that XML forbids as its number, as in `_x000D_`."""
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text


@cache
def _column(letters: str) -> int:
    """From 0, which is column A."""
    if not re.fullmatch("[A-Za-z]{1,3}", letters):
        raise ValueError(f"{letters!r} is no column")
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[::-1])) - 1


def _unsaved_result(formula: str, saved: str | None, kind: str | None) -> str | None:
    """What to show for a formula with text in it, or `None` if the saved result stands.

    XlsxWriter saves 0 for every result, which cannot be right for a formula that gives text.
    """
    if saved is None or (not saved and kind != "str"):  # IF(A1, "late", "") may give empty text
        return unsaved_text(formula)
    return (constant_text(formula) or None) if saved in {"", "0"} else None


def _shown_date(text: str, code: str) -> str:
    """Strict files save dates, times and durations in ISO 8601."""
    value: date | time | timedelta
    if duration := _DURATION.fullmatch(text):
        hours, minutes, seconds = map(float, duration.groups("0"))
        value = timedelta(hours=hours, minutes=minutes, seconds=seconds)
    elif ":" not in text:
        value = date.fromisoformat(text)
    else:
        value = (time if text.lstrip("T")[2:3] == ":" else datetime).fromisoformat(text).replace(tzinfo=None)
    return str(value) if code == "General" else format_number(serial_number(value), code)


def _each(package: OoxmlPackage, part: str, tag: str) -> Iterator[etree._Element]:
    """A part's elements of one kind, each dropped once the next is asked for."""
    tags = [f"{{{space}}}{tag}" for space in _NAMESPACES]
    with package.open(part) as stream:
        elements = etree.iterparse(stream, tag=tags, resolve_entities=False, remove_comments=True, remove_pis=True)
        for _, element in elements:
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]
