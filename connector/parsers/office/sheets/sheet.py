"""A sheet, whatever its format, and how it is cut into pages."""

import heapq
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from typing import TypeAlias

from connector.content.cutting import cut_text
from connector.content.writer import XhtmlWriter
from connector.model import Basis

PAGE_CHARACTERS = 6000
NO_ROW = 0

Line: TypeAlias = tuple[int, str]
"""Text, and the number of the row where it is shown, from 1."""

_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|\d+|K[\dA-Fa-f]{2}[\dA-Fa-f+-]{4}|P[+-]\d+|.)', re.DOTALL)
_MARGIN_TEXT = {"&&": "&", "&L": "\n", "&C": "\n", "&R": "\n"}


@dataclass(frozen=True)
class Sheet:
    """`rows` is in order and is read once. `notes` are comments, text boxes and charts: those at `NO_ROW` go last."""

    name: str | None
    rows: Iterable[Line] = ()
    notes: Sequence[Line] = ()
    header: Sequence[str] = ()
    footer: Sequence[str] = ()


def write_sheet(sheet: Sheet, out: XhtmlWriter) -> int:
    """Write one page, or several of at most `PAGE_CHARACTERS`, and say how many characters there were."""
    header, footer = ("\n".join(dict.fromkeys(lines)) for lines in (sheet.header, sheet.footer))

    def write(lines: list[Line], whole: bool) -> None:
        label = sheet.name if whole else ", ".join(filter(None, (sheet.name, _range(lines))))
        basis: Basis = "native" if whole else "synthetic"
        with out.page(kind="sheet", basis=basis, label=label, heading=sheet.name, header=header, footer=footer):
            out.paragraph("\n".join(text for _, text in lines))

    page: list[Line] = []
    size = written = 0
    for line in _lines(sheet):
        if page and size + len(line[1]) > PAGE_CHARACTERS:
            write(page, whole=False)
            page, size, written = [], 0, written + size
        page.append(line)
        size += len(line[1]) + 1
    if page or sheet.name:
        write(page, whole=not written)
    return written + size


def row_text(cells: Iterable[str]) -> str:
    """The cells that show something, between tabs, on one line."""
    text = "\t".join(filter(None, map(str.strip, cells)))
    return " ".join(text.splitlines()) if "\n" in text or "\r" in text else text


def margin_lines(code: str) -> list[str]:
    """The left, centre and right parts of an Excel header or footer, without its fonts and fields."""
    text = _MARGIN_CODE.sub(lambda found: _MARGIN_TEXT.get(found[0], ""), code)
    return [line.strip() for line in text.splitlines() if line.strip()]


def comment(author: str, text: str) -> str:
    """Excel starts a comment with its author's name, which people often delete."""
    return f"{author}: {text}" if author and not text.startswith(author) else text


def _lines(sheet: Sheet) -> Iterator[Line]:
    placed = sorted((note for note in sheet.notes if note[0] != NO_ROW), key=itemgetter(0))
    rows = heapq.merge(sheet.rows, placed, key=itemgetter(0)) if placed else sheet.rows
    for number, text in chain(rows, (note for note in sheet.notes if note[0] == NO_ROW)):
        if len(text) > PAGE_CHARACTERS:
            yield from ((number, part) for part in _parts(text))
        elif text:
            yield number, text


def _parts(text: str) -> list[str]:
    return list(cut_text(text, PAGE_CHARACTERS))


def _range(lines: list[Line]) -> str:
    rows = [number for number, _ in lines if number != NO_ROW]
    if not rows:
        return ""
    return f"row {rows[0]}" if rows[0] == rows[-1] else f"rows {rows[0]}-{rows[-1]}"
