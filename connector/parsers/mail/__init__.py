"""Mail: a message is a page, and what is attached to it is a file of its own."""

from dataclasses import dataclass

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input, Parser
from connector.parsers.optional import OptionalParser, missing_module


@dataclass(frozen=True)
class EmlParser(Parser):
    name = "eml"
    version = 2
    media_types = frozenset({"message/rfc822", "message/x-emlx"})
    cost = 2

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.mail.eml import read_eml

        read_eml(source.path.read_bytes(), source.limits).write(out, metadata)


@dataclass(frozen=True)
class MsgParser(Parser):
    """Outlook's messages, appointments, tasks, notes and contacts, saved as files or sent as `winmail.dat`."""

    name = "msg"
    media_types = frozenset({"application/vnd.ms-outlook", "application/vnd.ms-tnef"})
    cost = 3
    version = 2

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.mail.msg import read_msg

        read_msg(source).write(out, metadata)


@dataclass(frozen=True)
class MboxParser(Parser):
    name = "mbox"
    media_types = frozenset({"application/mbox"})
    cost = 2

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.mail.mbox import embed_messages

        embed_messages(source.path, out)


@dataclass(frozen=True)
class PstParser(OptionalParser):
    """Outlook's data files, PST and OST. Each item is a member: a MSG file under the path of its folder."""

    name = "pst"
    media_types = frozenset({"application/vnd.ms-outlook-pst"})
    cost = 5

    def unavailable(self) -> str | None:
        return missing_module("pypff", "libpff-python")

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.mail.pst import embed_items

        embed_items(source, out)


@dataclass(frozen=True)
class MhtmlParser(Parser):
    """A web page or Office document saved as one file, in the format of a mail."""

    name = "mhtml"
    version = 2
    media_types = frozenset({"multipart/related"})
    cost = 2

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.mail.mhtml import write_mhtml

        write_mhtml(source, out, metadata)
