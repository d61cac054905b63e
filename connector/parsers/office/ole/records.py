"""The tree of records that PPT files, and the drawings of DOC and XLS files, are made of ([MS-ODRAW] 2.2)."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

GROUP, SHAPE, PICTURE_ENTRY = 0xF003, 0xF004, 0xF007

_HEADER = struct.Struct("<HHI")
_STRING, _TAG_DATA, _OPTIONS = 4026, 5003, 0xF00B
_MORE_OPTIONS, _CHILD_ANCHOR = 0xF122, 0xF00F
_WORD_ART, _PICTURE, _TABLE = 0xC0, 0x104, 0x39F


@dataclass(frozen=True, slots=True)
class Record:
    kind: int
    instance: int
    is_container: bool
    data: memoryview

    @classmethod
    def at(cls, stream: memoryview, offset: int) -> Self:
        flags, kind, size = _HEADER.unpack_from(stream, offset)
        return cls(kind, flags >> 4, flags & 15 == 15 or kind == _TAG_DATA, stream[offset + 8 : offset + 8 + size])

    def children(self, kind: int | None = None) -> Iterator["Record"]:
        offset = 0
        while self.is_container and offset + 8 <= len(self.data):
            child = Record.at(self.data, offset)
            if kind is None or child.kind == kind:
                yield child
            offset += 8 + len(child.data)

    def find_all(self, *kinds: int) -> Iterator["Record"]:
        """The records of these kinds at any depth, in order, but not those inside one of them."""
        levels = [self.children()]
        while levels:
            record = next(levels[-1], None)
            if record is None:
                levels.pop()
            elif record.kind in kinds:
                yield record
            elif record.is_container:
                levels.append(record.children())

    def number(self, offset: int, size: int = 4) -> int:
        return int.from_bytes(self.data[offset : offset + size], "little")

    def strings(self) -> dict[int, str]:
        """A container's strings, whose instances say what each is."""
        return {string.instance: str(string.data, "utf-16-le", "replace") for string in self.children(_STRING)}


def word_art(shape: Record) -> str:
    texts = (str(data, "utf-16-le", "replace") for key, _, data in _options(shape) if key == _WORD_ART)
    return next(texts, "").rstrip("\0")


def picture_numbers(record: Record) -> list[int]:
    """The pictures that the shapes in a record show, as places in the list of `PICTURE_ENTRY` records, from 1."""
    return [value for key, value, _ in _options(record) if key == _PICTURE]


def table_cells(group: Record) -> list[tuple[int, int, Record]]:
    """The top, the left and the shape of each cell, if a group of shapes is marked as a table."""
    shapes = list(group.children(SHAPE))
    if not shapes or not any(key == _TABLE and value & 1 for key, value, _ in _options(shapes[0], _MORE_OPTIONS)):
        return []
    anchors = ((anchor, shape) for shape in shapes[1:] for anchor in shape.children(_CHILD_ANCHOR))
    boxes = ((struct.unpack_from("<4i", anchor.data), shape) for anchor, shape in anchors if len(anchor.data) >= 16)
    return [(top, left, shape) for (left, top, right, bottom), shape in boxes if left < right and top < bottom]


def stored_picture(stream: memoryview, offset: int) -> memoryview:
    """The whole record at the offset that a `PICTURE_ENTRY` gives."""
    return stream[offset : offset + 8 + int.from_bytes(stream[offset + 4 : offset + 8], "little")]


def _options(record: Record, kind: int = _OPTIONS) -> Iterator[tuple[int, int, memoryview]]:
    """The options of shapes. The value of a complex one is the size of its data, which follows the table."""
    for table in record.find_all(kind):
        at = 6 * min(table.instance, len(table.data) // 6)
        for key, value in struct.iter_unpack("<HI", table.data[:at]):
            size = value if key & 0x8000 else 0
            yield key & 0x3FFF, value, table.data[at : at + size]
            at += size
