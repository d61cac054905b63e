"""Reading a ZIP archive whose central directory is lost, by the header in front of each member."""

import struct
import zlib
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipInfo

from connector.content.writer import XhtmlWriter
from connector.model import MB
from connector.parsers.archive.zip_names import UTF8_FLAG, entry_names, extra_field
from connector.parsers.base import Input
from connector.parsers.members import DamageError, MemberCounter, member_name

_HEADER = struct.Struct("<4s2xHH4xIIIHH")
_SIGNATURE = b"PK\x03\x04"
_ENCRYPTED, _SIZES_FOLLOW = 0x1, 0x8
_ZIP64 = 0x1
_LONGEST_DESCRIPTOR = 24


class _Data:
    """One member's bytes. Deflate marks its own end, so its size need not be known."""

    def __init__(self, file: IO[bytes], entry: ZipInfo, counter: MemberCounter) -> None:
        self.size = 0
        self._file = file
        self._entry = entry
        self._counter = counter
        self._inflater = zlib.decompressobj(-zlib.MAX_WBITS) if entry.compress_type == ZIP_DEFLATED else None
        self._crc = 0

    def read(self, size: int = MB, /) -> bytes:
        data = self._inflate(size) if self._inflater else self._file.read(min(size, self._entry.file_size - self.size))
        self.size += len(data)
        self._counter.check_size(self.size)
        self._crc = zlib.crc32(data, self._crc)
        if not data and not self._entry.flag_bits & _SIZES_FOLLOW and self._crc != self._entry.CRC:
            raise DamageError("wrong checksum")
        return data

    def _inflate(self, size: int) -> bytes:
        inflater, data = self._inflater, b""
        while inflater and not data and not inflater.eof:
            packed = inflater.unconsumed_tail or self._file.read(1 << 16)
            data = inflater.decompress(packed, size)
            if inflater.eof:
                self._file.seek(-len(inflater.unused_data), 1)
            elif not packed and not data:
                raise DamageError("cut short")
        return data


def salvage(source: Input, out: XhtmlWriter, charset: str | None) -> int:
    """Hand over the members up to the first that cannot be read, and say how many they are."""
    counter, count = MemberCounter(source), 0
    with source.path.open("rb") as file:
        while entry := _next_entry(file):
            counter.entries()
            [stored] = entry_names([entry], charset)
            data = _Data(file, entry, counter)
            try:
                if not stored.endswith(("/", "\\")) and (name := member_name(stored)):
                    out.embed(name, data)
                    count += 1
                while data.read():
                    pass
            except (DamageError, zlib.error):
                break
            counter.member(data.size)
    return count


def _next_entry(file: IO[bytes]) -> ZipInfo | None:
    """The next header, if its member can be read without the directory. A data descriptor may come before it."""
    start = file.tell()
    ahead = file.read(_LONGEST_DESCRIPTOR + _HEADER.size)
    at = ahead.find(_SIGNATURE)
    if at < 0 or len(ahead) < at + _HEADER.size:
        return None
    _, flags, method, crc, _, size, name_length, extra_length = _HEADER.unpack_from(ahead, at)
    file.seek(start + at + _HEADER.size)
    entry = ZipInfo(file.read(name_length).decode("utf-8" if flags & UTF8_FLAG else "cp437", "replace"))
    entry.extra, entry.flag_bits, entry.compress_type, entry.CRC = file.read(extra_length), flags, method, crc
    entry.file_size = int.from_bytes(extra_field(entry.extra, _ZIP64)[:8], "little") or size
    has_end = method == ZIP_DEFLATED or (
        method == ZIP_STORED and (size or not flags & _SIZES_FOLLOW or entry.orig_filename.endswith("/"))
    )
    return entry if has_end and not flags & _ENCRYPTED else None
