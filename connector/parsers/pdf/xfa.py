"""The text of a dynamic XFA form. Its PDF pages hold only a request to open it in Adobe Reader."""

from collections.abc import Iterator

from lxml import etree

from connector.errors import ParseError
from connector.parsers.markup.zipped import parse_xml
from connector.parsers.pdf.opening import RESTORE


def form_text(packets: bytes) -> Iterator[str]:
    """The template's captions and fixed text, and then the values filled in."""
    try:
        root = parse_xml(packets)
    except etree.XMLSyntaxError as error:
        raise ParseError("the PDF's XFA form is damaged", RESTORE) from error
    for template in root.iterfind("{*}template"):
        for value in template.iter("{*}value"):
            for content in value.iterchildren("{*}text", "{*}exData"):
                yield " ".join(" ".join(map(str, content.itertext())).split())
    for data in root.iterfind("{*}datasets/{*}data"):
        for element in data.iter():
            if not str(element.get("{http://www.xfa.org/schema/xfa-data/1.0/}contentType")).startswith("image/"):
                yield (element.text or "").strip()
            yield (element.tail or "").strip()
