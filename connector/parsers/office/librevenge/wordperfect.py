"""WordPerfect documents. libwpd reports only the page breaks that were typed, so the text is cut into sections."""

from collections.abc import Iterator

from connector.blocks.types import Block, ListItem, Note, NoteKind, Paragraph, Table
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.errors import ParseError
from connector.parsers.base import Input
from connector.parsers.office.librevenge.calls import Call, read_calls

_PARAGRAPHS = frozenset({"openParagraph", "openListElement"})
_PARAGRAPH_ENDS = frozenset({"closeParagraph", "closeListElement"})
_NOTES: dict[str, NoteKind] = {
    "openFootnote": "footnote",
    "openEndnote": "footnote",
    "openComment": "comment",
    "openTextBox": "note",
}


def write_document(source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
    reader = _Reader(read_calls("wpd2raw", source, metadata))
    for call in reader.calls:
        if call.name == "openPageSpan":
            blocks = list(reader.blocks("closePageSpan"))
            header, footer = ("\n".join(dict.fromkeys(reader.margins.pop(side, []))) for side in ("Header", "Footer"))
            with out.sections(header=header, footer=footer) as flow:
                for block in blocks:
                    if block:
                        flow.block(block)
                    else:
                        flow.cut()
    if _ends_before_its_text(source):
        raise ParseError("the document is incomplete: it ends before its text", "restore it, or save it again")


def _ends_before_its_text(source: Input) -> bool:
    """libwpd takes such a file for an empty one. The header says where the text starts; on a Mac, high byte first."""
    with open(source.path, "rb") as file:
        header, size = file.read(10), file.seek(0, 2)
    start = min(int.from_bytes(header[4:8], "little"), int.from_bytes(header[4:8], "big"))
    return header.startswith(b"\xffWPC") and start > size


class _Reader:
    def __init__(self, calls: Iterator[Call]) -> None:
        self.calls = calls
        self.margins: dict[str, list[str]] = {}

    def blocks(self, end: str) -> Iterator[Block | None]:
        """The blocks up to this call. A note follows the paragraph that anchors it, and `None` is a page break."""
        parts: list[str] = []
        notes: list[Block] = []
        for call in self.calls:
            if call.name == end:
                break
            if call.name in {*_PARAGRAPHS, "openTable"} and call.properties.get("fo:break-before") == "page":
                yield None
            if call.name in _PARAGRAPH_ENDS:
                if text := "".join(parts).strip():
                    yield ListItem(text) if call.name == "closeListElement" else Paragraph(text)
                yield from notes
                parts, notes = [], []
            elif call.name in _NOTES:
                notes.append(Note(self._text(call), _NOTES[call.name]))
            elif call.name in {"openHeader", "openFooter"}:
                self.margins.setdefault(call.name.removeprefix("open"), []).append(self._text(call))
            elif call.name == "openTable":
                yield self._table()
            else:
                parts.append(call.text.removeprefix("text: "))
        yield from notes

    def _text(self, opening: Call) -> str:
        blocks = self.blocks(opening.name.replace("open", "close"))
        return "\n".join(_lines(block) for block in blocks if block)

    def _table(self) -> Table:
        rows: list[list[str]] = []
        for call in self.calls:
            if call.name == "closeTable":
                break
            if call.name == "openTableRow":
                rows.append([])
            elif call.name == "openTableCell":
                rows[-1].append(self._text(call))
            elif call.name == "insertCoveredTableCell":
                rows[-1].append("")
        return Table(tuple(map(tuple, rows)))


def _lines(block: Block) -> str:
    return "\n".join(map(" ".join, block.rows)) if isinstance(block, Table) else block.text
