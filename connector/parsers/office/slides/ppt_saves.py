"""Finding the current version of each object in a PPT file ([MS-PPT] 2.1.2)."""

import struct

from connector.errors import UnsupportedError
from connector.parsers.office.damage import damaged
from connector.parsers.office.ole.records import Record

_USER_EDIT = 4085
_PLAIN_EDIT_SIZE = 28


def is_encrypted(stream: bytes, current_user: bytes) -> bool:
    """The last edit of an encrypted file has one more field, which leads to the key."""
    return len(_last_edit(memoryview(stream), current_user).data) > _PLAIN_EDIT_SIZE


def live_objects(stream: bytes, current_user: bytes) -> tuple[Record, dict[int, Record]]:
    """The document and all objects by id. A fast save appends new versions, and the newest of each counts."""
    view = memoryview(stream)
    edit = last = _last_edit(view, current_user)
    offsets: dict[int, int] = {}
    seen = set()
    while (directory := edit.number(12)) not in seen:
        seen.add(directory)
        data = Record.at(view, directory).data
        words = (word for (word,) in struct.iter_unpack("<I", data))
        for run in words:
            first = run & 0xFFFFF
            for key, offset in zip(range(first, first + (run >> 20)), words, strict=False):
                offsets.setdefault(key, offset)
        if edit.number(8):
            edit = Record.at(view, edit.number(8))
    objects = {key: Record.at(view, offset) for key, offset in offsets.items() if offset + 8 <= len(view)}
    if last.number(16) not in objects:
        raise damaged("it holds no presentation")
    return objects[last.number(16)], objects


def _last_edit(stream: memoryview, current_user: bytes) -> Record:
    if not stream or not current_user:
        raise damaged("it holds no presentation")
    if current_user[2:4] != b"\xf6\x0f":
        raise UnsupportedError("it is not a presentation of PowerPoint 97 or later", "save it as PPTX")
    edit = Record.at(stream, int.from_bytes(current_user[16:20], "little"))
    if edit.kind != _USER_EDIT:
        raise damaged("its last save cannot be found")
    return edit
