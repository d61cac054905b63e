"""Fields: the code is hidden and the result is shown. They nest, and may run over many paragraphs."""

import re
from dataclasses import dataclass

from connector.parsers.office.word.model import PAGE_FIELDS
from connector.parsers.office.word.wordml import OFF, Element, W, child, integer, is_on, value

_LISTINGS = frozenset({"TOC", "INDEX", "TOA"})
_MAX_DEPTH = 64


@dataclass
class _Field:
    code: str = ""
    result: str = ""
    separated: bool = False
    replaced: bool = False
    form_value: str = ""
    dirty: bool = False

    @property
    def words(self) -> list[str]:
        name, *arguments = self.code.split(maxsplit=8) or [""]
        return [name.upper(), *arguments]


class Fields:
    """The fields that are open at the reader's place. In a header or footer, page fields become placeholders."""

    def __init__(self, references: dict[str, str], in_margin: bool) -> None:
        self.open: list[_Field] = []
        self.hiding = False
        self.unbuilt_contents: range | None = None
        """The heading levels of a table of contents that has just ended without a result, for Word to fill in."""
        self._references = references
        self._in_margin = in_margin

    @property
    def in_listing(self) -> bool:
        """Whether this is inside a table of contents or an index."""
        return any(field.words[0] in _LISTINGS for field in self.open)

    def character(self, element: Element) -> str:
        """Act on a `w:fldChar`; return the text that it stands for."""
        kind = element.get(W + "fldCharType")
        if kind == "begin":
            self.begin()
            self.open[-1].form_value = _form_value(child(element, "ffData"))
            self.open[-1].dirty = element.get(W + "dirty", "0") not in OFF
            return ""
        return self.separate() if kind == "separate" else self.end()

    def begin(self, code: str = "") -> None:
        self.open.append(_Field(code))
        del self.open[:-_MAX_DEPTH]
        self.hiding = True

    def code(self, text: str) -> None:
        if self.open and len(self.open[-1].code) < 1024:
            self.open[-1].code += text

    def result(self, text: str) -> None:
        if len(self.open[-1].result) < 16:
            self.open[-1].result += text

    def separate(self) -> str:
        if not self.open or self.open[-1].separated:
            return ""
        field = self.open[-1]
        field.separated = True
        shown = PAGE_FIELDS.get(field.words[0], "") if self._in_margin else ""
        field.replaced = bool(shown)
        self._update()
        return "" if any(not outer.separated for outer in self.open) else shown

    def end(self) -> str:
        if not self.open:
            return ""
        shown = self.separate()
        field = self.open.pop()
        self._update()
        name, *arguments = field.words
        if name == "PAGEREF" and arguments and "\\p" not in arguments:
            self._references.setdefault(arguments[0], field.result.strip())
        if field.result or self.hiding:
            return shown
        if name == "TOC" and field.dirty and (levels := re.search(r'\\o\s+"(\d)-(\d)"', field.code)):
            self.unbuilt_contents = range(int(levels[1]), int(levels[2]) + 1)
        return " ".join(field.code.split()[2:]) if name == "MACROBUTTON" else shown or field.form_value

    def end_paragraph(self) -> None:
        """A code that nothing closes must not hide the rest of the document. Only `IF` runs on in ordinary use."""
        while self.open and not self.open[-1].separated and self.open[-1].words[0] != "IF":
            self.open.pop()
        self._update()

    def _update(self) -> None:
        self.hiding = any(field.replaced or not field.separated for field in self.open)


def _form_value(data: Element | None) -> str:
    """What a check box or a drop-down list shows: neither has a result."""
    if (box := child(data, "checkBox")) is not None:
        return "☒" if is_on(box, "default" if child(box, "checked") is None else "checked") else "☐"
    if (choices := child(data, "ddList")) is not None:
        entries = [entry.get(W + "val", "") for entry in choices.iterchildren(W + "listEntry")]
        chosen = integer(value(choices, "result") or value(choices, "default"))
        return entries[chosen] if 0 <= chosen < len(entries) else ""
    return ""
