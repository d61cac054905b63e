"""ZIP archives, read through their central directory."""

import errno
import lzma
import stat
import struct
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import cast
from zipfile import BadZipFile, ZipFile, ZipInfo

from connector.content.decoding import decode
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.errors import EncryptedError, ParseError, UnsupportedError
from connector.parsers.archive.zip_names import entry_names
from connector.parsers.archive.zip_salvage import salvage
from connector.parsers.base import Input
from connector.parsers.members import DamageError, MemberCounter, member_name, summary

_ENCRYPTED = 0x1
_AES = 99
_UNIX = 3
_LONGEST_END = 65_535 + 22 + 20 + 56  # the comment, the end record, and ZIP64's locator and end record
_NOT_FILES = frozenset({stat.S_IFLNK, stat.S_IFCHR, stat.S_IFBLK, stat.S_IFSOCK, stat.S_IFDIR})


def unpack_zip(source: Input, out: XhtmlWriter, metadata: Metadata, charset: str | None) -> None:
    counter = MemberCounter(source)
    counter.entries(_declared_entries(source.path))
    try:
        archive = ZipFile(source.path)
    except (BadZipFile, ValueError, NotImplementedError) as error:
        count = salvage(source, out, charset)
        raise DamageError(f"the archive is damaged or incomplete; files recovered from it: {count:,}") from error
    with archive, ExitStack() as stack:
        metadata.add("comment", decode(archive.comment, charset))
        members = []
        failures: list[tuple[str, ParseError]] = []
        for index, (entry, stored) in enumerate(
            zip(archive.infolist(), entry_names(archive.infolist(), charset), strict=True)
        ):
            if _is_file(entry, stored) and (name := member_name(stored)):
                if excess := counter.excess(entry.file_size):
                    failures.append((name, excess))
                else:
                    counter.member(entry.file_size)
                    members.append((index, name))
        reader, total = _Reader(archive, source, stack), len(members) + len(failures)
        for index, name in members:
            try:
                reader.embed(index, name, out, metadata)
            except (DamageError, EncryptedError, UnsupportedError) as error:
                failures.append((name, error))
    if failures:
        raise summary(failures, total)


def _declared_entries(path: Path) -> int:
    """The count in the ZIP64 end record, since loading millions of entries takes gigabytes. Without one it is small."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - _LONGEST_END))
        tail = file.read()
    record = tail.rfind(b"PK\x05\x06") - 20 - 56
    if record < 0 or not tail.startswith(b"PK\x06\x06", record):
        return 0
    return int(struct.unpack_from("<Q", tail, record + 32)[0])


def _is_file(entry: ZipInfo, name: str) -> bool:
    """What `zip` read from a pipe has a pipe's mode, but holds data."""
    kind = stat.S_IFMT(entry.external_attr >> 16) if entry.create_system == _UNIX else 0
    empty_pipe = kind == stat.S_IFIFO and not entry.file_size
    return not (name.endswith(("/", "\\")) or kind in _NOT_FILES or empty_pipe)


@contextmanager
def _unpacking() -> Iterator[None]:
    """Translates what `zipfile`, its fork `pyzipper` and their decompressors raise about one member."""
    try:
        yield
    except NotImplementedError as error:
        raise UnsupportedError("unsupported compression", "pack the archive again with Deflate") from error
    except MemoryError as error:  # an LZMA member says how much its dictionary takes
        raise UnsupportedError("too much memory needed", limits=["memory_mb"]) from error
    except (EOFError, OSError, RuntimeError, ValueError, struct.error, zlib.error, lzma.LZMAError) as error:
        if getattr(error, "errno", None) not in {None, errno.EINVAL}:  # EINVAL is a seek to before the start
            raise
        raise DamageError("damaged") from error
    except Exception as error:
        if type(error).__name__ != BadZipFile.__name__:
            raise
        raise DamageError("damaged") from error


class _Reader:
    def __init__(self, archive: ZipFile, source: Input, stack: ExitStack) -> None:
        self._archive = archive
        self._path = source.path
        self._stack = stack
        self._passwords = list(dict.fromkeys(key for text in source.passwords for key in _spellings(text)))

    def embed(self, index: int, name: str, out: XhtmlWriter, metadata: Metadata) -> None:
        entry = self._archive.infolist()[index]
        if not entry.flag_bits & _ENCRYPTED:
            with _unpacking(), self._archive.open(entry) as stream:
                out.embed(name, stream)
            return
        archive = self._aes_archive if entry.compress_type == _AES else self._archive
        for password in self._passwords:
            # One wrong password in 256 passes the first check, and only shows as damage.
            with suppress(DamageError):
                with _unpacking(), archive.open(archive.infolist()[index], pwd=password) as stream:
                    out.embed(name, stream)
                self._passwords.sort(key=password.__ne__)
                metadata.add("encrypted", "true")
                return
        raise EncryptedError("encrypted")

    @cached_property
    def _aes_archive(self) -> ZipFile:
        from pyzipper import AESZipFile

        with _unpacking():
            return cast(ZipFile, self._stack.enter_context(AESZipFile(self._path)))


def _spellings(password: str) -> Iterator[bytes]:
    """The format does not say how a password is encoded, and Windows programs use their code page."""
    for charset in ("utf-8", "cp850", "cp1252", "cp866", "cp1251"):
        with suppress(UnicodeEncodeError):
            yield password.encode(charset)
