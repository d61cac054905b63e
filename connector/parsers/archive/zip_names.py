"""The names in a ZIP archive, which older programs write in their system's code page without saying which."""

import struct
import zlib
from collections.abc import Sequence
from zipfile import ZipInfo

from connector.content.decoding import detect_charset

UTF8_FLAG = 0x800

_UNICODE_PATH = 0x7075
# macOS and Linux write UTF-8 without the flag, and Windows its DOS code page.
# Among all charsets, a few short names would match an unlikely one.
_CHARSETS = ("ascii", "utf-8", "cp850", "cp852", "cp866", "cp932", "gb18030", "cp949", "big5", "cp1252", "cp1251")


def entry_names(entries: Sequence[ZipInfo], charset: str | None) -> list[str]:
    """One name is too short to tell its code page by, so those that are not Unicode are decoded together."""
    names = [_unicode_name(entry) for entry in entries]
    legacy = [_stored(entry) for entry, name in zip(entries, names, strict=True) if name is None]
    charset = charset or detect_charset(b"\n".join(legacy), _CHARSETS)
    return [
        _stored(entry).decode(charset, "replace") if name is None else name
        for entry, name in zip(entries, names, strict=True)
    ]


def extra_field(extra: bytes, wanted: int) -> bytes:
    at = 0
    while at + 4 <= len(extra):
        kind, size = struct.unpack_from("<HH", extra, at)
        if kind == wanted:
            return extra[at + 4 : at + 4 + size]
        at += 4 + size
    return b""


def _stored(entry: ZipInfo) -> bytes:
    return entry.orig_filename.encode("cp437")


def _unicode_name(entry: ZipInfo) -> str | None:
    """The name if the entry declares it in UTF-8. Info-ZIP's field counts if its checksum fits the stored name."""
    if entry.flag_bits & UTF8_FLAG:
        return entry.filename
    field = extra_field(entry.extra, _UNICODE_PATH)
    return field[5:].decode(errors="replace") if field[1:5] == struct.pack("<I", zlib.crc32(_stored(entry))) else None
