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
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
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
        if len(taken) > 1 and width != 1 and (apart := _joined_rows(taken, len(cells), separator, width)):
            yield from apart
            width = len(apart[0])
        else:
            yield cells
            width = len(cells) or width
        taken.clear()


def _joined_rows(lines: list[str], cells: int, separator: str, width: int) -> list[list[str]]:
    """The lines of a record with so many cells, if they are rows of the width above, which is 0 for the first record.

    Two lines of a well-formed record often have that width by chance.
    """
    is_odd = width and (cells != width or "".join(lines).count('"') % 2)
    may_be_rows = _may_be_rows(lines, separator, width)
    if not is_odd and not may_be_rows:
        return []
    apart = [_line_alone(line, separator) for line in lines]
    rows = list(filter(None, apart)) if may_be_rows else apart
    if not _is_well_formed(lines, separator):
        width = width or max(cells, len(rows[0]), 2)
        return apart if len(rows) > 1 and len(rows[0]) == len(rows[1]) == width else []
    if any(len(row) != width for row in rows):
        return []
    if is_odd and len(rows) == len(apart) > 2:
        return apart
    if width < 3 or not may_be_rows or _has_own_numbers(lines, separator):
        return []
    return apart if _repeated_numbers(rows) + (cells != width) > 1 else []


def _may_be_rows(lines: list[str], separator: str, width: int) -> bool:
    """Not if the quoted text is prose, with a space after its separators, or if another separator follows a quote."""
    for line in lines[0], lines[-1]:
        if line.count(separator) - line.count(separator + " ") < width - 1:
            return False
    return not any(f'"{other}' in line for other in _SEPARATORS if other != separator for line in lines)


def _has_own_numbers(lines: list[str], separator: str) -> bool:
    """Whether the separator nearest to a quote stands between digits, as in `"12,50` or `38,40"`."""
    mark = re.escape(separator)
    return bool(re.search(rf'"[^"\n{mark}]*\d{mark}\d|\d{mark}\d[^"\n{mark}]*"', lines[0] + lines[-1]))


def _repeated_numbers(rows: list[list[str]]) -> int:
    """How many values under the first row are in columns of numbers, dates or codes that all have one form."""
    forms = ({_NUMBER.sub("0", cell.strip()) for cell in column} for column in zip(*rows, strict=True))
    return sum(len(form) == 1 and "0" in min(form) for form in forms) * (len(rows) - 1)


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
