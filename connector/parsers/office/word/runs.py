"""Reading the inside of a paragraph."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Protocol

from connector.parsers.office.word.equations import equation_lines, equation_text
from connector.parsers.office.word.fields import Fields
from connector.parsers.office.word.fonts import OBJECT, Font
from connector.parsers.office.word.model import (
    COLUMN_BREAK,
    PAGE_BREAK,
    Aside,
    Block,
    Float,
    Paragraph,
    ParagraphFormat,
    Picture,
)
from connector.parsers.office.word.shapes import area, placement
from connector.parsers.office.word.styles import Properties, Styles, run_properties
from connector.parsers.office.word.wordml import MC, OFF, Element, M, W, child, chosen_branch

_RUN, _TEXT, _FORMAT, _MARKER = W + "r", W + "t", W + "rPr", W + "lastRenderedPageBreak"
_UNSEEN = frozenset(W + name for name in ("pPr", "del", "moveFrom", "sdtPr", "sdtEndPr", "proofErr", "bookmarkEnd"))
_CHARACTERS = {W + "tab": "\t", W + "ptab": "\t", W + "cr": "\n", W + "noBreakHyphen": "-"}
_BREAKS = {"page": PAGE_BREAK, "column": COLUMN_BREAK}
_SHAPES = frozenset({W + "drawing", W + "pict", W + "object"})
_REFERENCES = {W + f"{kind}Reference": kind for kind in ("footnote", "endnote", "comment")}
_SYMBOL_FONT = dict(
    zip(
        "ABGDEZHQIKLMNXOPRSTUFCYWabgdezhqiklmnxoprstufcyw£³´¸¹®¬ÒÓÔ¥»·Öå",
        "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩαβγδεζηθικλμνξοπρστυφχψω≤≥×÷≠→←®©™∞≈•√∑",
        strict=True,
    )
)


@dataclass
class Look:
    """A paragraph's format, with the fonts of the runs that were met under it."""

    format: ParagraphFormat
    inherited: Properties
    styles: Styles
    fonts: dict[Properties, Font | None] = field(default_factory=dict)

    def font(self, direct: Properties = ()) -> Font | None:
        """`None` for hidden text."""
        try:
            return self.fonts[direct]
        except KeyError:
            found = self.fonts[direct] = self.styles.font(self.inherited, direct)
            return found

    def shown_font(self, direct: Properties = ()) -> Font:
        found = self.font(direct) or self.font((*direct, ("vanish", "0")))
        assert found
        return found


class Story(Protocol):
    """What a paragraph needs from the text around it."""

    fields: Fields

    def blocks(self, elements: Iterable[Element]) -> list[Block]: ...
    def shape_contents(self, shape: Element) -> tuple[list[Block], list[str]]: ...
    def note(self, kind: str, key: str | None, numbered: bool) -> tuple[str, list[Block]]: ...


class Runs:
    """Collects one paragraph's text. After a dropped capital, or a deleted or hidden pilcrow, it goes on."""

    def __init__(self, story: Story, look: Look, mark: Font) -> None:
        self.paragraph = Paragraph(look.format, mark)
        self.look = look
        self.length = 0
        self._story = story
        self._fields = story.fields
        self._parts: list[str] = []

    def finish(self) -> Paragraph:
        self.paragraph.text = "".join(self._parts)
        return self.paragraph

    def add(self, text: str, font: Font) -> None:
        if not text:
            return
        self._parts.append(text)
        self.length += len(text)
        spans = self.paragraph.spans
        if spans and spans[-1][1] is font:
            spans[-1] = (self.length, font)
        else:
            spans.append((self.length, font))

    def add_label(self, label: str, font: Font) -> None:
        if not self.length:
            self.add(label, font)
            self.paragraph.label_length = self.length

    def go_on(self, look: Look, mark: Font) -> None:
        """Joined paragraphs have the format of the last. A dropped capital does not make its line taller."""
        if self.paragraph.format.framed and self.length:
            self.paragraph.spans = [(self.length, mark)]
        self.look, self.paragraph.format, self.paragraph.mark = look, look.format, mark

    def read(self, parent: Iterable[Element]) -> None:
        """Anything unknown is looked into: links, insertions, smart tags and content controls all wrap runs."""
        for element in parent:
            tag = element.tag
            if tag == _RUN:
                self._run(element)
            elif tag not in _UNSEEN:
                _HANDLERS.get(tag, Runs.read)(self, element)

    def _run(self, run: Element, direct: Properties = ()) -> None:
        fields = self._fields
        for element in run:
            tag = element.tag
            if tag == _FORMAT:
                direct = run_properties(element)
            elif tag == _TEXT:
                if (text := element.text) and not fields.hiding and (font := self.look.font(direct)):
                    self.add(text.replace("\n", " "), font)
                    if fields.open:
                        fields.result(text)
            elif tag == _MARKER:
                self.paragraph.markers.append(self.length)
            elif tag == W + "instrText":
                fields.code(element.text or "")
            elif tag == W + "fldChar":
                self._show(fields.character(element), direct)
            elif not fields.hiding and (font := self.look.font(direct)):
                self._special(element, direct, font)

    def _special(self, element: Element, direct: Properties, font: Font) -> None:
        tag = element.tag
        if tag in _CHARACTERS:
            self.add(_CHARACTERS[tag], font)
        elif tag == W + "br":
            self.add(_BREAKS.get(element.get(W + "type", ""), "\n"), font)
        elif tag in _SHAPES:
            self._shape(element, font)
        elif tag in _REFERENCES:
            self._reference(element, font)
        elif tag == W + "sym":
            self.add(_symbol(element), font)
        elif tag == MC + "AlternateContent" and (branch := chosen_branch(element)) is not None:
            self._run(branch, direct)
        elif tag == W + "ruby" and (base := child(element, "rubyBase")) is not None:
            self.read(base)
            if (reading := child(element, "rt")) is not None:
                self.paragraph.readings.append((self.length, "".join(run.text or "" for run in reading.iter(_TEXT))))
        elif tag in _HANDLERS:
            _HANDLERS[tag](self, element)

    def _show(self, text: str, direct: Properties = ()) -> None:
        if text and (font := self.look.font(direct)):
            self.add(text, font)

    def _attach(self, blocks: list[Block], footnote: bool = False) -> None:
        if blocks:
            self.paragraph.asides.append(Aside(self.length, blocks, footnote))

    def _object(self, width: float, height: float, font: Font) -> None:
        self.paragraph.objects.append((self.length, width, height))
        self.add(OBJECT, font)

    def _shape(self, element: Element, font: Font) -> None:
        blocks, pictures = self._story.shape_contents(element)
        self._attach(blocks)
        self.paragraph.pictures += (Picture(self.length, part, area(element) / len(pictures)) for part in pictures)
        place = placement(element)
        if isinstance(place, Float):
            self.paragraph.floats.append(place)
        elif place:
            self._object(*place, font)

    def _reference(self, element: Element, font: Font) -> None:
        kind = _REFERENCES[element.tag]
        label, blocks = self._story.note(kind, element.get(W + "id"), element.get(W + "customMarkFollows", "0") in OFF)
        self._attach(blocks, footnote=kind == "footnote")
        self.add(label, font)

    def _bookmark(self, element: Element) -> None:
        self.paragraph.bookmarks.append((self.length, element.get(W + "name", "")))

    def _link(self, element: Element) -> None:
        start = self.length
        self.read(element)
        self.paragraph.links.append((start, self.length))

    def _simple_field(self, element: Element) -> None:
        self._fields.begin(element.get(W + "instr", ""))
        self._show(self._fields.separate())
        self.read(element)
        self._show(self._fields.end())

    def _equation(self, element: Element) -> None:
        font = self.look.shown_font()
        if next(element.iter(_MARKER), None) is not None:
            self.paragraph.markers.append(self.length)
        if (lines := equation_lines(element)) > 1:
            self._object(0.0, lines * font.size, font)
        self._show(equation_text(element))

    def _alternatives(self, element: Element) -> None:
        if (branch := chosen_branch(element)) is not None:
            self.read(branch)

    def _misplaced_block(self, element: Element) -> None:
        """Some generators put a table or a paragraph inside a paragraph, and Word shows it."""
        self._attach(self._story.blocks([element]))


_HANDLERS: dict[str, Callable[[Runs, Element], None]] = {
    W + "bookmarkStart": Runs._bookmark,
    W + "hyperlink": Runs._link,
    W + "fldSimple": Runs._simple_field,
    M + "oMath": Runs._equation,
    M + "oMathPara": Runs._equation,
    MC + "AlternateContent": Runs._alternatives,
    W + "tbl": Runs._misplaced_block,
    W + "p": Runs._misplaced_block,
    W + "altChunk": Runs._misplaced_block,
    _RUN: Runs._run,
}


def _symbol(element: Element) -> str:
    """A symbol font's characters are stored from U+F000. Only the font called Symbol holds letters."""
    try:
        code = int(element.get(W + "char", ""), 16) & 0xFFFF
    except ValueError:
        return ""
    if element.get(W + "font") == "Symbol":
        return _SYMBOL_FONT.get(chr(code & 0xFF), chr(max(code & 0xFF, 0x20)))
    return chr(code) if 0xFF < code < 0xD800 else "•"
