"""Archives and compressed files. They have no pages: each member is a file of its own."""

from dataclasses import dataclass
from importlib import import_module

from cachetools.func import ttl_cache

from connector.content.decoding import codec_name
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input, Parser
from connector.parsers.optional import OptionalParser


@dataclass(frozen=True)
class ZipParser(Parser):
    """`charset` is that of the names that are not Unicode; by default it is detected."""

    name = "zip"
    media_types = frozenset({"application/zip"})
    cost = 2
    version = 2

    charset: str | None = None

    def __post_init__(self) -> None:
        if self.charset is not None and not codec_name(self.charset):
            raise ValueError(f"unknown charset {self.charset!r}: use a name such as utf-8, cp866 or shift_jis")

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.archive.zip import unpack_zip

        unpack_zip(source, out, metadata, self.charset)


@dataclass(frozen=True)
class TarParser(Parser):
    name = "tar"
    media_types = frozenset({"application/x-tar"})
    cost = 2

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.archive.streams import unpack_tar

        unpack_tar(source, out)


@dataclass(frozen=True)
class CompressedParser(Parser):
    """One compressed file. If that is a TAR archive, its members are the members."""

    name = "compressed"
    media_types = frozenset({"application/gzip", "application/x-bzip2", "application/x-xz", "application/zstd"})
    cost = 2

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.archive.streams import unpack_compressed

        unpack_compressed(source, out)


@dataclass(frozen=True)
class LibarchiveParser(OptionalParser):
    """7z and RAR archives."""

    name = "libarchive"
    media_types = frozenset({"application/x-7z-compressed", "application/x-rar-compressed"})
    cost = 3

    def unavailable(self) -> str | None:
        return _missing_libarchive()

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.archive.libarchive_formats import unpack

        unpack(source, out)


@ttl_cache(ttl=10)
def _missing_libarchive() -> str | None:
    """A search for the library that finds nothing runs several programs, so it is not repeated for every file."""
    try:
        import_module("libarchive")
    except ImportError:
        return "pip install libarchive-c"
    except (OSError, AttributeError):  # the binding finds no library, or none of its functions
        return "apt install libarchive13, or dnf install libarchive"
    return None
