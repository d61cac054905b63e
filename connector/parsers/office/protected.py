"""Password-protected Office files whose name does not say what they hold."""

from dataclasses import dataclass

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input, Parser


@dataclass(frozen=True)
class ProtectedParser(Parser):
    """Only the decrypted bytes tell a document from a workbook or a presentation, so they are handed on as a member."""

    name = "protected"
    media_types = frozenset({"application/x-tika-ooxml-protected"})
    cost = 2

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.office.encryption import decrypted

        with decrypted(source, metadata) as plain, plain.open("rb") as stream:
            out.embed("decrypted", stream)
