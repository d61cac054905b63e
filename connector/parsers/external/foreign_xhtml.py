"""The XHTML of another program, cut into pages."""

import re
from collections.abc import Mapping
from typing import Any, cast

from lxml import etree

from connector.content.handler import INLINE_TAGS, PageContentHandler
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.model import MB
from connector.parsers.markup.html_text import read_html

# Java's serializers write control characters and halves of surrogate pairs as references, which XML forbids.
_CONTROLS = re.compile(rb"&#(?:[0-8]|1[124-9]|2\d|3[01]|6553[45]);|[\x00-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")
_SURROGATES = re.compile(rb"(?:&#(?:5529[6-9]|55[3-9]\d\d|56\d\d\d|57[0-2]\d\d|573[0-3]\d|5734[0-3]);)+")
_HTML_ENTITY = re.compile(rb"&(?!amp;|lt;|gt;|quot;|apos;)\w+;")
_DECLARATION = re.compile(rb"\A\s*<\?xml[^>]*>")

_TYPED_KEYS = {
    "title": ("dc:title", "title"),
    "author": ("dc:creator", "meta:author", "author", "message-from"),
    "keywords": ("meta:keyword", "pdf:docinfo:keywords", "keywords"),
    "language": ("dc:language", "language"),
    "created": ("dcterms:created", "meta:creation-date", "creation-date", "creationdate"),
    "date": ("dcterms:modified", "meta:save-date", "last-modified", "moddate"),
    "creator_tool": ("xmp:creatortool", "extended-properties:application", "application-name", "generator"),
}
_TYPED_KEY_OF = {name: key for key, names in _TYPED_KEYS.items() for name in names}
_NOT_THE_FILES = ("x-tika:", "tk:", "x-parsed-by", "content-length", "content-type", "resourcename")


class _XhtmlTarget:
    """An lxml target that feeds a page handler, and keeps what the document's own head says."""

    def __init__(self, handler: PageContentHandler) -> None:
        self.fields = Metadata()
        self._handler = handler
        self._open: list[str] = []
        self._title = ""
        self._in_line = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._open.append(name := tag.rpartition("}")[2])
        self._in_line &= name in INLINE_TAGS
        if self._open == ["html", "head", "meta"] and (key := attributes.get("name")):
            self.fields.add(key, attributes.get("content"))
        # libxml2 leaves HTML5's elements in a head that was not closed, so only its title is hidden.
        self._handler.startElement("span" if name == "head" else name, attributes)

    def data(self, text: str) -> None:
        if self._open == ["html", "head", "title"]:
            self._title += text
        elif self._in_line or not text.isspace():  # not the indentation between blocks
            self._in_line = True
            self._handler.characters(text)

    def end(self, tag: str) -> None:
        if self._open == ["html", "head", "title"]:
            self.fields.add("title", self._title)
        self._in_line &= self._open[-1] in INLINE_TAGS
        self._handler.endElement(self._open.pop())

    def close(self) -> None:
        pass


class _Ignore:
    def close(self) -> None:
        pass


def split_xhtml(data: bytes, handler: PageContentHandler, out: XhtmlWriter, metadata: Metadata) -> None:
    """Write the pages that the handler finds in a UTF-8 document. One that is not well-formed is read as HTML."""
    data = _SURROGATES.sub(_join_surrogates, _CONTROLS.sub(b" ", _DECLARATION.sub(b"", data)))
    relay = _XhtmlTarget(handler)
    if not _HTML_ENTITY.search(data) and _is_well_formed(data):
        _read_xml(data, relay)
    else:
        read_html([data.decode(errors="replace")], relay, relay.fields)
    _map_fields(relay.fields, metadata)
    handler.endDocument()
    for page in handler.pages:
        out.copy_page(page)


def _read_xml(data: bytes, target: object) -> None:
    parser = etree.XMLParser(target=cast(Any, target), no_network=True, huge_tree=True)
    for start in range(0, len(data), MB):
        parser.feed(data[start : start + MB])
    parser.close()


def _is_well_formed(data: bytes) -> bool:
    try:
        _read_xml(data, _Ignore())
    except etree.XMLSyntaxError:
        return False
    return True


def _join_surrogates(run: re.Match[bytes]) -> bytes:
    halves = "".join(chr(int(number)) for number in re.findall(rb"\d+", run[0]))
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def _map_fields(fields: Metadata, metadata: Metadata) -> None:
    """The names are Apache Tika's, and those of HTML."""
    for name in fields:
        if not name.lower().startswith(_NOT_THE_FILES):
            for value in fields.get_all(name):
                key = _TYPED_KEY_OF.get(name.lower(), name)
                for part in re.split("[,;]", value) if key == "keywords" else [value]:
                    metadata.add(key, part)
    if (latitude := fields.get("geo:lat")) and (longitude := fields.get("geo:long")):
        metadata.add("location", f"{latitude},{longitude}")
