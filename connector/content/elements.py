"""The blocks that HTML elements make of the text inside them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from connector.blocks.structure import NOTE_CODES
from connector.blocks.types import Block, Code, Heading, ListItem, Note, NoteKind, Paragraph
from connector.content.table_elements import TableReader, number_in

HEADING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
PREFORMATTED_TAGS = frozenset({"pre", "textarea", "listing", "xmp", "plaintext"})

_LIST_TAGS = frozenset({"ul", "ol", "menu", "dir"})
_TABLE_TAGS = frozenset({"table", "thead", "tbody", "tfoot", "tr", "td", "th"})
_NOTE_KINDS: dict[str, NoteKind] = {
    **dict.fromkeys(("footnote", "endnote", "rearnote", "doc-footnote", "doc-endnote"), "footnote"),
    "slide-notes": "speaker",  # Apache Tika's
    **{f"pagedex-{kind}": kind for kind in NOTE_CODES},
}
_LONGEST_BLOCK = 1_000_000


@dataclass
class _List:
    next_number: int | None


class BlockReader:
    """Takes the starts and ends of the elements that are not inline, and the runs of text between them."""

    def __init__(self, emit: Callable[[Block], None]) -> None:
        self._tables = TableReader(emit)
        self._lines: list[str] = []
        self._length = 0
        self._lists: list[_List] = []
        self._notes: list[tuple[int, NoteKind]] = []  # with the depth of the element
        self._depth = self._preformatted = 0
        self._awaited: Heading | ListItem | None = None  # what the next text is: any after it is a paragraph

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "br":
            return
        if self._lines:
            self._end_block()
        self._depth += 1
        if tag in _TABLE_TAGS:
            self._tables.start(tag, attributes)
        elif tag in HEADING_TAGS:
            self._awaited = Heading("", int(tag[1]))
        elif tag in _LIST_TAGS:
            self._lists.append(_List(number_in(attributes, "start", 1) if tag == "ol" else None))
        elif tag == "li":
            self._start_item(attributes)
        elif tag in PREFORMATTED_TAGS:
            self._preformatted += 1
        if attributes and (kind := _note_kind(attributes)):
            self._notes.append((self._depth, kind))

    def end(self, tag: str) -> None:
        if tag == "br":
            return
        self._end_block()
        if self._notes and self._notes[-1][0] == self._depth:
            self._notes.pop()
        self._depth -= 1
        if tag in _TABLE_TAGS:
            self._tables.end(tag)
        elif tag in HEADING_TAGS or tag == "li":
            self._awaited = None
        elif tag in _LIST_TAGS:
            del self._lists[-1:]
        elif tag in PREFORMATTED_TAGS:
            self._preformatted -= 1

    def line(self, text: str) -> None:
        """A run of text. Runs with only `br` elements between them are the lines of one block."""
        self._lines.append(text)
        self._length += len(text)
        if self._length > _LONGEST_BLOCK:
            self._end_block()

    def flush(self) -> None:
        """Emit all that is held back, as at the end of a page."""
        self._end_block()
        self._tables.flush()

    def _start_item(self, attributes: Mapping[str, str]) -> None:
        number = None
        if self._lists and (expected := self._lists[-1].next_number) is not None:
            number = number_in(attributes, "value", expected)
            self._lists[-1].next_number = number + 1
        self._awaited = ListItem("", number_in(attributes, "data-level", max(0, len(self._lists) - 1)), number)

    def _end_block(self) -> None:
        if not self._lines:
            return
        text = "\n".join(self._lines)
        self._lines, self._length = [], 0
        self._tables.add(self._block(text) if text.strip() else Paragraph(text))

    def _block(self, text: str) -> Block:
        awaited, self._awaited = self._awaited, None
        if isinstance(awaited, Heading):
            return Heading(text, awaited.level)
        if self._notes:
            return Note(text, self._notes[-1][1])
        if self._preformatted > 0:
            return Code(text)
        return ListItem(text, awaited.level, awaited.number) if awaited else Paragraph(text)


def _note_kind(attributes: Mapping[str, str]) -> NoteKind | None:
    for key in ("class", "role", "epub:type"):
        for name in attributes.get(key, "").split():
            if name in _NOTE_KINDS:
                return _NOTE_KINDS[name]
    return None
