"""XML of any vocabulary."""

from dataclasses import dataclass

from connector.content.decoding import read_text
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input, Parser


@dataclass(frozen=True)
class XmlParser(Parser):
    """The text and attribute values in sections, cut at the titles of chapters and by size. Broken XML is an error."""

    name = "xml"
    version = 2
    media_types = frozenset({"application/xml"})
    cost = 2

    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        from connector.parsers.markup.xml_text import write_xml

        with out.sections() as flow:
            write_xml(read_text(source.path), flow, metadata)
