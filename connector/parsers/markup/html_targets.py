"""What becomes of the visible part of HTML: blocks of text, or SAX events."""

import re
from collections.abc import Callable, Mapping
from xml.sax.handler import ContentHandler
from xml.sax.xmlreader import AttributesImpl

from connector.blocks.types import Block
from connector.content.elements import HEADING_TAGS, PREFORMATTED_TAGS, BlockReader
from connector.content.table_elements import is_hidden

BLOCK_TAGS = HEADING_TAGS | frozenset(
    "address article aside blockquote body br button caption center dd details dialog dir div dl dt fieldset "  # noqa: SIM905
    "figcaption figure footer form header hgroup hr iframe legend li listing main menu nav ol optgroup option p "
    "plaintext pre section select summary table tbody td text textarea tfoot th thead tr ul xmp".split()
)

_LONGEST_LINE = 1_000_000
_KEPT_ATTRIBUTE = re.compile("class|colspan|rowspan|start|value|role|data-[a-z-]+")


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
        if not self._parts:
            return
        text = "".join(self._parts)
        self._parts, self._length = [], 0
        if text and not text.isspace():
            self._write(text)


class VisibleText:
    """A target that emits headings, paragraphs, list items, code, notes and tables."""

    def __init__(self, emit: Callable[[Block], None]) -> None:
        self._blocks = BlockReader(emit)
        self._line = Line(self._write)
        self._preformatted = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in BLOCK_TAGS:
            self._line.end()
            self._blocks.start(tag, attributes)
            self._preformatted += tag in PREFORMATTED_TAGS
        elif tag == "label":
            self._line.add(" ")

    def end(self, tag: str) -> None:
        if tag in BLOCK_TAGS:
            self._line.end()
            self._blocks.end(tag)
            self._preformatted -= tag in PREFORMATTED_TAGS
        elif tag == "label":
            self._line.add(" ")

    def data(self, text: str) -> None:
        self._line.add(text)

    def close(self) -> None:
        self._line.end()
        self._blocks.flush()

    def _write(self, text: str) -> None:
        self._blocks.line(text.strip("\n").rstrip() if self._preformatted else " ".join(text.split()))


class SaxEvents:
    """A target that passes the body's elements on to a SAX handler."""

    _OUTSIDE_BODY = frozenset({"html", "head", "body", "meta", "link", "title"})

    def __init__(self, handler: ContentHandler) -> None:
        self._handler = handler
        self._line_started = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag not in self._OUTSIDE_BODY:
            kept = {name: value for name, value in attributes.items() if _KEPT_ATTRIBUTE.fullmatch(name)}
            if tag in {"td", "th"} and is_hidden(attributes):
                kept["hidden"] = "hidden"
            self._handler.startElement(tag, AttributesImpl(kept))
            self._line_started = self._line_started and tag not in BLOCK_TAGS

    def end(self, tag: str) -> None:
        if tag not in self._OUTSIDE_BODY:
            self._handler.endElement(tag)
            self._line_started = self._line_started and tag not in BLOCK_TAGS

    def data(self, text: str) -> None:
        if self._line_started or text != " ":
            self._handler.characters(text)
            self._line_started = True

    def close(self) -> None:
        """The document is ended by whoever started it."""
