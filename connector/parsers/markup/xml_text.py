"""The text of XML whose vocabulary is not known.

Expat reads it rather than lxml, because it can pass over an entity that only an outside DTD defines while staying
strict about everything else. It opens nothing by itself.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html.entities import html5, name2codepoint
from itertools import chain
from xml.parsers import expat

from connector.content.elements import HEADING_TAGS
from connector.content.handler import INLINE_TAGS
from connector.content.metadata import Metadata
from connector.content.sections import Sections
from connector.errors import ParseError, TooLargeError
from connector.parsers.markup.html_targets import Line
from connector.parsers.markup.html_text import html_text
from connector.parsers.markup.properties import add_property

MAX_DEPTH = 1000
MAX_EXPANSION = 10
"""How many times its own size a document's text may be, beyond the first million characters."""

_INLINE = INLINE_TAGS | {"emphasis", "hi", "ph", "tspan"}
_PARAGRAPHS = frozenset({"p", "para", "text:p", "w:p"})
_WORD_GAPS = frozenset({"w:p", "w:tab", "w:br", "w:cr"})
# Scripts, styles, settings, field codes, and the pictures of FictionBook, flat ODF and Word 2003 XML.
_UNSEEN = frozenset({"script", "style", "stylesheet", "settings", "instrtext", "binary", "binary-data", "bindata"})
_CODE_HOLDERS = frozenset({"svg", "html", "fictionbook"})
# Under these roots, attributes hold geometry and formatting rather than data.
_LAYOUT_ROOTS = _CODE_HOLDERS | {"office:document", "w:worddocument", "w:document", "pkg:package", "workbook"}
_PLUMBING = re.compile(r"xmlns(:|$)|xsi:|xml:|class$|style$")
_DIVISION = re.compile(r"(ref)?sect(ion|\d)?|chapter|part|appendix|preface|article|topic|concept|task|reference")
_CODE = re.compile(r"[{=]|\w\(")
_ESCAPED_HTML = re.compile(r"</(?:p|a|b|i|em|strong|div|span|li|td|h\d)>|<br ?/?>|<img ", re.IGNORECASE)
# The declaration has done its job once the text is decoded, and `standalone` in it would rule out the stand-in DTD.
_DECLARATION = re.compile(r"\A\s*(?:<\?xml\s[^>]*\?>)?")
_NAMED_ENTITY = re.compile(r"&(?!amp;|lt;|gt;|quot;|apos;)\w+;")
_HTML_DTD = "".join(f'<!ENTITY {name} "&#{code};">' for name, code in name2codepoint.items() if code > 127)
_AMPLIFICATION = 43  # XML_ERROR_AMPLIFICATION_LIMIT_BREACH


def write_xml(chunks: Iterator[str], flow: Sections, metadata: Metadata) -> None:
    """Write the text into a flow, and the title and Dublin Core elements into `metadata`."""
    first = next(chunks)
    start = _DECLARATION.sub("", first, count=1)
    skipped_lines = first.count("\n", 0, len(first) - len(start))
    reader = _Reader(flow, metadata)
    parser = _parser(reader, html_entities=bool(_NAMED_ENTITY.search(start)))
    try:
        for chunk in chain([start], chunks):
            reader.allowance += MAX_EXPANSION * len(chunk)
            parser.Parse(chunk, False)
        parser.Parse("", True)
    except expat.ExpatError as error:
        if error.code == _AMPLIFICATION:
            raise _expands_too_far() from error
        reader.end_line()
        flow.cut()
        raise ParseError(
            f"it is not well-formed XML: {expat.ErrorString(error.code)} on line {error.lineno + skipped_lines}",
            "repair it, or add a fallback rule with the parsers xml, html and text",
        ) from error


def _expands_too_far() -> TooLargeError:
    return TooLargeError(f"its entities expand to over {MAX_EXPANSION} times its size", "write the entities out")


def _parser(reader: "_Reader", *, html_entities: bool) -> expat.XMLParserType:
    def outside_entity(context: str | None, *_: str | None) -> int:
        """HTML's entities stand in for any outside DTD, and nothing does for an outside file."""
        nonlocal html_entities
        if context is None:
            parser.ExternalEntityParserCreate(None).Parse(_HTML_DTD if html_entities else "", True)
            html_entities = False
        return 1

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.UseForeignDTD(True)
    parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_ALWAYS)
    parser.ExternalEntityRefHandler = outside_entity
    parser.SkippedEntityHandler = lambda name, _: reader.data(html5.get(f"{name};", " "))
    parser.StartElementHandler = reader.start
    parser.EndElementHandler = reader.end
    parser.CharacterDataHandler = reader.data
    return parser


def _is_inline(tag: str) -> bool:
    """Whether a word can go on across this element's tags."""
    return tag not in _WORD_GAPS if tag.startswith("w:") else tag.rpartition(":")[2] in _INLINE


@dataclass(slots=True)
class _Element:
    """`mixed` says that it has text of its own, so that its children are part of a sentence."""

    name: str
    unseen: bool = False
    heading: bool = False
    property: str | None = None
    mixed: bool = False


class _Reader:
    """Writes a line for each element that is not inside a sentence."""

    def __init__(self, flow: Sections, metadata: Metadata) -> None:
        self.allowance = 1_000_000
        self._flow = flow
        self._metadata = metadata
        self._open = [_Element("")]
        self._line = Line(self._write)
        self._values: list[str] = []
        self._layout = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) > MAX_DEPTH:
            raise TooLargeError(f"its elements nest over {MAX_DEPTH:,} deep", "flatten it, or read it as text")
        parent, tag = self._open[-1], tag.lower()
        name = tag.rpartition(":")[2]
        if len(self._open) == 1:
            self._layout = tag in _LAYOUT_ROOTS or name in _CODE_HOLDERS
            self._metadata.add("language", attributes.get("xml:lang"))
        element = self._element(tag, name, parent)
        if element.heading:
            self._line.end()  # the division's attribute values wait, so that they join its own section
        elif not parent.mixed and not parent.heading:
            self.end_line()
        elif not _is_inline(tag):
            self._line.add(" ")
        self._open.append(element)
        if attributes and not self._layout:
            self._values += [value for key, value in attributes.items() if not _PLUMBING.match(key)]

    def end(self, tag: str) -> None:
        parent, inline = self._open[-2], _is_inline(tag.lower())
        if parent.mixed or parent.heading:
            self._line.add("" if inline else " ")
        elif not inline or len(self._open) == 2:
            self.end_line()
        self._open.pop()

    def data(self, text: str) -> None:
        self.allowance -= len(text)
        if self.allowance < 0:
            raise _expands_too_far()
        element = self._open[-1]
        if not element.unseen:
            self._line.add(text)
            element.mixed = element.mixed or not text.isspace()

    def end_line(self) -> None:
        self._line.end()
        if any(self._values):
            self._flow.paragraph(" ".join(self._values))
        self._values.clear()

    def _write(self, text: str) -> None:
        text = html_text(text) if "<" in text and _ESCAPED_HTML.search(text) else " ".join(text.split())
        element = self._open[-1]
        if element.name in {"script", "style"} and _CODE.search(text):  # elsewhere, `<style>casual</style>` is data
            text = ""
        if element.property and not (element.property.endswith("title") and "title" in self._metadata):
            add_property(self._metadata, element.property, text)
        if text and element.heading:
            self._flow.heading(text)
        elif text:
            self._flow.paragraph(text)

    def _element(self, tag: str, name: str, parent: _Element) -> _Element:
        depth = len(self._open)
        unseen = parent.unseen or (self._layout and name in _UNSEEN)
        element = _Element(name, unseen, mixed=parent.mixed or tag in _PARAGRAPHS)
        if tag.startswith(("dc:", "dcterms:")):
            element.property = tag
        elif name == "title" and (depth == 2 or (depth == 3 and parent.name.endswith(("info", "channel", "head")))):
            element.property = "title"
        is_title = name == "title" and (depth == 2 or bool(_DIVISION.fullmatch(parent.name)))
        element.heading = not parent.mixed and (is_title or name in HEADING_TAGS or tag == "text:h")
        return element
