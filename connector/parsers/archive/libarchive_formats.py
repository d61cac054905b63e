"""7z and RAR archives, through libarchive."""

import locale
import logging
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import c_void_p, create_string_buffer
from pathlib import Path
from typing import Any, NamedTuple

import libarchive
import rarfile
from libarchive import ffi

from connector.content.decoding import decode
from connector.content.writer import XhtmlWriter
from connector.errors import EncryptedError, ParseError, UnsupportedError
from connector.model import MB
from connector.parsers.base import Input
from connector.parsers.members import DamageError, MemberCounter, member_name, summary

_REPACK = "unpack it, or pack it again as ZIP"
_SKIPPED_BUDGETS = 10
"""In a solid archive, passing over a member unpacks it. Past this many times the limit, that is not worth the wait."""

logging.getLogger("libarchive").disabled = True  # its warnings come back as errors of the member


class _Entry(NamedTuple):
    name: str
    checksum: int | None


def unpack(source: Input, out: XhtmlWriter) -> None:
    """The members are listed first, which unpacks little or nothing, so an archive past a limit is refused at once."""
    counter, skipped = MemberCounter(source), 0
    wanted: dict[int, _Entry] = {}
    failures: list[tuple[str, ParseError]] = []
    ended: ParseError | None = None
    headers = _rar_headers(source.path, MemberCounter(source))
    try:
        with _open(source.path) as archive:
            for index, entry in enumerate(archive):
                counter.entries()
                if not (entry.isreg and not entry.linkpath and (name := member_name(_name(entry)))):
                    continue
                header = headers.get(name)
                if (header and header.needs_password()) or _is_encrypted(entry):
                    failures.append((name, _encrypted()))
                elif excess := counter.excess(size := entry.size or 0):
                    failures.append((name, excess))
                    skipped += size
                    counter.check_size(skipped // _SKIPPED_BUDGETS)
                else:
                    counter.member(size)
                    wanted[index] = _Entry(name, header and header.CRC)
    except libarchive.ArchiveError as error:
        ended = _translated(error)
    total = len(wanted) + len(failures)
    failures += _embed(source.path, wanted, out)
    if failures:
        report = summary(failures, total)
        report.message += ", and any further files cannot be listed" if ended else ""
        raise report
    if ended:
        raise type(ended)(f"the archive is {ended.message}", ended.remedy)


def _rar_headers(path: Path, counter: MemberCounter) -> dict[str | None, Any]:
    """The headers of a RAR archive's files, by the names that occur once.

    libarchive does not always verify RAR's checksums, and before 3.7.5 it takes an encrypted RAR 5 member for data.
    """
    headers: dict[str | None, Any] = {}

    def add(header: Any) -> None:
        if header.type == rarfile.RAR_BLOCK_FILE:
            counter.entries()
            name = member_name(header.filename)
            headers[name] = None if name in headers else header

    with path.open("rb") as file, suppress(rarfile.Error):
        if file.read(4) == b"Rar!":
            file.seek(0)
            rarfile.RarFile(file, info_callback=add, part_only=True)
    return headers


def _is_encrypted(entry: Any) -> bool:
    return bool(ffi.libarchive.archive_entry_is_encrypted(c_void_p(entry._entry_p)))


def _embed(path: Path, wanted: dict[int, _Entry], out: XhtmlWriter) -> Iterator[tuple[str, ParseError]]:
    """Hand over the entries at these indexes, and yield those that cannot be read."""
    left = dict(wanted)
    try:
        with _open(path) as archive:
            for index, _ in zip(range(max(wanted, default=-1) + 1), archive, strict=False):
                if entry := left.pop(index, None):
                    try:
                        out.embed(entry.name, _Data(archive, entry.checksum))
                    except libarchive.ArchiveError as error:
                        yield entry.name, _translated(error)
    except libarchive.ArchiveError as error:
        yield from ((entry.name, _translated(error)) for entry in left.values())


class _Data:
    """The current entry's bytes. The binding's own `get_blocks` takes the warning of a wrong checksum for data."""

    def __init__(self, archive: Any, checksum: int | None) -> None:
        self._pointer = archive._pointer
        self._buffer = create_string_buffer(1 << 16)
        self._expected = checksum
        self._checksum = 0

    def read(self, size: int = MB, /) -> bytes:
        count = ffi.read_data(self._pointer, self._buffer, min(size, len(self._buffer)))
        if count < 0:
            raise ffi.archive_error(self._pointer, count)
        if not count and self._expected not in {None, self._checksum}:
            raise libarchive.ArchiveError("wrong checksum")
        data = self._buffer.raw[:count]
        self._checksum = zlib.crc32(data, self._checksum)
        return data


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    """Only the format that the signature names is enabled, as libarchive would start other programs for some."""
    with path.open("rb", buffering=0) as file, _unicode_locale():
        signature = file.read(7)
        file.seek(0)
        kind = {b"Rar!\x1a\x07\x00": "rar", b"Rar!\x1a\x07\x01": "rar5"}.get(signature, "7zip")
        with libarchive.fd_reader(file.fileno(), kind, "none") as archive:
            yield archive


@contextmanager
def _unicode_locale() -> Iterator[None]:
    """libarchive converts names to the locale's charset, and loses those that do not fit it."""
    before = locale.setlocale(locale.LC_CTYPE)
    for name in ("C.UTF-8", "UTF-8"):  # Linux, macOS
        with suppress(locale.Error):
            locale.setlocale(locale.LC_CTYPE, name)
            break
    try:
        yield
    finally:
        locale.setlocale(locale.LC_CTYPE, before)


def _name(entry: Any) -> str:
    """An old RAR holds a name as bytes in the charset of whoever packed it."""
    name = entry.pathname or ""
    return decode(name) if isinstance(name, bytes) else str(name)


def _encrypted() -> EncryptedError:
    return EncryptedError("encrypted", f"{_REPACK}: passwords do not open 7z and RAR archives")


def _translated(error: Any) -> ParseError:
    """libarchive tells its errors apart only by their wording."""
    said = str(error.msg or "").lower()
    if "encrypt" in said:
        return _encrypted()
    if "memory" in said:
        return UnsupportedError("too large for the memory limit", limits=["memory_mb"])
    if any(word in said for word in ("unsupported", "not supported", "unavailable", "unknown codec")):
        return UnsupportedError(f"packed in a way that libarchive does not read: {error.msg}", _REPACK)
    return DamageError("damaged or incomplete")
