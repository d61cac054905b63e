"""The text that a browser shows for HTML."""

import re
from collections.abc import Callable, Iterable, Mapping
from html import escape
from typing import Any, Protocol, cast
from xml.sax.handler import ContentHandler
from xml.sax.xmlreader import AttributesImpl

from lxml import etree

from connector.content.elements import HEADING_TAGS
from connector.content.handler import INLINE_TAGS
from connector.content.metadata import Metadata
from connector.content.sections import Sections
from connector.errors import TooLargeError
from connector.parsers.markup.properties import add_property

MAX_DEPTH = 20_000
"""How many elements may be open at once. Old pages leave a `font` open on every line."""

_MAX_FRAME_DEPTH = 10
_LONGEST_LINE = 1_000_000
_BLOCKS = HEADING_TAGS | frozenset(
    "address article aside blockquote body br button caption center dd details dialog dir div dl dt fieldset "  # noqa: SIM905
    "figcaption figure footer form header hgroup hr iframe legend li listing main menu nav ol optgroup option p "
    "plaintext pre rt section select summary table text textarea tr ul xmp".split()
)
_APART = frozenset({"td", "th", "label"})
_PREFORMATTED = frozenset({"pre", "textarea", "listing", "xmp", "plaintext"})
# What is inside the last three is for browsers without frames or plug-ins.
_UNSEEN = frozenset({"script", "style", "template", "title", "rp", "iframe", "noframes", "noembed"})
_SHOWN_INPUTS = frozenset({"text", "search", "email", "tel", "url", "number", "date", "submit", "button", "reset"})
_SPACES = re.compile(r"[ \t\r\n\f]+")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)


class Target(Protocol):
    """Takes the elements and the text of a page's visible part."""

    def start(self, tag: str, attributes: Mapping[str, str], /) -> None: ...
    def end(self, tag: str, /) -> None: ...
    def data(self, text: str, /) -> None: ...
    def close(self) -> None: ...


def write_html(html: str, flow: Sections) -> None:
    """Write the visible text into a flow."""
    read_html([html], VisibleText(flow), Metadata())


def html_text(html: str) -> str:
    """The visible text, a line for each block."""
    parts: list[str] = []
    flow = Sections(lambda section: parts.append(section.text), size=2 * len(html) + 2)
    write_html(html, flow)
    flow.cut()
    return "\n".join(parts)


def read_html(chunks: Iterable[str], target: Target, metadata: Metadata, frame_depth: int = 0) -> None:
    """Send the visible part of HTML in any state to a target, and its properties to `metadata`. No tree is built."""
    _feed(chunks, _HtmlTarget(target, metadata, frame_depth), is_xml=False)


def read_xml_leniently(chunks: Iterable[str], target: Target, metadata: Metadata) -> None:
    """As `read_html`, for XML of any vocabulary and in any state."""
    _feed(chunks, _XmlTarget(target, metadata, 0), is_xml=True)


def _feed(chunks: Iterable[str], browser: "_HtmlTarget", *, is_xml: bool) -> None:
    parser = etree.HTMLParser(target=cast(Any, browser), encoding="utf-8", huge_tree=True)
    parser.feed(b" ")  # lxml refuses a document without any bytes
    for chunk in chunks:
        is_xml = is_xml or chunk.startswith("<?xml")
        text = _CDATA.sub(lambda section: escape(section[1]), chunk) if is_xml else chunk
        parser.feed(text.replace("\0", "").encode("utf-8", "replace"))
    parser.close()


class _HtmlTarget:
    """Takes lxml's events, and passes on those of what is shown, with white space collapsed as browsers do."""

    def __init__(self, target: Target, metadata: Metadata, frame_depth: int) -> None:
        self._target = target
        self._metadata = metadata
        self._frame_depth = frame_depth
        self._title: list[str] | None = None
        self._titled = False
        self._depth = self._unseen = self._preformatted = self._drawings = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise TooLargeError(f"its elements nest over {MAX_DEPTH:,} deep", "close its tags, or read it as text")
        if not self._unseen:
            self._target.start(tag, attributes)
            if attributes:
                self._read_attributes(tag, attributes)
            if tag == "title" and not self._drawings and not self._titled:
                self._title = []
        self._count(tag, 1)

    def end(self, tag: str) -> None:
        self._depth -= 1
        self._count(tag, -1)
        if not self._unseen:
            self._target.end(tag)
            if self._title is not None:
                title = " ".join("".join(self._title).split())
                self._metadata.set("title", title, *self._metadata.get_all("title"))  # ahead of any `meta` element's
                self._title, self._titled = None, True

    def data(self, text: str) -> None:
        if not self._unseen:
            self._target.data((text if self._preformatted else _SPACES.sub(" ", text)).replace("\xad", ""))
        elif self._title is not None:
            self._title.append(text)

    def close(self) -> None:
        self._target.close()

    def _count(self, tag: str, step: int) -> None:
        if tag in _UNSEEN:
            self._unseen += step
        elif tag in _PREFORMATTED:
            self._preformatted += step
        elif tag == "svg":
            self._drawings += step

    def _read_attributes(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "html":
            self._metadata.add("language", attributes.get("lang") or attributes.get("xml:lang"))
        elif tag == "meta":
            name = attributes.get("name") or attributes.get("property") or attributes.get("http-equiv")
            add_property(self._metadata, name or "", attributes.get("content", ""))
        elif tag in {"img", "area"} and (description := attributes.get("alt")):
            self.data(f" {description} ")
        elif tag == "input" and attributes.get("type", "text").lower() in _SHOWN_INPUTS:
            self.data(f" {attributes.get('value') or attributes.get('placeholder', '')} ")
        elif tag == "iframe" and (document := attributes.get("srcdoc")):
            if self._frame_depth >= _MAX_FRAME_DEPTH:
                raise TooLargeError(f"its inline frames nest over {_MAX_FRAME_DEPTH} deep", "read it as text")
            read_html([document], self._target, Metadata(), self._frame_depth + 1)


class _XmlTarget(_HtmlTarget):
    """A browser would run the fields of a record together, and hide each `title`."""

    _KEPT = INLINE_TAGS | _BLOCKS | _APART | {"script", "style"}

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        super().start(tag if tag in self._KEPT else "div", attributes)

    def end(self, tag: str) -> None:
        super().end(tag if tag in self._KEPT else "div")


class Line:
    """The text of a block as it arrives. `write` gets it at the end, or in parts cut at a space if it is very long."""

    def __init__(self, write: Callable[[str], None]) -> None:
        self._write = write
        self._parts: list[str] = []
        self._length = 0

    def add(self, text: str) -> None:
        self._parts.append(text)
        self._length += len(text)
        if self._length > _LONGEST_LINE:
            whole = "".join(self._parts)
            end = max(whole.rfind(gap, -1000) for gap in " \n") + 1 or len(whole)
            self._parts, self._length = [whole[end:]], len(whole) - end
            self._write(whole[:end])

    def end(self) -> None:
        text = "".join(self._parts)
        self._parts, self._length = [], 0
        if text and not text.isspace():
            self._write(text)


class VisibleText:
    """A target that writes into a flow: blocks as lines, and table cells with tabs between them."""

    def __init__(self, flow: Sections) -> None:
        self._flow = flow
        self._line = Line(self._write)
        self._preformatted = 0
        self._in_heading = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in _APART:
            self._line.add(" ")
        elif tag in _BLOCKS:
            self._break(tag)
            self._in_heading = self._in_heading or tag in HEADING_TAGS
            self._preformatted += tag in _PREFORMATTED

    def end(self, tag: str) -> None:
        if tag in _APART:
            self._line.add(" " if tag == "label" else "\t")
        elif tag in _BLOCKS:
            self._break(tag)
            self._in_heading = self._in_heading and tag not in HEADING_TAGS
            self._preformatted -= tag in _PREFORMATTED

    def data(self, text: str) -> None:
        self._line.add(text)

    def close(self) -> None:
        self._break("body")

    def _break(self, tag: str) -> None:
        if self._in_heading and tag == "br":
            self._line.add(" ")
        else:
            self._line.end()

    def _write(self, text: str) -> None:
        if not self._preformatted:
            text = "\t".join([" ".join(cell.split()) for cell in text.split("\t")])
        if self._in_heading:
            self._flow.heading(text)
            self._in_heading = False  # a heading that was never closed ends with its first block
        else:
            self._flow.paragraph(text.strip("\n").rstrip())


class SaxEvents:
    """A target that passes the body's elements on to a SAX handler."""

    _OUTSIDE_BODY = frozenset({"html", "head", "body", "meta", "link", "title"})

    def __init__(self, handler: ContentHandler) -> None:
        self._handler = handler
        self._line_started = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag not in self._OUTSIDE_BODY:
            kept = {name: value for name, value in attributes.items() if re.fullmatch("class|data-[a-z-]+", name)}
            self._handler.startElement(tag, AttributesImpl(kept))
            self._line_started = self._line_started and tag not in _BLOCKS

    def end(self, tag: str) -> None:
        if tag not in self._OUTSIDE_BODY:
            self._handler.endElement(tag)
            self._line_started = self._line_started and tag not in _BLOCKS

    def data(self, text: str) -> None:
        if self._line_started or text != " ":
            self._handler.characters(text)
            self._line_started = True

    def close(self) -> None:
        """The document is ended by whoever started it."""
