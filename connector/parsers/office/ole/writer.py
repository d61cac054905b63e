"""Writing an OLE compound file, so that a document stored inside another becomes a file of its own."""

import struct
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

Storage: TypeAlias = Mapping[str, "bytes | Storage"]

_SECTOR, _MINI_SECTOR, _MINI_CUTOFF = 512, 64, 4096
_IDS_PER_SECTOR, _IDS_IN_HEADER = _SECTOR // 4, 109
_FREE, _END, _FAT_SECTOR, _DIFAT_SECTOR = -1, -2, -3, -4
_STORAGE, _STREAM, _ROOT = 1, 2, 5


@dataclass
class _Entry:
    name: str
    kind: int
    left: int = _FREE
    right: int = _FREE
    child: int = _FREE
    start: int = _END
    size: int = 0

    def pack(self) -> bytes:
        name = self.name.encode("utf-16-le")[:62]
        links = self.left, self.right, self.child
        return struct.pack("<64sHBB3i36xiQ", name, len(name) + 2, self.kind, 1, *links, self.start, self.size)


class _Sectors:
    """Sectors of one size, and the table that chains them."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.data = bytearray()
        self.table: list[int] = []

    def store(self, data: bytes | bytearray) -> int:
        """Append a chain, and return its first sector."""
        if not data:
            return _END
        start, count = len(self.table), -(-len(data) // self.size)
        self.data += data.ljust(count * self.size, b"\0")
        self.table += [*range(start + 1, start + count), _END]
        return start


def is_compound(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(len(SIGNATURE)) == SIGNATURE


def compound_file(root: Storage) -> bytes:
    """A version 3 compound file that holds these streams and storages."""
    sectors, mini, entries = _Sectors(_SECTOR), _Sectors(_MINI_SECTOR), [_Entry("Root Entry", _ROOT)]

    def add(children: list[tuple[str, bytes | Storage]]) -> int:
        if not children:
            return _FREE
        middle, number = len(children) // 2, len(entries)
        name, content = children[middle]
        entries.append(entry := _Entry(name, _STREAM if isinstance(content, bytes) else _STORAGE))
        if isinstance(content, bytes):
            entry.start, entry.size = (mini if len(content) < _MINI_CUTOFF else sectors).store(content), len(content)
        else:
            entry.start, entry.child = 0, add(_in_order(content))
        entry.left, entry.right = add(children[:middle]), add(children[middle + 1 :])
        return number

    entries[0].child = add(_in_order(root))
    entries[0].start, entries[0].size = sectors.store(mini.data), len(mini.data)
    mini_table = _ids(mini.table)
    mini_start = sectors.store(mini_table)
    directory = sectors.store(b"".join(entry.pack() for entry in entries))
    fat, difat = _table_sectors(len(sectors.table))
    header = struct.pack(
        "<8s16x5H10x2i4x5i",
        *(SIGNATURE, 0x3E, 3, 0xFFFE, 9, 6, len(fat), directory, _MINI_CUTOFF),
        *(mini_start, len(mini_table) // _SECTOR, difat[0] if difat else _END, len(difat)),
    )
    parts = [header, _ids(fat[:_IDS_IN_HEADER], _IDS_IN_HEADER), bytes(sectors.data)]
    parts.append(_ids(sectors.table + [_FAT_SECTOR] * len(fat) + [_DIFAT_SECTOR] * len(difat)))
    for index, (_, following) in enumerate(pairwise([*difat, _END])):
        listed = fat[_IDS_IN_HEADER + index * (_IDS_PER_SECTOR - 1) :][: _IDS_PER_SECTOR - 1]
        parts += [_ids(listed, _IDS_PER_SECTOR - 1), struct.pack("<i", following)]
    return b"".join(parts)


def _in_order(storage: Storage) -> list[tuple[str, bytes | Storage]]:
    return sorted(storage.items(), key=lambda item: (len(item[0]), item[0].upper()))


def _table_sectors(used: int) -> tuple[list[int], list[int]]:
    """The sectors of the allocation table and of its own index, both of which the table must also cover."""
    fat = difat = 0
    while fat * _IDS_PER_SECTOR < used + fat + difat:
        fat += 1
        difat = max(0, -(-(fat - _IDS_IN_HEADER) // (_IDS_PER_SECTOR - 1)))
    return list(range(used, used + fat)), list(range(used + fat, used + fat + difat))


def _ids(ids: list[int], multiple: int = _IDS_PER_SECTOR) -> bytes:
    padded = ids + [_FREE] * (-len(ids) % multiple)
    return struct.pack(f"<{len(padded)}i", *padded)
