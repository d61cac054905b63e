"""Outlook's data files (MS-PST). Each item becomes a MSG file (MS-OXMSG), as if it had been dragged out of Outlook."""

import struct
from collections.abc import Iterator
from io import BytesIO
from itertools import pairwise
from uuid import UUID

from connector.content.clean import one_line
from connector.content.writer import XhtmlWriter
from connector.errors import ParseError
from connector.parsers.base import Input
from connector.parsers.mail.libpff import Node, Property, open_store
from connector.parsers.mail.mapi import (
    ANSI,
    BINARY,
    FIRST_NAMED,
    MULTIPLE,
    NAMES,
    OBJECT,
    PROPERTIES,
    UNICODE,
    Item,
    named_properties,
    stream_name,
)
from connector.parsers.mail.message import message_name
from connector.parsers.members import DamageError, MemberCounter, summary
from connector.parsers.office.ole.writer import Storage, compound_file

MAX_NESTING = 100

_NODE_TYPE, _FOLDER, _MESSAGE = 0x1F, 0x02, 0x04  # search folders and hidden settings have other types
_SUBJECT, _DISPLAY_NAME, _ATTACHED_DATA, _ATTACH_METHOD = 0x0037, 0x3001, 0x3701, 0x3705
_BY_VALUE, _AS_MESSAGE, _AS_OLE = 1, 5, 6
_TERMINATORS = {UNICODE: 2, ANSI: 1}
_GUID = 0x0048
_FIRST_OWN_SET = 3
_READ_WRITE = 6


def embed_items(source: Input, out: XhtmlWriter) -> None:
    counter = MemberCounter(source)
    try:
        with open_store(source.path) as (root, table):
            streams = {stream_name(each.number, each.kind): each.value for each in table}
            reader = _Reader({number: key for key, number in named_properties(streams) if isinstance(key, tuple)})
            for _ in reader.items(root):
                counter.member(0)
            reader.failures.clear()
            for folder, node in reader.items(root):
                reader.embed(folder, node, out)
    except DamageError as error:
        raise ParseError("the Outlook data file is damaged or incomplete", error.remedy) from error
    if reader.failures:
        raise summary(reader.failures, max(counter.members, len(reader.failures)))


class _Reader:
    def __init__(self, names: dict[int, tuple[UUID, int | str]]) -> None:
        self.failures: list[tuple[str, ParseError]] = []
        self._names = names
        self._used: dict[int, int] = {}
        self._lost_attachment: DamageError | None = None

    def items(self, folder: Node, path: str = "", depth: int = 0) -> Iterator[tuple[str, Node]]:
        """Each message, contact, appointment, task and note below this folder, with the path of its own folder."""
        for index in range(folder.child_count):
            try:
                with folder.child(index) as child:
                    kind = child.identifier & _NODE_TYPE
                    if kind == _MESSAGE:
                        yield path, child
                    elif kind == _FOLDER:
                        yield from self.items(child, f"{path}{_folder_name(child)}/", _deeper(depth))
            except DamageError as error:
                self.failures.append((f"{path}item {index + 1}", error))

    def embed(self, folder: str, node: Node, out: XhtmlWriter) -> None:
        self._used, self._lost_attachment = {}, None
        try:
            storage = {**self._message(node, 0), NAMES: self._name_table()}
        except DamageError as error:
            self.failures.append((f"{folder}item {node.identifier}", error))
            return
        name = folder + message_name(Item.root(storage).text(_SUBJECT), ".msg")
        out.embed(name, BytesIO(compound_file(storage)))
        if self._lost_attachment:
            self.failures.append((f"an attachment of {name}", self._lost_attachment))

    def _message(self, node: Node, depth: int) -> Storage:
        recipients = [_storage(self._renumbered(row)) for row in node.recipients()]
        attachments = list(self._attachments(node, depth))
        header = struct.pack("<8x4I", *(len(recipients), len(attachments)) * 2) + bytes(0 if depth else 8)
        return {
            **_storage(self._renumbered(node.properties()), header),
            **{f"__recip_version1.0_#{index:08X}": each for index, each in enumerate(recipients)},
            **{f"__attach_version1.0_#{index:08X}": each for index, each in enumerate(attachments)},
        }

    def _attachments(self, message: Node, depth: int) -> Iterator[Storage]:
        for index in range(message.attachment_count):
            try:
                with message.attachment(index) as attachment:
                    yield self._attachment(attachment, depth)
            except DamageError as error:
                self._lost_attachment = error

    def _attachment(self, node: Node, depth: int) -> Storage:
        properties = self._renumbered(node.properties())
        method = next((each.value[0] for each in properties if each.number == _ATTACH_METHOD), _BY_VALUE)
        if method == _AS_MESSAGE:
            with node.attached_message() as message:
                inner = self._message(message, _deeper(depth))
            marker = Property(_ATTACHED_DATA, OBJECT, b"\xff\xff\xff\xff")
            return {**_storage([*properties, marker]), stream_name(_ATTACHED_DATA, OBJECT): inner}
        if method in {_BY_VALUE, _AS_OLE}:
            properties.append(Property(_ATTACHED_DATA, BINARY, node.attached_data()))
        return _storage(properties)

    def _renumbered(self, properties: list[Property]) -> list[Property]:
        """Named properties are numbered anew for each item, so its bytes stay the same while the data file grows."""
        used = self._used
        return [
            each._replace(number=used.setdefault(each.number, FIRST_NAMED + len(used)))
            if each.number >= FIRST_NAMED
            else each
            for each in properties
            if each.number < FIRST_NAMED or each.number in self._names
        ]

    def _name_table(self) -> Storage:
        sets: dict[UUID, int] = {}
        entries = strings = b""
        for index, number in enumerate(self._used):
            guid, name = self._names[number]
            flags = sets.setdefault(guid, _FIRST_OWN_SET + len(sets)) << 1
            if isinstance(name, str):
                entries += struct.pack("<IHH", len(strings), flags | 1, index)
                text = name.encode("utf-16-le")
                strings += struct.pack("<I", len(text)) + text + bytes(-len(text) % 4)
            else:
                entries += struct.pack("<IHH", name, flags, index)
        streams = b"".join(guid.bytes_le for guid in sets), entries, strings
        return {stream_name(number, BINARY): data for number, data in enumerate(streams, 2)}


def _deeper(depth: int) -> int:
    if depth >= MAX_NESTING:
        raise DamageError(f"nested over {MAX_NESTING} deep", "move it up in Outlook")
    return depth + 1


def _folder_name(folder: Node) -> str:
    name = Item.root(_storage(folder.properties(), bytes(32))).text(_DISPLAY_NAME)
    return one_line(name.replace("/", " ").replace("\\", " ")).strip(" .") or "folder"


def _storage(properties: list[Property], header: bytes = bytes(8)) -> Storage:
    """A value of up to eight bytes is in the list of properties. Any other has its size there, and a stream."""
    rows = [header]
    streams: dict[str, bytes] = {}
    for number, kind, value in properties:
        name, single = stream_name(number, kind), kind & ~MULTIPLE
        if number == _SUBJECT and value.startswith(b"\x01"):  # a mark, and the length of a prefix such as "Re: "
            value = value[2 * _TERMINATORS.get(kind, 1) :]
        if kind & MULTIPLE:
            if single not in _TERMINATORS:
                continue
            values = [text + bytes(_TERMINATORS[single]) for text in _several(value)]
            streams |= {f"{name}-{index:08X}": text for index, text in enumerate(values)}
            value = struct.pack(f"<{len(values)}I", *map(len, values))
        if single in {UNICODE, ANSI, BINARY, _GUID}:
            streams[name], value = value, struct.pack("<I", len(value) + _TERMINATORS.get(kind, 0))
        rows.append(struct.pack("<HHI8s", kind, number, _READ_WRITE, value))
    return {**streams, PROPERTIES: b"".join(rows)}


def _several(data: bytes) -> list[bytes]:
    """The values of a multi-valued string: their count, where each starts, and then the values."""
    count = min(int.from_bytes(data[:4], "little"), max(len(data) // 4 - 1, 0))
    starts = struct.unpack_from(f"<{count}I", data, 4) if count else ()
    return [data[start:end] for start, end in pairwise((*starts, len(data)))]
