"""CSV and TSV files, as spreadsheets and people save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from connector.content.decoding import read_text
from connector.content.tables import Row, sparse_row
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input
from connector.parsers.office.sheets.sheet import Sheet, write_sheet

_SEPARATORS = "\t;|,"  # the rarer in ordinary text, the earlier: a tie goes to the first
_SAMPLE_CHARACTERS = 1 << 16
_LONGEST_CELL = (1 << 31) - 1
_DECLARATION = re.compile(r'"?sep=([^"\n])"?[,;\t ]*(?:\n|$)', re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # ="00501" is how exports keep Excel off a value


def write_delimited(source: Input, out: XhtmlWriter) -> None:
    csv.field_size_limit(_LONGEST_CELL)  # limits.max_characters bounds a cell, with a better message
    chunks = read_text(source.path)
    first = next(chunks)
    if declared := _DECLARATION.match(first):
        separator, first = declared[1], first[declared.end() :]
    else:
        separator = _separator(first[:_SAMPLE_CHARACTERS])
    rows = map(_shown, _rows(chain([first], chunks), separator))
    write_sheet(Sheet(None, enumerate(rows, 1)), out)


def _rows(chunks: Iterable[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(_lines(chunks), delimiter=separator, skipinitialspace=separator != " ")


def _lines(chunks: Iterable[str]) -> Iterator[str]:
    unfinished: list[str] = []
    for chunk in chunks:
        *whole, rest = chunk.split("\n")
        if whole:
            whole[0], unfinished = "".join([*unfinished, whole[0]]), []
            yield from [line + "\n" for line in whole]
        unfinished.append(rest)
    yield "".join(unfinished)


def _shown(cells: list[str]) -> Row:
    if '="' in (text := "".join(cells)):
        cells = [kept[1] if (kept := _KEPT_AS_TEXT.fullmatch(cell.strip())) else cell for cell in cells]
    if text.isprintable():  # as nearly every row is, and then this is several times faster
        return {column: shown for column, cell in enumerate(cells) if (shown := cell.strip())}
    return sparse_row(enumerate(cells))


def _separator(sample: str) -> str:
    """The one that gives the most rows the same number of cells. `csv.Sniffer` is misled by a title or a note."""

    def agreeing_rows(separator: str) -> int:
        widths = Counter(len(row) for row in _rows([sample], separator) if len(row) > 1)
        return max(widths.values(), default=0)

    return max(_SEPARATORS, key=agreeing_rows)
