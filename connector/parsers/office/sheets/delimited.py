"""CSV and TSV files, as spreadsheets and people save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from connector.content.decoding import read_text
from connector.content.tables import Row, sparse_row
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input
from connector.parsers.office.sheets.records import SEPARATORS, is_well_formed, read_records
from connector.parsers.office.sheets.sheet import Sheet, write_sheet

_SAMPLE_CHARACTERS = 1 << 16
_LONGEST_CELL = (1 << 31) - 1
_DECLARATION = re.compile(r'"?sep=([^"\n])"?[,;\t ]*(?:\n|$)', re.IGNORECASE)
_ESCAPE = re.compile(r'\\([\\"])')
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # ="00501" is how exports keep Excel off a value
_COLUMN_NAME = re.compile(r'(?!#)(?=.*[^\W\d])(?:[^\t;|,]+|"[^"]+")')
_DECIMAL = re.compile(
    r"""[-+−(]?(?:[€$£]\s?|[A-Z]{3}\s)?
    (?:0|[1-9]\d*|[1-9]\d{0,2}(?:[.\s]\d{3})+),\d+(?:[Ee][-+]?\d+)?
    [-)]?(?:\s?[€$£%]|\s?°[CF]?|\s[^\W\d]{1,7})?""",
    re.VERBOSE,
)
_YEAR = re.compile(r"(?:19|20)\d\d")


def write_delimited(source: Input, out: XhtmlWriter) -> None:
    csv.field_size_limit(_LONGEST_CELL)  # limits.max_characters bounds a cell, with a better message
    chunks = read_text(source.path)
    first = next(chunks)
    if declared := _DECLARATION.match(first):
        separator, first = declared[1], first[declared.end() :]
    else:
        separator = _separator(first[:_SAMPLE_CHARACTERS])
    lines = _lines(chain([first], chunks))
    if _escapes_quotes(first[:_SAMPLE_CHARACTERS], separator):
        lines = map(_with_doubled_quotes, lines)
    write_sheet(Sheet(None, enumerate(map(_shown, read_records(lines, separator)), 1)), out)


def _lines(chunks: Iterable[str]) -> Iterator[str]:
    unfinished: list[str] = []
    for chunk in chunks:
        *whole, rest = chunk.split("\n")
        if whole:
            whole[0], unfinished = "".join([*unfinished, whole[0]]), []
            yield from [line + "\n" for line in whole]
        unfinished.append(rest)
    if last := "".join(unfinished):
        yield last + "\n"


def _shown(cells: list[str]) -> Row:
    if '="' in (text := "".join(cells)):
        cells = [kept[1] if (kept := _KEPT_AS_TEXT.fullmatch(cell.strip())) else cell for cell in cells]
    if text.isprintable():  # as nearly every row is, and then this is several times faster
        return {column: shown for column, cell in enumerate(cells) if (shown := cell.strip())}
    return sparse_row(enumerate(cells))


def _separator(sample: str) -> str:
    """The one that gives the most rows the same number of cells. `csv.Sniffer` is misled by a title or a note."""
    separator = max(SEPARATORS, key=partial(_agreeing_rows, sample))
    return ";" if separator == "," and _is_column_of_decimals(sample) else separator


def _is_column_of_decimals(sample: str) -> bool:
    """Whether one name stands right above numbers that hold all the commas. Excel writes no semicolon in one column."""
    lines = [line.strip() for line in sample.lstrip().split("\n")]
    if len(sample) == _SAMPLE_CHARACTERS:
        lines.pop()  # it may be cut short
    if len(lines) < 2 or not lines[1] or not _COLUMN_NAME.fullmatch(lines[0]):
        return False
    numbers = [line for line in lines[1:] if "," in line]
    return all(map(_DECIMAL.fullmatch, numbers)) and not _are_keyed([line.split(",") for line in numbers])


def _are_keyed(pairs: list[list[str]]) -> bool:
    """Whether two years name the columns, or the first column has years or counts the rows."""
    firsts = [first for first, _ in pairs]
    counts_rows = len(firsts) > 2 and firsts == [str(number) for number in range(1, len(firsts) + 1)]
    return counts_rows or all(map(_YEAR.fullmatch, firsts)) or all(map(_YEAR.fullmatch, pairs[0]))


def _escapes_quotes(sample: str, separator: str) -> bool:
    """Whether a backslash before a quote escapes it, as in MySQL's exports, and is not the end of a path."""
    doubled = _with_doubled_quotes(sample)
    if doubled == sample or _agreeing_rows(doubled, separator) <= _agreeing_rows(sample, separator):
        return False
    return is_well_formed(_lines([doubled]), separator) or not is_well_formed(_lines([sample]), separator)


def _with_doubled_quotes(text: str) -> str:
    return _ESCAPE.sub(lambda found: '""' if found[1] == '"' else found[0], text)


def _agreeing_rows(sample: str, separator: str) -> int:
    widths = Counter(len(row) for row in read_records(_lines([sample]), separator) if len(row) > 1)
    return max(widths.values(), default=0)
