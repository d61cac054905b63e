"""Archives and compressed files. They have no pages: each member is a file of its own."""

from dataclasses import dataclass

from connector.content.decoding import codec_name
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input, Parser


@dataclass(frozen=True)
class ZipParser(Parser):
    """`charset` is that of the names that are not Unicode; by default it is guessed."""

    name = "zip"
    media_types = frozenset({"application/zip"})
    cost = 2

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
    media_types = frozenset({"application/gzip", "application/x-bzip2", "application/x-xz"})
    cost = 2

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.archive.streams import unpack_compressed

        unpack_compressed(source, out)
