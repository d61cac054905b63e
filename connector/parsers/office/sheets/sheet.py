"""A sheet, whatever its format, and how it is cut into pages."""

import heapq
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, islice, pairwise
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from connector.blocks.structure import MORE_ROWS, NOTE_CODES, PLAIN, Span, join, rows_text
from connector.content.clean import clean
from connector.content.cutting import cut_text
from connector.content.tables import (
    SAMPLE_ROWS,
    Row,
    dense_rows,
    find_header,
    later_part,
    repeated_columns,
    row_size,
    split_row,
    starts_table,
)
from connector.content.writer import XhtmlWriter

PAGE_CHARACTERS = 6000
NO_ROW = 0

NumberedRow: TypeAlias = tuple[int, Row]
"""A row after its number, from 1."""


class Line(NamedTuple):
    """Text outside the cells, and the number of the row where it is shown."""

    row: int
    text: str
    is_comment: bool = False


_LONGEST_REPEATED_HEADER = 4 * PAGE_CHARACTERS  # names are often longer than the values under them
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|\d+|K[\dA-Fa-f]{2}[\dA-Fa-f+-]{4}|P[+-]\d+|.)', re.DOTALL)
_MARGIN_TEXT = {"&&": "&", "&L": "\n", "&C": "\n", "&R": "\n"}


@dataclass(frozen=True)
class Sheet:
    """`rows` is in order and is read once. Comments, text boxes and charts are among them, or else in `notes`.

    Those at `NO_ROW` go last.
    """

    name: str | None
    rows: Iterable[NumberedRow | Line] = ()
    notes: Sequence[Line] = ()
    header: Sequence[str] = ()
    footer: Sequence[str] = ()


@dataclass
class _Part:
    """What one page has of a sheet. `columns` are those that its rows use."""

    items: list[tuple[int, Row | Span]] = field(default_factory=list)
    columns: set[int] = field(default_factory=set)
    rows: int = 0
    characters: int = 0

    def add(self, number: int, item: Row | Span, length: int) -> bool:
        """Add a row or a note, unless the page would grow too long. Empty cells count, as each takes a tab."""
        rows, columns, characters = self.rows, self.columns, self.characters + length
        if not isinstance(item, Span):
            rows += 1
            columns = columns if columns.issuperset(item) else columns.union(item)
        if self.items and characters + rows * len(columns) > PAGE_CHARACTERS + 1:
            return False
        self.items.append((number, item))
        self.rows, self.columns, self.characters = rows, columns, characters
        return True


def write_sheet(sheet: Sheet, out: XhtmlWriter) -> int:
    """Write one page, or several of at most `PAGE_CHARACTERS`, and say how many characters there were.

    Later pages start with the header. One of over half a page makes them longer.
    """
    header, footer = ("\n".join(dict.fromkeys(lines)) for lines in (sheet.header, sheet.footer))
    rows = filter(itemgetter(1), sheet.rows)
    top = list(islice(rows, SAMPLE_ROWS))
    sample = [entry for entry in top if not isinstance(entry, Line)]
    names = [sample[index] for index in find_header([row for _, row in sample])]
    further: dict[int, Row] = {}  # the headers of the tables below the first
    count = written = 0

    def write(part: _Part, is_last: bool) -> None:
        nonlocal count, written
        count += 1
        whole = is_last and count == 1
        spans = _spans(part, names, further)
        if whole and len(part.columns) == 1:  # as often lines of text as a table
            spans = [Span(PLAIN, span.text) if span.is_rows else span for span in spans]
        text, structure = join(spans)
        with out.page(
            kind="sheet",
            basis="native" if whole else "synthetic",
            label=sheet.name if whole else ", ".join(filter(None, (sheet.name, _range(part)))),
            heading=sheet.name,
            header=header,
            footer=footer,
            part=None if whole else count,
        ):
            out.structured_text(text, structure)
        written += len(text)

    part = _Part()
    cut_header = max((number for number, row in names if row_size(row) > PAGE_CHARACTERS), default=0)
    entries = _noting_headers(chain(top, rows), names[-1][0] if names else 0, further)
    for number, item, length in _items(entries, sheet.notes, names[0][0] if names else 0):
        leaves_cut_header = cut_header and part.items and part.items[-1][0] == cut_header  # it names only some columns
        if leaves_cut_header or not part.add(number, item, length):
            write(part, is_last=False)
            names = [(at, further[at]) for at, _ in part.items if at in further][-1:] or names
            header_size = min(sum(row_size(row) for _, row in names), PAGE_CHARACTERS // 2)
            part = _Part(columns=repeated_columns(row for _, row in names), characters=header_size)
            part.add(number, item, length)
    if part.items or sheet.name:
        write(part, is_last=True)
    return written


def _noting_headers(
    entries: Iterable[NumberedRow | Line], after: int, headers: dict[int, Row]
) -> Iterator[NumberedRow | Line]:
    """The entries. A header below an empty row, or below that and a title, is in `headers` before it is passed on."""
    held: NumberedRow | None = None
    notes: list[Line] = []
    last, is_apart = 0, False
    for entry in entries:
        if isinstance(entry, Line):
            if held:
                notes.append(entry)
            else:
                yield entry
            continue
        number, row = entry
        if held:
            if row_size(held[1]) <= PAGE_CHARACTERS // 2 and starts_table(held[1], row):
                headers[held[0]] = held[1]
            yield held
            yield from notes
            held, notes = None, []
        is_apart, last = is_apart or number > last + 1, number
        if is_apart and len(row) > 1 and number > after:
            held = entry
        else:
            yield entry
        is_apart = is_apart and len(row) == 1
    if held:
        yield held
        yield from notes


def _spans(part: _Part, names: Sequence[NumberedRow], further: Container[int]) -> list[Span]:
    """The page's lines, with the header that it repeats. Columns that are empty on it are left out."""
    numbered = [(number, item) for number, item in part.items if not isinstance(item, Span)]
    rows = [row for _, row in numbered]
    last_name = names[-1][0] if names else 0
    code, repeated = f"t{sum(number <= last_name for number, _ in numbered)}", ""
    if names and code == "t0" and not (numbered and numbered[0][0] in further):
        table = later_part(rows, [row for _, row in names])
        cells = iter(table.rows[table.header :])
        if rows and 0 < len(header := rows_text(table.rows[: table.header])) <= _LONGEST_REPEATED_HEADER:
            code, repeated = f"{MORE_ROWS}{table.header}", header + "\n"
    else:
        cells = iter(dense_rows(rows, part.columns))
    spans: list[Span] = []
    for is_text, run in groupby(part.items, lambda entry: isinstance(entry[1], Span)):
        if is_text:
            spans += (item for _, item in run if isinstance(item, Span))
            continue
        numbers = [number for number, _ in run]
        starts = [at for at, number in enumerate(numbers) if not at or number in further]
        for start, end in pairwise([*starts, len(numbers)]):
            lines = repeated + rows_text(islice(cells, end - start))
            spans.append(Span("t1" if numbers[start] in further else code, lines))
            code, repeated = MORE_ROWS, ""
    return spans


def margin_lines(code: str) -> list[str]:
    """The left, centre and right parts of an Excel header or footer, without its fonts and fields."""
    text = _MARGIN_CODE.sub(lambda found: _MARGIN_TEXT.get(found[0], ""), code)
    return [line.strip() for line in text.splitlines() if line.strip()]


def comment(row: int, author: str, text: str) -> Line:
    """Excel starts a comment with its author's name, which people often delete."""
    return Line(row, f"{author}: {text}" if author and not text.startswith(author) else text, is_comment=True)


def _items(
    rows: Iterable[NumberedRow | Line], notes: Sequence[Line], header_row: int
) -> Iterator[tuple[int, Row | Span, int]]:
    """Rows and notes in order, each short enough for a page and with its length. Rows above the header become text.

    The length of a row is that of its values, and that of a line of text includes its end.
    """
    if placed := sorted((note for note in notes if note.row != NO_ROW), key=itemgetter(0)):
        rows = heapq.merge(rows, placed, key=itemgetter(0))
    for entry in chain(rows, (note for note in notes if note.row == NO_ROW)):
        if isinstance(entry, Line):
            code = NOTE_CODES["comment"] if entry.is_comment else PLAIN if entry.row == NO_ROW else NOTE_CODES["note"]
            for text in cut_text(clean(entry.text), PAGE_CHARACTERS):
                yield entry.row, Span(code, text), len(text) + 1
            continue
        number, row = entry
        length = len("".join(row.values()))
        if length + len(row) <= PAGE_CHARACTERS and number >= header_row:
            yield number, row, length
            continue
        for piece in split_row(row, PAGE_CHARACTERS):
            if number < header_row:
                yield number, Span(PLAIN, "\t".join(piece.values())), row_size(piece)
            else:
                yield number, piece, row_size(piece) - len(piece)


def _range(part: _Part) -> str:
    rows = [number for number, _ in part.items if number != NO_ROW]
    if not rows:
        return ""
    return f"row {rows[0]}" if rows[0] == rows[-1] else f"rows {rows[0]}-{rows[-1]}"
