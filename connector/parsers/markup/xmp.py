"""XMP, the metadata packet of PDFs and pictures."""

from lxml import etree

from connector.content.metadata import Metadata
from connector.parsers.markup.zipped import parse_xml

_DC, _XMP = "{http://purl.org/dc/elements/1.1/}", "{http://ns.adobe.com/xap/1.0/}"
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_XMP_FIELDS = {
    f"{_DC}title": "title",
    f"{_DC}creator": "author",
    f"{_DC}subject": "keywords",
    f"{_DC}description": "subject",
    f"{_XMP}CreateDate": "created",
    f"{_XMP}ModifyDate": "date",
    f"{_XMP}CreatorTool": "creator_tool",
}


def add_xmp(packet: bytes, metadata: Metadata) -> None:
    """Fill the fields that are still empty."""
    try:
        root = parse_xml(packet.strip(b"\0 \r\n\t"))
    except etree.XMLSyntaxError:
        return
    for name, field in _XMP_FIELDS.items():
        if field not in metadata:
            for description in root.iter(f"{_RDF}Description"):
                metadata.add(field, description.get(name))
                for element in description.iterfind(name):
                    for item in list(element.iter(f"{_RDF}li")) or [element]:
                        metadata.add(field, item.text)
