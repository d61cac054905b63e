"""`winmail.dat` (MS-OXTNEF): an Outlook item inside an internet message, turned into the layout of a MSG file."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO

from connector.parsers.mail.mapi import ANSI, BINARY, MULTIPLE, OBJECT, PROPERTIES, UNICODE, stream_name
from connector.parsers.office.ole.writer import Storage

SIGNATURE = b"\x78\x9f\x3e\x22"

_NEW_ATTACHMENT, _MESSAGE_PROPERTIES, _ATTACHMENT_PROPERTIES, _CODE_PAGE = 0x9002, 0x9003, 0x9005, 0x9007
# The attributes that are older than properties: subject, body, an attachment's data and its name.
_AS_PROPERTY = {0x8004: (0x0037, ANSI), 0x800C: (0x1000, ANSI), 0x800F: (0x3701, BINARY), 0x8010: (0x3704, ANSI)}
_ATTACHMENT_LEVEL = 2
_WIDE_VALUES = {0x05: 8, 0x06: 8, 0x07: 8, 0x14: 8, 0x40: 8, 0x48: 16}
_INTERFACE_ID = 16


@dataclass
class _Draft:
    rows: bytearray
    streams: dict[str, bytes] = field(default_factory=dict)

    def add(self, number: int, kind: int, value: bytes) -> None:
        if kind == OBJECT:
            kind, value = BINARY, value[_INTERFACE_ID:]
        if kind in {ANSI, UNICODE, BINARY}:
            self.streams[stream_name(number, kind)] = value
        else:
            self.rows += struct.pack("<HH4x8s", kind, number, value)

    def storage(self) -> Storage:
        return {**self.streams, PROPERTIES: bytes(self.rows)}


def read_tnef(data: bytes) -> tuple[Storage, bool]:
    """The item, and whether it is whole."""
    message, attachments, stream, whole = _Draft(bytearray(32)), [], BytesIO(data[6:]), data.startswith(SIGNATURE)
    try:
        while whole and len(head := stream.read(9)) == 9:  # some programs add a line end after the last attribute
            level, attribute, length = struct.unpack("<BH2xI", head)
            value = _take(stream, length + 2)[:-2]
            if attribute == _NEW_ATTACHMENT:
                attachments.append(_Draft(bytearray(8)))
            target = attachments[-1] if attachments and level == _ATTACHMENT_LEVEL else message
            if attribute in _AS_PROPERTY:
                target.add(*_AS_PROPERTY[attribute], value)
            elif attribute == _CODE_PAGE:
                target.add(0x3FFD, 0x03, value[:4])
            elif attribute in {_MESSAGE_PROPERTIES, _ATTACHMENT_PROPERTIES}:
                for found in _properties(BytesIO(value)):
                    target.add(*found)
    except EOFError:
        whole = False
    folders = {f"__attach_version1.0_#{index:08X}": draft.storage() for index, draft in enumerate(attachments)}
    return {**message.storage(), **folders}, whole


def _properties(stream: BytesIO) -> Iterator[tuple[int, int, bytes]]:
    for _ in range(_integer(stream)):
        kind, number = struct.unpack("<HH", _take(stream, 4))
        if number >= 0x8000:  # its set, and a name that is a number or a string
            _take(stream, 16)
            _padded(stream, _integer(stream) if _integer(stream) else 4)
        is_variable = kind & ~MULTIPLE in {ANSI, UNICODE, BINARY, OBJECT}
        for _ in range(_integer(stream) if is_variable or kind & MULTIPLE else 1):
            value = _padded(stream, _integer(stream) if is_variable else _WIDE_VALUES.get(kind & ~MULTIPLE, 4))
            if not kind & MULTIPLE:
                yield number, kind, value


def _take(stream: BytesIO, length: int) -> bytes:
    if len(data := stream.read(length)) < length:
        raise EOFError
    return data


def _padded(stream: BytesIO, length: int) -> bytes:
    data = _take(stream, length)
    stream.read(-length % 4)
    return data


def _integer(stream: BytesIO) -> int:
    return int.from_bytes(_take(stream, 4), "little")
