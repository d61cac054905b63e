"""The text that Windows metafiles draw ([MS-EMF], [MS-WMF]).

A pasted table or diagram is often such a picture, and so is what a page shows of an embedded object.
"""

import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from connector.content.code_pages import font_codec
from connector.model import MB

SUFFIXES = (".emf", ".wmf")
MOST_BYTES = 64 * MB

_EMF_TEXT, _GLYPH_NUMBERS = 84, 0x10
_WMF_FONT, _WMF_TEXT, _WMF_EXTENDED_TEXT, _HAS_RECTANGLE = 0x02FB, 0x0521, 0x0A32, 0x06
_PLACEABLE = b"\xd7\xcd\xc6\x9a"
# The header of an OfficeArt EMF or WMF record. An odd instance has two identifiers before the picture, not one.
_BLIP = re.compile(rb"[\x40\x50]\x3d\x1a\xf0|[\x60\x70]\x21\x1b\xf0")


@dataclass(frozen=True, slots=True)
class _Run:
    text: str
    x: int
    y: int
    width: int = 0


def metafile_lines(data: bytes) -> list[str]:
    """The text by baseline, in drawing order. A damaged picture shows what comes before the damage."""
    lines: list[list[str]] = []
    last = None
    with suppress(struct.error):
        for run in _emf_runs(data) if data[40:44] == b" EMF" else _wmf_runs(data):
            if last is None or run.y != last.y:
                lines.append([])
            elif abs(run.x - last.x - last.width) * 4 * len(last.text) >= last.width:  # a quarter of a letter apart
                lines[-1].append(" ")
            lines[-1].append(run.text)
            last = run
    return [text for line in lines if (text := " ".join("".join(line).replace("\0", " ").split()))]


def blip_lines(data: bytes | memoryview) -> list[str]:
    """The text of the first metafile in these OfficeArt records."""
    if not (found := _BLIP.search(data)):
        return []
    start = found.start() + (74 if found[0][0] & 0x10 else 58)
    if data[start - 2 : start - 1] != b"\0":  # not compressed
        return metafile_lines(bytes(data[start:][:MOST_BYTES]))
    try:
        return metafile_lines(zlib.decompressobj().decompress(data[start:], MOST_BYTES))
    except zlib.error:
        return []


def _emf_runs(data: bytes) -> Iterator[_Run]:
    at = 0
    while at < len(data):
        kind, size = struct.unpack_from("<II", data, at)
        if kind == _EMF_TEXT:
            record = data[at : at + size]
            x, y, length, start, options, advances = struct.unpack_from("<2i3I16xI", record, 36)
            if length and not options & _GLYPH_NUMBERS:
                width = sum(struct.unpack_from(f"<{length}i", record, advances)) if advances else 0
                yield _Run(record[start : start + 2 * length].decode("utf-16-le", "replace"), x, y, width)
        at += max(size, 8)


def _wmf_runs(data: bytes) -> Iterator[_Run]:
    at, codec = 40 if data.startswith(_PLACEABLE) else 18, "cp1252"
    while at < len(data):
        words, kind = struct.unpack_from("<IH", data, at)
        if kind == _WMF_FONT:
            codec = font_codec(struct.unpack_from("B", data, at + 19)[0]) or "cp1252"
        elif kind == _WMF_TEXT:
            record = data[at + 6 : at + 2 * words]
            text, y, x = struct.unpack_from(f"<2x{max(len(record) - 6, 0)}shh", record)
            yield _Run(text[: int.from_bytes(record[:2], "little")].decode(codec, "replace"), x, y)
        elif kind == _WMF_EXTENDED_TEXT:
            record = data[at + 6 : at + 2 * words]
            y, x, length, options = struct.unpack_from("<hhHH", record)
            rest = record[16 if options & _HAS_RECTANGLE else 8 :]
            advances = struct.iter_unpack("<h", rest[length + length % 2 :])
            if length and not options & _GLYPH_NUMBERS:
                yield _Run(rest[:length].decode(codec, "replace"), x, y, sum(step for (step,) in advances))
        at += 2 * max(words, 3)
