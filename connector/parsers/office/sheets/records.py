"""The records of a CSV file. Where a stray quote has joined lines that are rows of their own, they are read apart."""

import csv
import re
from collections.abc import Iterable, Iterator

SEPARATORS = "\t;|,"  # the rarer in ordinary text, the earlier: a tie goes to the first

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_SIGNS_NEEDED = 2  # that the lines of a well-formed record are rows


def read_records(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    taken: list[str] = []

    def taking() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    width = 0
    for cells in _reader(taking(), separator):
        if len(taken) > 1 and width != 1 and (apart := _joined_rows(taken, len(cells), separator, width)):
            yield from apart
            width = len(apart[0])
        else:
            yield cells
            width = len(cells) or width
        taken.clear()


def is_well_formed(lines: Iterable[str], separator: str) -> bool:
    """Whether each quoted cell is closed, and ends there."""
    try:
        list(_reader(lines, separator, strict=True))
    except csv.Error:
        return False
    return True


def _reader(lines: Iterable[str], separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", strict=strict)


def _joined_rows(lines: list[str], cells: int, separator: str, width: int) -> list[list[str]]:
    """The lines of a record with so many cells, if they are rows. `width` is that of the record above, or 0."""
    is_irregular = width > 0 and (cells != width or "".join(lines).count('"') % 2 == 1)
    may_be_rows = _may_be_rows(lines, separator, width)
    if not is_irregular and not may_be_rows:
        return []
    apart = [_line_alone(line, separator) for line in lines]
    rows = list(filter(None, apart)) if may_be_rows else apart
    if not is_well_formed(lines, separator):
        are_rows = len(rows) > 1 and len(rows[0]) == len(rows[1]) == (width or max(cells, len(rows[0]), 2))
    elif any(len(row) != width for row in rows):
        are_rows = False
    elif is_irregular and len(rows) == len(apart) > 2:
        are_rows = True
    else:  # two lines of a well-formed record often have the table's width by chance, so that is not enough
        signs = _aligned_numbers(rows) + (cells != width)
        are_rows = width > 2 and may_be_rows and signs >= _SIGNS_NEEDED and not _has_own_numbers(lines, separator)
    return apart if are_rows else []


def _may_be_rows(lines: list[str], separator: str, width: int) -> bool:
    """Not if the quoted text is prose, with a space after its separators, or if another separator follows a quote."""
    for line in lines[0], lines[-1]:
        if line.count(separator) - line.count(separator + " ") < width - 1:
            return False
    return not any(f'"{other}' in line for other in SEPARATORS if other != separator for line in lines)


def _has_own_numbers(lines: list[str], separator: str) -> bool:
    """Whether the separator nearest to a quote stands between digits, as in `"12,50` or `38,40"`."""
    mark = re.escape(separator)
    return bool(re.search(rf'"[^"\n{mark}]*\d{mark}\d|\d{mark}\d[^"\n{mark}]*"', lines[0] + lines[-1]))


def _aligned_numbers(rows: list[list[str]]) -> int:
    """How many numbers, dates or codes stand under one of the same form, or 0 if a column mixes in a word."""
    columns = [{_NUMBER.sub("0", cell.strip()) for cell in column} for column in zip(*rows, strict=True)]
    if any("0" in forms and any(map(str.isalpha, forms)) for forms in columns):
        return 0
    return sum(len(forms) == 1 and "0" in min(forms) for forms in columns) * (len(rows) - 1)


def _line_alone(line: str, separator: str) -> list[str]:
    """A quote that is still open at its end is text."""
    cells = next(_reader([line], separator))
    return [*cells[:-1], *f'"{cells[-1]}'.split(separator)] if cells and cells[-1].endswith("\n") else cells
