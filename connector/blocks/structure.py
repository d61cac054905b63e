"""`page.structure`, which says what each line of a page's text belongs to.

It is a list of entries between spaces, one for each block in order: a code, then `:` and the number of its lines if
that is not 1, then `*` and a count if the same entry follows itself. `h2 p*3 t1:14` is a heading, three paragraphs and
a table of 14 rows. Lines past the last entry are plain text, so a page of plain text needs no structure, and text can
be added to a page without a change to it.

| code | block |
|---|---|
| `h1` to `h6`, `p`, `c` | a heading, a paragraph, code |
| `l0`, `l1.4` | a list item, with its level and its number if it has one |
| `n`, `nf`, `nc`, `ns` | a note, a footnote, a comment, speaker notes |
| `t0`, `t1` ... | a table with so many header rows: a line for each row, with tabs between the cells |
| `r1`, `r2` ... | the same, where the header rows repeat those of an earlier part of a sheet or section |
| `r` | more rows of the last table, after a note; or of a table whose header is in `page.columns` |
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from connector.blocks.lines import line_ranges
from connector.blocks.types import Block, Code, Heading, ListItem, Note, NoteKind, Paragraph

PLAIN = "p"
CODE = "c"
MORE_ROWS = "r"
NOTE_CODES: dict[NoteKind, str] = {"note": "n", "footnote": "nf", "comment": "nc", "speaker": "ns"}
DEEPEST_LIST = 8


class Span(NamedTuple):
    """The lines of one block, without a line end after the last."""

    code: str
    text: str

    @property
    def is_rows(self) -> bool:
        return self.code[0] in "tr"

    @property
    def is_heading(self) -> bool:
        return self.code[0] == "h"


def span_of(block: Block) -> Span:
    """What a page's text holds of a block, which is all of it but a repeated header."""
    if isinstance(block, Paragraph):
        return Span(PLAIN, block.text)
    if isinstance(block, Heading):
        return Span(f"h{min(max(block.level, 1), 6)}", block.text)
    if isinstance(block, ListItem):
        number = f".{block.number}" if block.number is not None and 0 <= block.number < 10**9 else ""
        return Span(f"l{min(max(block.level, 0), DEEPEST_LIST)}{number}", block.text)
    if isinstance(block, Code):
        return Span(CODE, block.text)
    if isinstance(block, Note):
        return Span(NOTE_CODES[block.kind], block.text)
    if block.repeated:
        return Span(MORE_ROWS, rows_text(block.rows[block.header :]))
    return Span(f"t{block.header}", rows_text(block.rows))


def rows_text(rows: Iterable[Sequence[str]]) -> str:
    """A line for each row, with tabs between its cells. Empty cells keep their place, except at the end."""
    return "\n".join(["\t".join(row).rstrip("\t") for row in rows])


def join(spans: Sequence[Span]) -> tuple[str, str | None]:
    """A page's text, without blank space around it, and its structure."""
    filled = [index for index, span in enumerate(spans) if span.text and not span.text.isspace()]
    if not filled:
        return "", None
    first, *rest = spans[filled[0] : filled[-1] + 1]
    kept = [Span(first.code, first.text.lstrip("\n" if first.is_rows or first.code == CODE else None)), *rest]
    kept[-1] = Span(kept[-1].code, kept[-1].text.rstrip())
    sizes = [(code, text.count("\n") + 1) for code, text in (kept[:-1] if kept[-1].code == PLAIN else kept)]
    entries = (_entry(code, lines, len(list(run))) for (code, lines), run in groupby(sizes))
    return "\n".join([span.text for span in kept]), " ".join(entries) or None


def _entry(code: str, lines: int, count: int) -> str:
    return code + (f":{lines}" if lines > 1 else "") + (f"*{count}" if count > 1 else "")


def split(text: str, structure: str | None) -> Iterator[Span]:
    """The reverse of `join`."""
    lines = text.split("\n")
    return (Span(code, "\n".join(lines[start:end])) for code, start, end in line_ranges(structure, len(lines)))
