"""A page's blocks, from the text and the structure that are stored for it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from connector.blocks.lines import implied_structure
from connector.blocks.structure import CODE, MORE_ROWS, NOTE_CODES, PLAIN, Span, split
from connector.blocks.types import Block, Code, Heading, ListItem, Note, Paragraph, Table

_NOTE_KINDS = {code: kind for kind, code in NOTE_CODES.items()}
_BLANK_LINES = re.compile(r"\n(?:[^\S\n]*\n)+")
# Symbol fonts keep their bullets in the private use area. Word's second bullet is an `o` before a tab.
_LABEL = re.compile(r"\s*(?:(?:[•◦▪▫■□●○‣⁃·§➢➤►✓\uf000-\uf0ff]|o(?=\t)|[-–*](?=\t))|([0-9]{1,9})[.)](?=\t))\s+(?=\S)")
_WIDE_GAP = re.compile(r"\S   +\S")
_ROW_NAME_CHARACTERS = 60


def read_blocks(
    text: str, structure: str | None, *, columns: str | None = None, heading: str | None = None, is_sheet: bool = False
) -> list[Block]:
    """The blocks in order. A sheet starts with its name, and the notes between a table's rows follow the table."""
    blocks: list[Block] = [Heading(heading)] if is_sheet and heading else []
    tables: dict[int, list[list[str]]] = {}  # the rows of each table, by its place among the blocks
    rows: list[list[str]] = []
    follows_rows = False
    is_old_sheet = is_sheet and not structure
    for span in _old_sheet(text) if is_old_sheet else split(text, structure or implied_structure(text, heading)):
        if not span.is_rows:
            follows_rows = follows_rows and span.code in _NOTE_KINDS
            blocks += _text_blocks(
                span, _row_name(rows[-1]) if follows_rows and is_sheet and span.code == NOTE_CODES["comment"] else None
            )
            continue
        if span.code != MORE_ROWS or not follows_rows:
            rows = _cells(columns) if columns and span.code == MORE_ROWS and not tables else []
            tables[len(blocks)] = rows
            header = int(span.code[1:] or len(rows))
            blocks.append(Table((), header, repeated=header > 0 and span.code.startswith(MORE_ROWS)))
        rows += _cells(span.text)
        follows_rows = True
    return [
        replace(block, rows=_padded(tables[index])) if isinstance(block, Table) else block
        for index, block in enumerate(blocks)
    ]


def _old_sheet(text: str) -> Iterator[Span]:
    """Format 1 left empty cells out, so only rows that all have as many cells are known to be in their columns."""
    for is_tabbed, run in groupby(text.split("\n"), lambda line: "\t" in line):
        lines = list(run)
        is_table = is_tabbed and len(lines) > 1 and len({line.count("\t") for line in lines}) == 1
        yield Span("t0" if is_table else PLAIN, "\n".join(lines))


def _text_blocks(span: Span, row: str | None) -> Sequence[Block]:
    code, text = span
    if not text.strip():
        return ()
    if span.is_heading:
        return [Heading(" ".join(text.split()), int(code[1]))]
    if code == CODE:
        return [Code(text)]
    if code in _NOTE_KINDS:
        return [Note(text.strip(), _NOTE_KINDS[code], row)]
    if code[0] == "l":
        number = code[3:]
        if not number and (label := _LABEL.match(text)):
            text, number = text[label.end() :], label[1]
        return [ListItem(text.strip(), int(code[1]), int(number) if number else None)]
    return [_plain_block(part) for part in _BLANK_LINES.split(text) if part.strip()]


def _plain_block(text: str) -> Block:
    """Lines that are set in columns with spaces keep them."""
    lines = text.strip("\n").split("\n")
    aligned = sum(bool(_WIDE_GAP.search(line)) for line in lines)
    return Code("\n".join(lines)) if aligned > 1 and 2 * aligned > len(lines) else Paragraph(text.strip())


def _cells(text: str) -> list[list[str]]:
    return [line.split("\t") for line in text.split("\n")]


def _row_name(row: Sequence[str]) -> str | None:
    name = next(filter(None, row), "")
    return name if 0 < len(name) <= _ROW_NAME_CHARACTERS else None


def _padded(rows: Sequence[Sequence[str]]) -> tuple[tuple[str, ...], ...]:
    width = max(map(len, rows))
    return tuple((*row, *[""] * (width - len(row))) for row in rows)
