"""What DOC, XLS and PPT share: the compound file, its password and its property sets."""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from olefile import STGTY_STREAM, OleFileIO

from connector.content.code_pages import codec
from connector.content.metadata import Metadata, Value
from connector.parsers.base import Input
from connector.parsers.office.damage import damaged, reporting_damage
from connector.parsers.office.encryption import decrypted
from connector.parsers.office.properties import add_property

_SUMMARY, _DOCUMENT_SUMMARY = "\x05SummaryInformation", "\x05DocumentSummaryInformation"
_KEYS = {
    _SUMMARY: {
        2: "title",
        3: "subject",
        4: "author",
        5: "keywords",
        6: "description",
        7: "template",
        8: "last_author",
        11: "printed",
        12: "created",
        13: "date",
        18: "creator_tool",
    },
    _DOCUMENT_SUMMARY: {2: "category", 14: "manager", 15: "company", 27: "status", 28: "language"},
}
_NAMES, _CODE_PAGE, _PAGE_COUNT = 0, 1, 14
_NUMBERS = {2: "<h", 3: "<i", 4: "<f", 5: "<d", 18: "<H", 19: "<I"}
_BOOLEAN, _STRING, _WIDE_STRING, _TIME = 11, 30, 31, 64
_UTF16 = "utf-16-le"
_MOST_PROPERTIES, _LONGEST_VALUE = 10_000, 1 << 16


@contextmanager
def open_ole(source: Input, metadata: Metadata, is_encrypted: Callable[[OleFileIO], bool]) -> Iterator[OleFileIO]:
    """The compound file, decrypted if need be. Its properties are recorded."""
    with reporting_damage():
        with _open(source.path) as ole:
            if not is_encrypted(ole):
                _read_properties(ole, metadata)
                yield ole
                return
        with decrypted(source, metadata) as plain, _open(plain) as ole:
            _read_properties(ole, metadata)
            yield ole


def read_stream(ole: OleFileIO, *names: str) -> bytes:
    """The first of these streams that the file has, or nothing."""
    return next((bytes(ole.openstream(name).read()) for name in names if ole.get_type(name) == STGTY_STREAM), b"")


def saved_codec(ole: OleFileIO) -> str:
    """The codec of the system that saved the file."""
    return next((_codec_of(section) for section in _sections(read_stream(ole, _SUMMARY))), "cp1252")


def saved_page_count(ole: OleFileIO) -> int | None:
    for section in _sections(read_stream(ole, _SUMMARY)):
        if _PAGE_COUNT in section and isinstance(count := _value(section[_PAGE_COUNT], "ascii"), int):
            return count or None
    return None


def _open(path: Path) -> OleFileIO:
    try:
        return OleFileIO(str(path))
    except (OSError, ValueError) as error:
        if getattr(error, "errno", None):
            raise
        raise damaged(error) from error


def _read_properties(ole: OleFileIO, metadata: Metadata) -> None:
    """olefile reads neither custom properties nor strings in a Unicode code page, so the sets are read here."""
    for stream, standard in _KEYS.items():
        for index, section in enumerate(_sections(read_stream(ole, stream))):
            encoding = _codec_of(section)
            keys = _custom_keys(section.get(_NAMES, memoryview(b"")), encoding) if index else standard
            for number, key in keys.items():
                if number in section:
                    add_property(metadata, key, _value(section[number], encoding))


def _sections(data: bytes) -> Iterator[dict[int, memoryview]]:
    """Where each property starts, by its number. Office too opens a document whose properties are damaged."""
    view = memoryview(data)
    with suppress(struct.error):
        for index in range(min(struct.unpack_from("<I", data, 24)[0], 2)):
            (start,) = struct.unpack_from("<I", data, 44 + 20 * index)
            count = min(struct.unpack_from("<I", data, start + 4)[0], _MOST_PROPERTIES)
            places = struct.iter_unpack("<II", data[start + 8 : start + 8 + 8 * count])
            yield {number: view[start + offset :][:_LONGEST_VALUE] for number, offset in places}


def _codec_of(section: dict[int, memoryview]) -> str:
    return codec(int.from_bytes(section.get(_CODE_PAGE, b"")[4:6], "little"))


def _custom_keys(names: memoryview, encoding: str) -> dict[int, str]:
    keys, at = {}, 4
    with suppress(struct.error):
        for _ in range(struct.unpack_from("<I", names)[0]):
            number, length = struct.unpack_from("<II", names, at)
            size = (2 * length + 3) // 4 * 4 if encoding == _UTF16 else length
            name = _string(names[at + 8 : at + 8 + size], encoding)
            if number > _CODE_PAGE and not name.startswith("_PID_"):
                keys[number] = f"custom:{name}"
            at += 8 + size
    return keys


def _value(data: memoryview, encoding: str) -> Value:
    with suppress(struct.error, OverflowError):
        kind, size = struct.unpack_from("<H2xI", data)
        if kind in _NUMBERS:
            number: float = struct.unpack_from(_NUMBERS[kind], data, 4)[0]
            return number
        if kind == _BOOLEAN:
            return "true" if size & 0xFFFF else "false"
        if kind == _STRING:
            return _string(data[8 : 8 + size], encoding)
        if kind == _WIDE_STRING:
            return _string(data[8 : 8 + 2 * size], _UTF16)
        if kind == _TIME:
            seconds = struct.unpack_from("<Q", data, 4)[0] // 10_000_000
            return datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)
    return None


def _string(data: memoryview, encoding: str) -> str:
    return str(data, encoding, "replace").partition("\0")[0]
