"""7z archives from libarchive, and RAR archives of stored members, since no free program writes those."""

import struct
import zlib
from io import BytesIO

from connector.parsers.archive import LibarchiveParser
from tests.support.needs import missing


def seven_zip(files, options=""):
    """Data of `None` stands for a folder."""
    if LibarchiveParser().unavailable():
        missing("libarchive (apt install libarchive13)")
    import libarchive

    with libarchive.custom_writer((buffer := BytesIO()).write, "7zip", options=options) as archive:
        for name, data in files:
            kind = 0o040000 if data is None else 0o100000
            archive.add_file_from_memory(name, len(data or b""), data or b"", filetype=kind)
    return buffer.getvalue()


def rar4(files, encrypted=False):
    """`encrypted` only says so in the headers."""

    def block(kind, flags, body):
        head = struct.pack("<BHH", kind, flags, 7 + len(body)) + body
        return struct.pack("<H", zlib.crc32(head) & 0xFFFF) + head

    parts = [b"Rar!\x1a\x07\x00", block(0x73, 0, bytes(6))]
    for name, data in files:
        folder, data, name = data is None, data or b"", name.encode()
        mode = 0o040755 if folder else 0o100644
        fields = struct.pack("<IIBIIBBHI", len(data), len(data), 3, zlib.crc32(data), 0, 20, 0x30, len(name), mode)
        parts += [block(0x74, 0x8000 | 0xE0 * folder | 0x04 * encrypted, fields + name), data]
    return b"".join([*parts, block(0x7B, 0x4000, b"")])


def rar5(files, encrypted=False):
    def number(value):
        return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + number(value >> 7)

    def block(*fields):
        body = b"".join(number(field) if isinstance(field, int) else field for field in fields)
        return struct.pack("<I", zlib.crc32(head := number(len(body)) + body)) + head

    parts = [b"Rar!\x1a\x07\x01\x00", block(1, 0, 0)]
    for name, data in files:
        folder, data, name = data is None, data or b"", name.encode()
        mode, checksum = 0o040755 if folder else 0o100644, struct.pack("<I", zlib.crc32(data))
        extra = bytes([36, 1, 0, 0, 15]) + bytes(32) if encrypted else b""  # a version, flags, rounds, salt and vector
        sizes = (3, len(extra), len(data)) if extra else (2, len(data))
        parts += [block(2, *sizes, 4 | folder, len(data), mode, checksum, 0, 1, len(name), name, extra), data]
    return b"".join([*parts, block(5, 0, 0)])
