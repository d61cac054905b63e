"""The text that a browser shows for HTML."""

import re
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any, Protocol, cast

from lxml import etree

from connector.blocks.structure import span_of
from connector.blocks.types import Block
from connector.content.elements import PREFORMATTED_TAGS
from connector.content.handler import INLINE_TAGS
from connector.content.inline import raised, ruby_reading, without_readings
from connector.content.metadata import Metadata
from connector.content.sections import Sections
from connector.content.table_elements import HIDDEN_BY_CLASS
from connector.errors import TooLargeError
from connector.parsers.markup.html_styles import CELL_TAGS, HiddenClasses
from connector.parsers.markup.html_targets import BLOCK_TAGS, VisibleText
from connector.parsers.markup.properties import add_property

MAX_DEPTH = 20_000
"""How many elements may be open at once. Old pages leave a `font` open on every line."""

_MAX_FRAME_DEPTH = 10
# What is inside the last three is for browsers without frames or plug-ins.
_UNSEEN = frozenset({"script", "style", "template", "title", "rp", "iframe", "noframes", "noembed"})
_COUNTED = _UNSEEN | PREFORMATTED_TAGS | {"svg"}
_WITH_READ_ATTRIBUTES = frozenset({"html", "meta", "img", "area", "input", "iframe"})
_SHOWN_INPUTS = frozenset({"text", "search", "email", "tel", "url", "number", "date", "submit", "button", "reset"})
_RUBY_TAGS = frozenset({"ruby", "rb", "rp", "rt", "rtc"})
_RAISING_STYLE = re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE)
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
    read_html([html], VisibleText(flow.block), Metadata())


def html_blocks(html: str) -> list[Block]:
    blocks: list[Block] = []
    read_html([html], VisibleText(blocks.append), Metadata())
    return blocks


def html_text(html: str) -> str:
    """The visible text, a line for each block."""
    return without_readings("\n".join(span_of(block).text for block in html_blocks(html)))[0].strip()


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
        self._classes = HiddenClasses()
        self._sheet: list[str] | None = None
        self._depth = self._unseen = self._preformatted = self._drawings = 0
        self._before = ""
        self._above: list[str] = []  # the text of a raised element or of a reading, until that ends
        self._above_depth = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise TooLargeError(f"its elements nest over {MAX_DEPTH:,} deep", "close its tags, or read it as text")
        if not self._unseen:
            if tag in BLOCK_TAGS:
                if self._above_depth:
                    self._end_above("")
                self._before = ""
                if tag in CELL_TAGS and "class" in attributes and self._classes.hides(tag, attributes["class"]):
                    attributes = {**attributes, "hidden": HIDDEN_BY_CLASS}
            elif tag == "style":
                self._sheet = self._classes.new_sheet(attributes)
            elif not self._above_depth and (tag in {"sup", "rt"} or _is_raised(attributes)):
                self._above_depth = self._depth
            self._target.start("span" if tag in _RUBY_TAGS else tag, attributes)
            if tag in _WITH_READ_ATTRIBUTES and attributes:
                self._read_attributes(tag, attributes)
            if tag == "title" and not self._drawings and not self._titled:
                self._title = []
        if tag in _COUNTED:
            self._count(tag, 1)

    def end(self, tag: str) -> None:
        if self._depth == self._above_depth:
            self._end_above(tag)
        self._depth -= 1
        if tag in _COUNTED:
            self._count(tag, -1)
            self._sheet = None
        if not self._unseen:
            self._target.end("span" if tag in _RUBY_TAGS else tag)
            if self._title is not None:
                title = " ".join("".join(self._title).split())
                self._metadata.set("title", title, *self._metadata.get_all("title"))  # ahead of any `meta` element's
                self._title, self._titled = None, True

    def data(self, text: str) -> None:
        if not self._unseen:
            is_plain = text.isprintable() and "  " not in text  # as most text is, and this costs less than a search
            shown = text if is_plain else (text if self._preformatted else _SPACES.sub(" ", text)).replace("\xad", "")
            if self._above_depth:
                self._above.append(shown)
            else:
                self._before = shown
                self._target.data(shown)
        elif self._title is not None:
            self._title.append(text)
        elif self._sheet is not None:
            self._sheet.append(text)

    def close(self) -> None:
        self._end_above("")
        self._target.close()

    def _end_above(self, tag: str) -> None:
        if text := "".join(self._above):
            self._target.data(ruby_reading(text) if tag == "rt" else raised(text, self._before))
            self._above = []
        self._above_depth = 0

    def _count(self, tag: str, step: int) -> None:
        if tag in _UNSEEN:
            self._unseen += step
        elif tag in PREFORMATTED_TAGS:
            self._preformatted += step
        else:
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


def _is_raised(attributes: Mapping[str, str]) -> bool:
    if not attributes:
        return False
    return bool(_RAISING_STYLE.search(attributes.get("style", ""))) or attributes.get("epub:type") == "noteref"


class _XmlTarget(_HtmlTarget):
    """A browser would run the fields of a record together, and hide each `title`."""

    _KEPT = INLINE_TAGS | BLOCK_TAGS | _RUBY_TAGS | {"label", "script", "style"}

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        super().start(tag if tag in self._KEPT else "div", attributes)

    def end(self, tag: str) -> None:
        super().end(tag if tag in self._KEPT else "div")
