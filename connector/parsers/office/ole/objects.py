"""The files that OLE objects wrap."""

import re
import struct
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import PureWindowsPath
from typing import IO

import olefile

from connector.content.writer import XhtmlWriter
from connector.parsers.office.ole.writer import SIGNATURE, Storage, compound_file

SCANT_TEXT = 100
"""A page with fewer characters than this beside a large picture is taken for a pasted scan."""

_SCAN_SIDE = 600
_DOCUMENT_STREAMS = {
    "worddocument": ".doc",
    "workbook": ".xls",
    "book": ".xls",
    "powerpoint document": ".ppt",
    "visiodocument": ".vsd",
    "__properties_version1.0": ".msg",
}
# The header of an OfficeArt JPEG or PNG record. An odd instance has two identifiers before the picture, not one.
_BLIP = re.compile(rb"([\xa0\xb0]\x46|[\x20\x30]\x6e)[\x1d\x2a]\xf0|([\x00\x10]\x6e)\x1e\xf0")
_PACKAGE_STREAMS = ("package", "package_stream", "embeddedodf")
_PACKAGE_PARTS = {b"word/document": ".docx", b"xl/workbook": ".xlsx", b"ppt/presentation": ".pptx"}


def embed_object(name: str, data: bytes, out: XhtmlWriter) -> None:
    """Embed the file inside an OLE object, if it holds one. Data that is no OLE object is embedded as it is."""
    if not data.startswith(SIGNATURE):
        out.embed(name, BytesIO(data))
        return
    try:
        ole = olefile.OleFileIO(BytesIO(data))
    except (OSError, ValueError, struct.error):  # as a file of its own, the damage is reported where it is
        out.embed(name, BytesIO(data))
        return
    with ole:
        if suffix := _document_suffix(ole.root):
            out.embed(PureWindowsPath(name).stem + suffix, BytesIO(data))
        else:
            embed_storage(PureWindowsPath(name).stem, ole, (), out)


def embed_storage(stem: str, ole: olefile.OleFileIO, path: Sequence[str], out: XhtmlWriter) -> None:
    """Embed the file that a storage holds. Controls, equations and other objects that are not files are left."""
    entry = ole.root
    for step in path:
        entry = entry.kids_dict[step.lower()]
    streams = {kid.name.lower() for kid in entry.kids if kid.entry_type == olefile.STGTY_STREAM}
    if suffix := _document_suffix(entry):
        out.embed(stem + suffix, BytesIO(compound_file(_read_storage(ole, entry, path))))
    elif "\x01ole10native" in streams:
        embed_native(stem, ole.openstream([*path, "\x01Ole10Native"]).read()[4:], out)
    elif package := next((name for name in _PACKAGE_STREAMS if name in streams), None):
        data = ole.openstream([*path, package]).read()
        suffix = next((suffix for part, suffix in _PACKAGE_PARTS.items() if part in data), "")
        out.embed(stem + suffix, BytesIO(data))
    elif "contents" in streams and (data := ole.openstream([*path, "CONTENTS"]).read()).startswith(b"%PDF"):
        out.embed(f"{stem}.pdf", BytesIO(data))


def embed_native(stem: str, data: bytes, out: XhtmlWriter) -> None:
    """Embed the file in the native data of a Packager object: what Insert > Object makes of any other file."""
    if not data.startswith(b"\x02\0"):
        return
    try:
        label, path, rest = data[2:].split(b"\0", 2)
        kind, skipped = struct.unpack_from("<2xHI", rest)
        if kind != 3:  # a link to a file elsewhere
            return
        (size,) = struct.unpack_from("<I", rest, 8 + skipped)
    except (ValueError, struct.error):
        return
    start = 12 + skipped
    name = _unicode_path(rest[start + size :]) or (path or label).decode("cp1252", "replace")
    out.embed(PureWindowsPath(name).name or stem, BytesIO(rest[start : start + size]))


def embed_scan(name: str, data: bytes, out: XhtmlWriter) -> None:
    """Embed a picture if it is large enough to be a scanned page."""
    if is_scan(BytesIO(data)):
        out.embed(name, BytesIO(data))


def is_scan(stream: IO[bytes]) -> bool:
    """Whether a picture has enough pixels to be a scanned page. Only its header is read."""
    from PIL import Image

    try:
        with Image.open(stream, formats=("PNG", "JPEG", "TIFF", "BMP", "GIF")) as picture:
            return min(picture.size) >= _SCAN_SIDE
    except Image.DecompressionBombError:
        return True
    except (OSError, ValueError):
        return False


def blips(data: bytes) -> Iterator[tuple[int, str, bytes]]:
    """The offset, suffix and bytes of each JPEG and PNG picture in a stream of a DOC, XLS or PPT file."""
    at = 0
    while found := _BLIP.search(data, at):
        start, at = found.start(), found.end()
        end = start + 8 + int.from_bytes(data[at : at + 4], "little")
        first = start + (41 if data[start] & 0x10 else 25)
        if data.startswith((b"\xff\xd8", b"\x89PNG"), first):
            yield start, ".jpg" if found[1] else ".png", data[first:end]
            at = max(at, end)


def embed_blips(data: bytes, out: XhtmlWriter) -> None:
    """Embed the pictures of such a stream that are large enough to be scanned pages."""
    for number, (_, suffix, picture) in enumerate(blips(data), 1):
        embed_scan(f"image{number}{suffix}", picture, out)


def _unicode_path(tail: bytes) -> str:
    """Since Windows XP the content is followed by the temporary path, the label and the path again, in UTF-16."""
    text = b""
    for _ in range(3):
        end = 4 + 2 * int.from_bytes(tail[:4], "little")
        text, tail = tail[4:end], tail[end:]
    return text.decode("utf-16-le", "replace")


def _document_suffix(entry: olefile.olefile.OleDirectoryEntry) -> str | None:
    return next((suffix for stream, suffix in _DOCUMENT_STREAMS.items() if stream in entry.kids_dict), None)


def _read_storage(ole: olefile.OleFileIO, entry: olefile.olefile.OleDirectoryEntry, path: Sequence[str]) -> Storage:
    return {
        kid.name: ole.openstream([*path, kid.name]).read()
        if kid.entry_type == olefile.STGTY_STREAM
        else _read_storage(ole, kid, [*path, kid.name])
        for kid in entry.kids
    }
