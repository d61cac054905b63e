"""The structures of a DOC file that say what its text is ([MS-DOC] 2.4, 2.5).

Text is addressed by character position, and its formatting by offset in the main stream. Pieces map one to the other.
"""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import accumulate, pairwise

from connector.errors import UnsupportedError
from connector.parsers.office.damage import damaged
from connector.parsers.office.metafile import blip_lines
from connector.parsers.office.ole.records import (
    PICTURE_ENTRY,
    SHAPE,
    Record,
    picture_numbers,
    stored_picture,
    word_art,
)

NOTHING = "\0"
"""Stands where a character is not shown, so that positions stay as they are."""

_ENCRYPTED, _COMPLEX, _SECOND_TABLE = 0x0100, 0x0004, 0x0200
_WORD_6, _WORD_95 = 101, 105
_PAGE = 512
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
_GROUP, _SHAPE_ID = 0xF003, 0xF00A
TABLE_DEFINITION = 0xD608


class Table(IntEnum):
    """The place of each in the header's list of offsets and sizes."""

    FOOTNOTE_ANCHORS = 2
    FOOTNOTES = 3
    COMMENT_ANCHORS = 4
    COMMENTS = 5
    SECTIONS = 6
    MARGINS = 11
    CHARACTER_PAGES = 12
    PARAGRAPH_PAGES = 13
    PIECES = 33
    COMMENT_AUTHORS = 36
    SHAPE_ANCHORS = 40
    ENDNOTES = 47
    DRAWINGS = 50
    TEXT_BOXES = 56


class Story(IntEnum):
    """The text is these, one after another."""

    MAIN = 0
    FOOTNOTES = 1
    MARGINS = 2
    COMMENTS = 4
    ENDNOTES = 5
    TEXT_BOXES = 6
    MARGIN_BOXES = 7


@dataclass(frozen=True, slots=True, order=True)
class _Piece:
    offset: int
    position: int
    length: int
    width: int

    @property
    def end(self) -> int:
        return self.offset + self.length * self.width


def is_encrypted(main: bytes) -> bool:
    return bool(_flags(main) & _ENCRYPTED)


def table_stream(main: bytes) -> str:
    return "1Table" if _flags(main) & _SECOND_TABLE else "0Table"


def _flags(main: bytes) -> int:
    return int.from_bytes(main[10:12], "little")


class DocFile:
    """Word 6 and 95 have one stream, text in the `codec` of their system, and formatting that is not read here."""

    def __init__(self, main: bytes, tables: bytes, codec: str) -> None:
        (version,) = struct.unpack_from("<H", main, 2)
        if version < _WORD_6:
            raise UnsupportedError("it is older than Word 6", "save it as DOCX")
        self.is_old = version <= _WORD_95
        self._main = main
        self._tables = main if self.is_old else tables
        self._codec = codec if self.is_old else "cp1252"
        self._starts = list(accumulate(struct.unpack_from("<8I", main, 0x34 if self.is_old else 0x4C), initial=0))
        self._pieces = list(self._read_pieces())
        if sum(piece.length for piece in self._pieces) > len(main) or any(p.end > len(main) for p in self._pieces):
            raise damaged("its text is cut short")
        self._by_offset = sorted(self._pieces)

    def text(self) -> str:
        """Every story, with one character at each position."""
        return "".join(map(self._decode, self._pieces))

    def story(self, story: Story) -> tuple[int, int]:
        return self._starts[story], self._starts[story + 1]

    def table(self, table: Table) -> bytes:
        if self.is_old and table > Table.COMMENT_AUTHORS:
            return b""
        offset, size = struct.unpack_from("<II", self._main, (0x58 if self.is_old else 0x9A) + 8 * table)
        return self._tables[offset : offset + size]

    def plex(self, table: Table, size: int = 0) -> tuple[list[int], list[bytes]]:
        """A table of positions, with an item of this size for each but the last."""
        return _plex(self.table(table), size)

    def section_options(self, descriptor: bytes) -> dict[int, int]:
        (offset,) = struct.unpack_from("<I", descriptor, 2)
        size = int.from_bytes(self._main[offset : offset + 2], "little")
        return {} if self.is_old else _options(self._main[offset + 2 : offset + 2 + size])

    def drawn_texts(self) -> Iterator[tuple[bytes, str]]:
        """The text of each floating metafile and WordArt, after the id of its shape or of the group that holds it."""
        data, main = memoryview(self.table(Table.DRAWINGS)), memoryview(self._main)
        if not data:
            return
        shared = Record.at(data, 0)
        offsets = dict(enumerate((entry.number(28) for entry in shared.find_all(PICTURE_ENTRY)), 1))
        at = len(shared.data) + 9  # a byte before each drawing says whether it is the body's or the headers'
        while at + 8 <= len(data):
            drawing = Record.at(data, at)
            at += len(drawing.data) + 9
            for group in (top for whole in drawing.children(_GROUP) for top in whole.children()):
                key = next((bytes(atom.data[:4]) for atom in group.find_all(_SHAPE_ID)), b"")
                yield from ((key, word_art(shape)) for shape in list(group.find_all(SHAPE)) or [group])
                pictures = (stored_picture(main, offsets[n]) for n in picture_numbers(group) if n in offsets)
                yield from ((key, "\n".join(blip_lines(picture))) for picture in pictures)

    def runs(self) -> Iterator[tuple[int, int, dict[int, int]]]:
        """The positions and options of each run of characters that has any."""
        for start, end, page, at in self._formatting(Table.CHARACTER_PAGES, 1):
            options = _options(page[at + 1 : at + 1 + page[at]])
            yield from ((*span, options) for span in self._positions(start, end))

    def paragraphs(self) -> Iterator[tuple[int, int, dict[int, int]]]:
        """The position of each paragraph's mark, with its style's number and its options."""
        for _, end, page, at in self._formatting(Table.PARAGRAPH_PAGES, 13):
            data = page[at + 1 : at + 2 * page[at]] if page[at] else page[at + 2 : at + 2 + 2 * page[at + 1]]
            for position, _ in self._positions(end - 1, end):
                yield position, int.from_bytes(data[:2], "little"), _options(data[2:])

    def _formatting(self, table: Table, size: int) -> Iterator[tuple[int, int, bytes, int]]:
        """Formatting is kept in pages, each of which lists spans of the stream and where it has their options."""
        for number in () if self.is_old else dict.fromkeys(self.plex(table, 4)[1]):
            offset = int.from_bytes(number, "little") * _PAGE
            if len(page := self._main[offset : offset + _PAGE]) == _PAGE:
                bounds, items = _plex(page[: 4 + page[-1] * (4 + size)], size)
                for (start, end), item in zip(pairwise(bounds), items, strict=True):
                    if item[0]:
                        yield start, end, page, 2 * item[0]

    def _positions(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        pieces = self._by_offset
        index = max(bisect_right(pieces, start, key=lambda piece: piece.offset) - 1, 0)
        while index < len(pieces) and (piece := pieces[index]).offset < end:
            first, last = max(start, piece.offset) - piece.offset, min(end, piece.end) - piece.offset
            if first < last:
                yield piece.position + first // piece.width, piece.position + last // piece.width
            index += 1

    def _read_pieces(self) -> Iterator[_Piece]:
        if self.is_old and not _flags(self._main) & _COMPLEX:
            start, end = struct.unpack_from("<II", self._main, 0x18)
            yield _Piece(start, 0, end - start, 1)
            return
        data, at = self.table(Table.PIECES), 0
        while data[at : at + 1] == b"\x01":  # formatting that a fast save added
            at += 3 + int.from_bytes(data[at + 1 : at + 3], "little")
        if data[at : at + 1] != b"\x02":
            raise damaged("the table of its text is missing")
        bounds, items = _plex(data[at + 5 :][: int.from_bytes(data[at + 1 : at + 5], "little")], 8)
        for (start, end), item in zip(pairwise(bounds), items, strict=True):
            (offset,) = struct.unpack_from("<I", item, 2)
            narrow = offset & 1 << 30
            width = 1 if narrow or self.is_old else 2
            yield _Piece((offset ^ narrow) // 2 if narrow else offset, start, max(end - start, 0), width)

    def _decode(self, piece: _Piece) -> str:
        text = self._main[piece.offset : piece.end].decode(self._codec if piece.width == 1 else "utf-16-le", "replace")
        if len(text) < piece.length:  # a character outside the basic plane has two positions
            text = _ASTRAL.sub(lambda found: found[0] + NOTHING, text)
        return text.ljust(piece.length, NOTHING)


def cell_edges(definition: int) -> tuple[int, ...]:
    """The edges of a row's cells, from its `TABLE_DEFINITION` option: a count, then one edge more than that."""
    count = (definition & 0xFF) + 1
    return struct.unpack(f"<{count}h", (definition >> 8).to_bytes(2 * count, "little"))


def _plex(data: bytes, size: int) -> tuple[list[int], list[bytes]]:
    if len(data) < 4:
        return [], []
    count = (len(data) - 4) // (4 + size)
    start = 4 * (count + 1)
    items = [data[start + size * index : start + size * (index + 1)] for index in range(count)]
    return list(struct.unpack_from(f"<{count + 1}I", data)), items


def _options(data: bytes) -> dict[int, int]:
    """The value of each option that is a number. The top bits of its code give the value's size."""
    found, at = {}, 0
    while at + 2 < len(data):
        code = data[at] | data[at + 1] << 8
        size = _OPERAND_SIZES[code >> 13]
        found[code] = int.from_bytes(data[at + 2 : at + 2 + size], "little")
        if code == TABLE_DEFINITION:
            cells = int.from_bytes(data[at + 4 : at + 5], "little")
            found[code] = int.from_bytes(data[at + 4 : at + 7 + 2 * cells], "little")
            at += 3 + int.from_bytes(data[at + 2 : at + 4], "little")
        else:
            at += 2 + (size or 1 + data[at + 2])
    return found
