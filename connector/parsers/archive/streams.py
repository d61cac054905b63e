"""TAR, gzip, bzip2, xz and zstd, each read from front to back."""

import bz2
import gzip
import io
import lzma
import sys
import tarfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import IO, cast

from connector.content.decoding import decode
from connector.content.writer import XhtmlWriter
from connector.errors import TooLargeError
from connector.model import MB
from connector.parsers.base import Input
from connector.parsers.members import DamageError, MemberCounter, member_name

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_COUNT_FROM = 2000
"""At this member, all headers are counted, since that is far quicker than unpacking up to `max_members`."""
_ZSTD_WINDOW_LOG = 31  # what `zstd --long` may write; the library's own limit is 27
_MAX_TAR_HEADER = 16 * MB
_END_OF_TAR = bytes(tarfile.BLOCKSIZE)
_UNPACKED_SUFFIXES = {
    ".zst": "",
    ".zstd": "",
    ".gz": "",
    ".gzip": "",
    ".bz2": "",
    ".xz": "",
    ".svgz": ".svg",
    ".emz": ".emf",
    ".wmz": ".wmf",
}


class _Forward:
    """A stream that ends early where it is damaged, says why in `damage`, and is never longer than the limit."""

    def __init__(self, stream: io.BufferedIOBase, counter: MemberCounter) -> None:
        self.damage: str | None = None
        self.last = b""
        self._stream = stream
        self._counter = counter
        self._position = 0
        self._ended = False

    def read(self, size: int = MB, /) -> bytes:
        if size > _MAX_TAR_HEADER:
            raise TooLargeError(f"it has a header of over {_MAX_TAR_HEADER:,} bytes", "pack its files again")
        parts = []
        while size > 0 and (part := self._read_some(size)):
            parts.append(part)
            size -= len(part)
        self.last = b"".join(parts)
        self._position += len(self.last)
        self._counter.check_size(self._position)
        return self.last

    def tell(self) -> int:
        return self._position

    def seekable(self) -> bool:
        return True

    def seek(self, position: int) -> None:
        while self._position < position and self.read(min(position - self._position, MB)):
            pass

    def finish(self) -> None:
        """Read on to the checksum, and raise if anything was wrong."""
        while self.read():
            pass
        if self.damage:
            raise DamageError(f"the file is damaged or incomplete: {self.damage}")

    def _read_some(self, size: int) -> bytes:
        try:
            return b"" if self._ended else self._stream.read1(size)
        except (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
            if getattr(error, "errno", None):
                raise
            self._ended = True
            if not str(error).startswith("Not a gzipped file"):  # bytes after the end, which gzip also passes over
                self.damage = str(error)
            return b""


def unpack_tar(source: Input, out: XhtmlWriter) -> None:
    counter = MemberCounter(source)
    with source.path.open("rb") as file:
        _embed_tar(_Forward(file, counter), counter, out, lambda: _count(source, source.path.open("rb")))


def unpack_compressed(source: Input, out: XhtmlWriter) -> None:
    counter = MemberCounter(source)
    with _open_compressed(source) as file:
        is_tar = _is_tar_header(_Forward(file, counter).read(tarfile.BLOCKSIZE))
    with _open_compressed(source) as file:
        stream = _Forward(file, counter)
        if is_tar:
            _embed_tar(stream, counter, out, lambda: _count(source, _open_compressed(source)))
        else:
            out.embed(_unpacked_name(source.name), stream)
        stream.finish()


def _open_compressed(source: Input) -> io.BufferedIOBase:
    with source.path.open("rb") as file:
        magic = file.read(4)
    if magic.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(source.path)
    if magic == b"\x28\xb5\x2f\xfd" or magic[1:] == b"\x2a\x4d\x18":  # a frame, or one to skip, as pzstd writes first
        return zstd.ZstdFile(source.path, options={zstd.DecompressionParameter.window_log_max: _ZSTD_WINDOW_LOG})
    return bz2.BZ2File(source.path) if magic.startswith(b"BZh") else lzma.LZMAFile(source.path)


def _unpacked_name(name: str) -> str:
    path = PurePosixPath(name)
    return path.stem + _UNPACKED_SUFFIXES.get(path.suffix.lower(), path.suffix)


def _is_tar_header(block: bytes) -> bool:
    try:
        tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape")
    except tarfile.HeaderError:
        return False
    return True


def _embed_tar(stream: _Forward, counter: MemberCounter, out: XhtmlWriter, count_all: Callable[[], None]) -> None:
    place = "its start"
    try:
        with _open_tar(stream) as archive:
            for place, entry in _files(archive, stream, counter):
                if counter.members == _COUNT_FROM:
                    count_all()
                out.embed(place, cast(IO[bytes], archive.extractfile(entry)))
    except tarfile.TarError as error:
        raise DamageError(f"the archive is damaged or incomplete at {place}: {stream.damage or error}") from error


def _count(source: Input, file: io.BufferedIOBase) -> None:
    """Raise if the archive is past a limit. Damage is left to the reading that unpacks it."""
    stream = _Forward(file, counter := MemberCounter(source))
    with file, suppress(tarfile.TarError, DamageError), _open_tar(stream) as archive:
        for _ in _files(archive, stream, counter):
            pass


def _open_tar(stream: _Forward) -> tarfile.TarFile:
    return tarfile.TarFile(fileobj=cast(IO[bytes], stream), encoding="utf-8", errors="surrogateescape")


def _files(archive: tarfile.TarFile, stream: _Forward, counter: MemberCounter) -> Iterator[tuple[str, tarfile.TarInfo]]:
    for entry in _entries(archive, stream):
        counter.entries()
        if entry.isreg() and (name := member_name(_name(entry))):
            counter.member(entry.size)
            yield name, entry


def _name(entry: tarfile.TarInfo) -> str:
    """Before the pax format, a name is bytes in the charset of whoever packed it."""
    stored = entry.name.encode("utf-8", "surrogateescape")
    return entry.name if stored.decode(errors="replace") == entry.name else decode(stored)


def _entries(archive: tarfile.TarFile, stream: _Forward) -> Iterator[tarfile.TarInfo]:
    """`TarFile` takes a damaged or missing header for the end, so the block that it stopped at is looked at."""
    damaged_at = None
    while True:
        if entry := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]
            yield entry
        elif len(stream.last) == tarfile.BLOCKSIZE and (damaged_at or stream.last != _END_OF_TAR):
            damaged_at = damaged_at or stream.tell()
            archive.offset = stream.tell()
        elif damaged_at:
            raise DamageError(f"the archive's header at byte {damaged_at - tarfile.BLOCKSIZE:,} is damaged")
        elif stream.last == _END_OF_TAR:
            return
        else:
            raise tarfile.ReadError("it ends too soon")
