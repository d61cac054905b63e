"""The properties of an Outlook item, its recipients and its attachments (MS-OXMSG)."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import count, takewhile
from typing import TypeAlias
from uuid import UUID

from connector.content.code_pages import known_codec
from connector.content.decoding import decode
from connector.parsers.office.ole.writer import Storage

Key: TypeAlias = int | tuple[UUID, int | str]
"""A property's number, or its property set and its name there."""

PROPERTIES, NAMES = "__properties_version1.0", "__nameid_version1.0"
PUBLIC_STRINGS = UUID("00020329-0000-0000-c000-000000000046")

_ROOT_HEADER, _EMBEDDED_HEADER, _CHILD_HEADER = 32, 24, 8
UNICODE, ANSI, BINARY, OBJECT, MULTIPLE = 0x001F, 0x001E, 0x0102, 0x000D, 0x1000
_MESSAGE_CODE_PAGE, INTERNET_CODE_PAGE, _LOCALE = 0x3FFD, 0x3FDE, 0x3FF1
FIRST_NAMED = 0x8000
_NO_DATE_YEAR = 4500
# 8-bit strings are in the Windows code page of the language, whichever one the message travelled in.
_WINDOWS_PAGES = {
    874: ([0x1E], []),
    932: ([0x11], [50220, 50221, 50222, 51932]),
    936: ([0x0804, 0x1004], [52936, 54936]),
    949: ([0x12], [51949]),
    950: ([0x04], []),
    1250: ([0x05, 0x0E, 0x15, 0x18, 0x1A, 0x1B, 0x1C, 0x24], [28592]),
    1251: ([0x02, 0x19, 0x22, 0x23, 0x2F, 0x3F, 0x0C1A], [20866, 21866, 28595]),
    1252: ([0x03, 0x06, 0x07, 0x09, 0x0A, 0x0B, 0x0C, 0x0F, 0x10, 0x13, 0x14, 0x16, 0x1D], [28591, 28605]),
    1253: ([0x08], [28597]),
    1254: ([0x1F], [28599]),
    1255: ([0x0D], [28598, 38598]),
    1256: ([0x01, 0x20, 0x29], [28596]),
    1257: ([0x25, 0x26, 0x27], [28594, 28603]),
    1258: ([0x2A], []),
}
_PAGE_OF_LOCALE = {locale: page for page, (locales, _) in _WINDOWS_PAGES.items() for locale in locales}
_PAGE_OF_INTERNET = {other: page for page, (_, others) in _WINDOWS_PAGES.items() for other in (page, *others)}


def stream_name(number: int, kind: int) -> str:
    return f"__substg1.0_{number:04X}{kind:04X}"


@dataclass(frozen=True)
class Item:
    """`names` maps the file's named properties to their numbers; `charset` is that of its 8-bit strings."""

    storage: Storage
    header_size: int
    names: dict[Key, int]
    charset: str | None = None

    @classmethod
    def root(cls, storage: Storage) -> "Item":
        table = storage.get(NAMES)
        item = cls(storage, _ROOT_HEADER, dict(named_properties(table)) if isinstance(table, dict) else {})
        locale = item.integer(_LOCALE) or 0
        pages = (
            item.integer(_MESSAGE_CODE_PAGE),
            _PAGE_OF_INTERNET.get(item.integer(INTERNET_CODE_PAGE) or 0) if not locale else None,
            _PAGE_OF_LOCALE.get(locale) or _PAGE_OF_LOCALE.get(locale & 0xFF),
        )
        known = (charset for page in pages if (charset := known_codec(page)) and charset != "ascii")
        return replace(item, charset=next(known, None))

    def text(self, *keys: Key) -> str:
        """The first of these properties that has any text. Several values are joined by commas."""
        for number in map(self._number, keys):
            for kind in (UNICODE, ANSI):
                values = (self._stream(f"{stream_name(number, kind | MULTIPLE)}-{index:08X}") for index in count())
                found = [self._stream(stream_name(number, kind)), *takewhile(bool, values)]
                if text := ", ".join(text for data in found if data and (text := self._decode(data, kind))):
                    return text
        return ""

    def binary(self, key: Key) -> bytes:
        return self._stream(stream_name(self._number(key), BINARY))

    def integer(self, key: Key) -> int | None:
        value = self._fixed.get(self._number(key))
        return None if value is None else value & 0xFFFFFFFF

    def time(self, *keys: Key) -> datetime | None:
        """The first of these that is set. Times count 100 ns from 1601, and Outlook writes "none" as the year 4501."""
        for key in keys:
            with suppress(OverflowError):
                ticks = self._fixed.get(self._number(key), 0)
                moment = datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=ticks // 10_000_000)
                if ticks and moment.year < _NO_DATE_YEAR:
                    return moment
        return None

    def folder(self, key: int) -> Storage | None:
        found = self.storage.get(stream_name(key, OBJECT))
        return found if isinstance(found, dict) else None

    def children(self, kind: str) -> Iterator["Item"]:
        """The items of kind `recip` or `attach`."""
        for name, value in sorted(self.storage.items()):
            if name.startswith(f"__{kind}_version1.0_") and isinstance(value, dict):
                yield Item(value, _CHILD_HEADER, self.names, self.charset)

    def as_file(self, embedded: Storage) -> Storage:
        """An embedded message as a file holds it: with a longer header, and the names that it shares with this one."""
        data = Item(embedded, _EMBEDDED_HEADER, {})._stream(PROPERTIES)
        properties = data[:_EMBEDDED_HEADER].ljust(_ROOT_HEADER, b"\0") + data[_EMBEDDED_HEADER:]
        return {**embedded, PROPERTIES: properties, NAMES: self.storage.get(NAMES, {})}

    @cached_property
    def _fixed(self) -> dict[int, int]:
        rows = self._stream(PROPERTIES)[self.header_size :]
        return dict(struct.iter_unpack("<2xH4xQ", rows[: len(rows) // 16 * 16]))

    def _number(self, key: Key) -> int:
        return key if isinstance(key, int) else self.names.get(key, 0)

    def _stream(self, name: str) -> bytes:
        data = self.storage.get(name)
        return data if isinstance(data, bytes) else b""

    def _decode(self, data: bytes, kind: int) -> str:
        text = data.decode("utf-16-le", "replace") if kind == UNICODE else decode(data.rstrip(b"\0"), self.charset)
        return text.rstrip("\0").strip()


def named_properties(table: Storage) -> Iterator[tuple[Key, int]]:
    sets, entries, strings = (Item(table, 0, {}).binary(number) for number in (2, 3, 4))
    guids = dict(enumerate((UUID(bytes_le=sets[at : at + 16]) for at in range(0, len(sets) - 15, 16)), start=3))
    guids[2] = PUBLIC_STRINGS
    for name, flags, index in struct.iter_unpack("<IHH", entries[: len(entries) // 8 * 8]):
        if flags & 1:  # the name is a string at that offset
            length = min(int.from_bytes(strings[name : name + 4], "little"), 512)
            name = strings[name + 4 : name + 4 + length].decode("utf-16-le", "replace")
        if guid := guids.get(flags >> 1):
            yield (guid, name), FIRST_NAMED + index
