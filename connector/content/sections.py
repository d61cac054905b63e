"""Cutting text that has no pages into sections."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from connector.blocks.lines import HEADING_CHARACTERS
from connector.blocks.structure import CODE, MORE_ROWS, PLAIN, Span, join, rows_text, span_of
from connector.blocks.types import Block, Heading, Table
from connector.content.clean import clean, one_line
from connector.content.cutting import boundary
from connector.content.tables import dense_rows, sparse_row, split_row

SECTION_CHARACTERS = 4000


class Section(NamedTuple):
    """The fields of a page that depend on where the text is cut."""

    text: str
    heading: str | None
    structure: str | None


class Sections:
    """Cuts a flow of text at headings, at form feeds and before `size` characters. A table is cut between rows."""

    def __init__(self, emit: Callable[[Section], None], size: int = SECTION_CHARACTERS) -> None:
        self._emit = emit
        self._size = size
        self._parts: list[str] = []
        self._length = 0
        self._starts: deque[tuple[int, str]] = deque()  # where each block starts in the parts, and its code
        self._code = PLAIN  # of the block that the parts start in
        self._open_text: str | None = PLAIN  # the code of the text that `text` adds to
        self._heading: str | None = None
        self._has_body = False

    def heading(self, text: str, level: int = 1) -> None:
        """Start a section under this heading. Headings that follow each other share one section."""
        if not (title := one_line(text)):
            return
        if self._has_body:
            self.cut()
        self._heading = title[:HEADING_CHARACTERS]
        self.span(span_of(Heading(title, level)))
        self._has_body = False

    def paragraph(self, text: str) -> None:
        self.span(Span(PLAIN, text))

    def block(self, block: Block) -> None:
        if isinstance(block, Heading):
            self.heading(block.text, block.level)
        elif isinstance(block, Table):
            self.table(block.rows, block.header, repeated=block.repeated)
        else:
            self.span(span_of(block))

    def span(self, span: Span) -> None:
        """Add the lines of a block that is not a table. A heading that comes this way starts no section."""
        self._start(span.code)
        self._add(span.text + "\n")

    def text(self, text: str, *, is_code: bool = False) -> None:
        """Add text as it is. It may end inside a word, so a file can be fed in chunks."""
        if self._open_text != (code := CODE if is_code else PLAIN):
            self._start(code)
            self._open_text = code
        self._add(text)

    def cut(self) -> None:
        """End the section here, unless it is still blank."""
        self._send("".join(self._parts), 0, self._length)
        self._code = self._starts[-1][1] if self._starts else self._code
        self._starts.clear()
        self._parts, self._length, self._has_body = [], 0, False

    def _start(self, code: str) -> None:
        if self._length and not self._parts[-1].endswith("\n"):
            self._append("\n")
        self._starts.append((self._length, code))
        self._open_text = None

    def table(self, rows: Iterable[Sequence[str]], header: int = 1, *, repeated: bool = False) -> None:
        """Add a table as its rows arrive. The arguments are the fields of `Table`."""
        cleaned = map(_cleaned, rows)
        top = list(islice(cleaned, header + 1))
        columns = rows_text(top[:header])
        if repeated:
            self._continue_table(columns)
        else:
            if self._has_body and self._length + len(rows_text(top)) >= self._size:
                self.cut()  # a header stays with its first row
            self._start(f"t{header}")
        has_rows = False
        for row in chain(top[header:] if repeated else top, cleaned):
            for line in self._lines(row):
                if self._length and self._length + len(line) >= self._size and (has_rows or not repeated):
                    self._continue_table(columns)
                has_rows = True
                self._parts.append(line + "\n")
                self._length += len(line) + 1
                self._has_body = True
        if self._length > self._size:  # by the tabs of a very wide row, which must not be cut again
            self.cut()

    def _continue_table(self, header: str) -> None:
        """Start a section with the table's header rows, unless they would take up most of it."""
        self.cut()
        if 0 < len(header) <= self._size // 2:
            self._start(MORE_ROWS + str(header.count("\n") + 1))
            self._append(header + "\n")
        else:
            self._start(MORE_ROWS)

    def _lines(self, row: tuple[str, ...]) -> Iterator[str]:
        if len(line := rows_text([row])) >= self._size:
            for piece in split_row(sparse_row(enumerate(row)), self._size):
                yield rows_text(dense_rows([piece], range(max(piece, default=0) + 1)))
        elif line:
            yield line

    def _add(self, text: str) -> None:
        first, *rest = text.split("\f")
        self._append(first)
        for part in rest:
            self.cut()
            self._append(part)

    def _append(self, text: str) -> None:
        if not text:
            return
        self._parts.append(text)
        self._length += len(text)
        self._has_body = self._has_body or not text.isspace()
        if self._length <= self._size:
            return
        pending, start = "".join(self._parts), 0
        while len(pending) - start > self._size:
            end = boundary(pending, start, start + self._size)
            self._send(pending, start, end)
            start = end
        self._parts, self._length = [pending[start:]], len(pending) - start
        self._starts = deque((at - start, code) for at, code in self._starts)

    def _send(self, pending: str, start: int, end: int) -> None:
        spans = []  # cleaning turns other line ends into line feeds, so it comes before lines are counted
        while self._starts and self._starts[0][0] < end:
            at, code = self._starts.popleft()
            if at > start:
                spans.append(Span(self._code, clean(pending[start:at]).removesuffix("\n")))
            start, self._code = at, code
        last = pending[start:end]
        spans.append(Span(self._code, last if self._code == PLAIN and not spans else clean(last)))
        text, structure = join(spans)
        if text:
            self._emit(Section(text, self._heading, structure))


def _cleaned(row: Sequence[str]) -> tuple[str, ...]:
    text = "".join(row)
    return tuple(map(str.strip if text.isprintable() and "  " not in text else one_line, row))
