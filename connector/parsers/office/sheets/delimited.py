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
from connector.parsers.office.sheets.sheet import Sheet, write_sheet

_SEPARATORS = "\t;|,"  # the rarer in ordinary text, the earlier: a tie goes to the first
_SAMPLE_CHARACTERS = 1 << 16
_LONGEST_CELL = (1 << 31) - 1
_DECLARATION = re.compile(r'"?sep=([^"\n])"?[,;\t ]*(?:\n|$)', re.IGNORECASE)
_ESCAPE = re.compile(r'\\([\\"])')
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # ="00501" is how exports keep Excel off a value
_COLUMN_NAME = re.compile(r'(?!#)(?=.*[^\W\d])(?:[^\t;|,]+|"[^"]+")')
_DECIMAL = re.compile(
    r"(?!(?:19|20)\d\d,(?:19|20)\d\d$)"  # two years name two columns
    r"[-+−]?(?:[€$£]\s?)?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[.\s]\d{3})+),\d+(?:[Ee][-+]?\d+)?-?(?:\s?[€$£%]|\s[^\W\d]{1,3})?"
)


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
    write_sheet(Sheet(None, enumerate(map(_shown, _rows(lines, separator)), 1)), out)


def _records(lines: Iterable[str], separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", strict=strict)


def _is_well_formed(lines: Iterable[str], separator: str) -> bool:
    """Whether each quoted cell is closed, and ends there."""
    try:
        list(_records(lines, separator, strict=True))
    except csv.Error:
        return False
    return True


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    """The records. Where a stray quote has joined lines that are rows of their own, they are read one by one."""
    taken: list[str] = []

    def taking() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    width = 0
    for cells in _records(taking(), separator):
        is_suspect = len(taken) > 1 and width > 1 and (len(cells) != width or "".join(taken).count('"') % 2)
        if is_suspect and (apart := _joined_rows(taken, separator, width)):
            yield from apart
        else:
            yield cells
            width = len(cells) or width
        taken.clear()


def _joined_rows(lines: list[str], separator: str, width: int) -> list[list[str]]:
    """A record's lines, if they are rows of this width. Two lines of a well-formed record often are so by chance."""
    apart = [_line_alone(line, separator) for line in lines]
    if _is_well_formed(lines, separator):
        return apart if len(apart) > 2 and all(len(row) == width for row in apart) else []
    return apart if len(apart[0]) == len(apart[1]) == width else []


def _line_alone(line: str, separator: str) -> list[str]:
    """A quote that is still open at its end is text."""
    cells = next(_records([line], separator))
    return [*cells[:-1], *f'"{cells[-1]}'.split(separator)] if cells and cells[-1].endswith("\n") else cells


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
    separator = max(_SEPARATORS, key=partial(_agreeing_rows, sample))
    return ";" if separator == "," and _is_column_of_decimals(sample) else separator


def _is_column_of_decimals(sample: str) -> bool:
    """Whether one name stands right above numbers that hold all the commas. Excel writes no semicolon in one column."""
    lines = [line.strip() for line in sample.lstrip().split("\n")]
    if len(sample) == _SAMPLE_CHARACTERS:
        lines.pop()  # it may be cut short
    if len(lines) < 2 or not lines[1] or not _COLUMN_NAME.fullmatch(lines[0]):
        return False
    return all(_DECIMAL.fullmatch(line) for line in lines[1:] if "," in line)


def _escapes_quotes(sample: str, separator: str) -> bool:
    """Whether a backslash before a quote escapes it, as in MySQL's exports, and is not the end of a path."""
    doubled = _with_doubled_quotes(sample)
    if doubled == sample or _agreeing_rows(doubled, separator) <= _agreeing_rows(sample, separator):
        return False
    return _is_well_formed(_lines([doubled]), separator) or not _is_well_formed(_lines([sample]), separator)


def _with_doubled_quotes(text: str) -> str:
    return _ESCAPE.sub(lambda found: '""' if found[1] == '"' else found[0], text)


def _agreeing_rows(sample: str, separator: str) -> int:
    widths = Counter(len(row) for row in _rows(_lines([sample]), separator) if len(row) > 1)
    return max(widths.values(), default=0)
