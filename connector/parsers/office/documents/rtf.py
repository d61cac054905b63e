"""RTF documents. Each group's text goes to a destination: the body, a note, a header, a property or nowhere."""

import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from datetime import datetime

from connector.blocks import types as shown
from connector.content.inline import raised, ruby_reading
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input
from connector.parsers.office.damage import damaged
from connector.parsers.office.documents.fields import is_page_number, link_target, ruby
from connector.parsers.office.documents.flow import Aside, Block, Flow, Margins, with_asides
from connector.parsers.office.documents.rtf_groups import Destination, Group
from connector.parsers.office.documents.rtf_tokens import Tokens
from connector.parsers.office.metafile import metafile_lines
from connector.parsers.office.ole.objects import embed_native, embed_object, embed_scan
from connector.parsers.office.ole.writer import SIGNATURE
from connector.parsers.office.properties import add_property

_PROPERTIES = {
    **{name: name for name in ("title", "subject", "author", "keywords", "company", "manager", "category")},
    "operator": "last_author",
    "doccomm": "description",
    "generator": "creator_tool",
}
_DATES = {"creatim": "created", "revtim": "date", "printim": "printed"}
_MARGINS = frozenset(side + pages for side in ("header", "footer") for pages in ("", "l", "r", "f"))
_ASIDES = frozenset({"footnote", "annotation", "shptxt", "dptxbxtext"})
_NOTE_KINDS: dict[str, shown.NoteKind] = {"footnote": "footnote", "annotation": "comment"}
_VALUES = frozenset({"fldinst", "atnauthor", "propname", "staticval", "sn", "sv", "objdata", "pict"})
_COLLECTED = frozenset({*_PROPERTIES, *_DATES, *_MARGINS, *_ASIDES, *_VALUES})
# Their own text is not shown, but that of the destinations in them may be.
_HOLDERS = frozenset({"info", "userprops", "shpinst", "do", "upr", "shppict", "stylesheet", "object"})
# Definitions, and copies for readers that do not know the newer form.
_SKIPPED = frozenset(
    "fonttbl colortbl filetbl listtable listoverridetable revtbl nonshppict nonesttables shprslt mmathPict xe tc txe "  # noqa: SIM905
    "ftnsep ftnsepc ftncn aftnsep aftnsepc aftncn comment pntxta pntxtb".split()
)
_SHOWN = frozenset({"ud", "result", "moMath", "moMathPara", "nesttableprops"})
_ROW_WORDS = frozenset({"trowd", "trleft", "cellx", "trhdr"})
_CELL_END = "\ufdd0"  # a noncharacter, since a cell may hold tabs
_PICTURE_SUFFIXES = {"pngblip": ".png", "jpegblip": ".jpg"}
_HEADING_STYLE = re.compile(r"\s*heading (\d)", re.IGNORECASE)


@contextmanager
def open_rtf(source: Input, out: XhtmlWriter, metadata: Metadata) -> Iterator[Flow]:
    """The document's text. Its embedded files are written when the caller has written the pages."""
    reader = _Reader(metadata)
    complete = reader.read(source.path.read_bytes())
    yield reader.flow
    for number, data in enumerate(reader.objects, 1):
        _embed(f"oleObject{number}", data, out)
    for number, (suffix, data) in enumerate(reader.pictures if reader.flow.is_scant else (), 1):
        embed_scan(f"image{number}{suffix}", data, out)
    if not complete:
        raise damaged("it ends inside a group")


def rtf_blocks(data: bytes) -> list[shown.Block]:
    """The blocks of RTF that is not a file of its own, such as the body of a mail."""
    reader = _Reader(Metadata())
    reader.read(data)
    return list(with_asides(block for page in reader.flow.pages for block in page))


def _embed(stem: str, data: bytes, out: XhtmlWriter) -> None:
    """An OLE 1 object: a version, a format, three strings that start with its class, and its native data."""
    at, strings = 8, []
    with suppress(struct.error):
        for _ in range(4):
            (size,) = struct.unpack_from("<I", data, at)
            strings.append(data[at + 4 : at + 4 + size])
            at += 4 + size
        if strings[3].startswith(SIGNATURE):
            embed_object(f"{stem}.bin", strings[3], out)
        elif strings[0].lower().startswith(b"package"):
            embed_native(stem, strings[3], out)


class _Reader:
    def __init__(self, metadata: Metadata) -> None:
        self.flow = Flow()
        self.objects: list[bytes] = []
        self.pictures: list[tuple[str, bytes]] = []
        self._metadata = metadata
        self._body = Destination("body")
        self._group = Group(self._body)
        self._length = 0
        self._asides: list[tuple[int, Aside]] = []
        self._edges = [0]
        self._is_header = False
        self._values: dict[str, str] = {}
        self._margin_texts: dict[str, str] = {}
        self._margins = Margins()
        self._heading_styles: dict[int | None, int] = {}
        self._continuous = self._section_ended = self._after_break = False

    def read(self, data: bytes) -> bool:
        """Read the document, and say whether it was all there."""
        stack: list[Group] = []
        skipping, previous, optional = 0, "", False
        for token in Tokens(data):
            if not isinstance(token, tuple):
                if not skipping:
                    self._write(token if isinstance(token, str) else token.hex())
                continue
            word, number = token
            if skipping:
                skipping += (word == "{") - (word == "}")
                if skipping:
                    continue
            if word == "{":
                stack.append(self._group)
                self._open()
            elif word == "}":
                self._close(stack)
            elif word != "*":
                skipping = 0 if self._word(word, number, optional) else 1
            previous, optional = word, (previous, word) == ("{", "*")
        if self._body.parts or self._asides or not self.flow.pages[0]:
            self._end_block()
        return len(stack) <= 1  # some programs leave the outermost group open

    def _open(self) -> None:
        self._group = group = copy(self._group)
        group.opened = None
        if group.in_styles:
            group.target = group.opened = Destination("style")

    def _close(self, stack: list[Group]) -> None:
        if len(stack) == 1 and self._body.parts:
            self._end_block()
        if stack:
            closed, self._group = self._group, stack.pop()
            if closed.opened and not closed.deleted:
                self._deliver(closed.opened)

    def _word(self, word: str, number: int | None, optional: bool) -> bool:
        """Act on a control word, and say whether the rest of its group is to be read."""
        group = self._group
        if word in _COLLECTED:
            group.target = group.opened = Destination(word)
            group.hidden = False
        elif word in _HOLDERS:
            group.target, group.outer, group.in_styles = None, group.target or group.outer, word == "stylesheet"
        elif word in _SHOWN:
            group.target = group.target or group.outer
            group.in_nested_row = word == "nesttableprops"
        elif word == "fldrslt":
            return not is_page_number(self._values.pop("fldinst", ""))
        elif optional or word in _SKIPPED:
            return False
        elif word == "nofpages":
            self.flow.saved_pages = number or None
        else:
            group.format(word, number, self._heading_styles)
            if group.target is self._body:
                self._structure(word, number)
            elif group.target:
                group.target.words[word] = number
                self._write({"par": "\n", "row": "\n", "cell": "\t", "nestcell": "\t"}.get(word, ""))
        return True

    def _table(self, word: str, number: int | None) -> None:
        """A row's definition may come before or after its cells. That of a nested table is passed over."""
        if word == "trowd":
            self._edges, self._is_header = [0], False
        elif word == "trleft":
            self._edges[0] = number or 0
        elif word == "cellx":
            self._edges.append(number or 0)
        elif word == "trhdr":
            self._is_header = True

    def _structure(self, word: str, number: int | None) -> None:
        if word in _ROW_WORDS:
            if not self._group.in_nested_row:
                self._table(word, number)
        elif word == "cell":
            self._body.parts.append(_CELL_END)
            self._length += 1
        elif word in {"nestcell", "nestrow"} or (word == "par" and self._group.in_table):
            self._write(" " if word == "nestcell" else "\n")
        elif word == "row" or (word == "par" and not self._group.drop_cap):
            self._end_block()
        elif word in {"page", "sect"}:
            if self._body.parts or self._asides:
                self._end_block()
            if word == "page":
                self._begin_section()
                self.flow.break_page()
            self._section_ended, self._after_break = word == "sect", word == "page"
        elif word == "pagebb" and number != 0 and not self._group.in_table:
            self.flow.start_page()
        elif word == "sectd" or word.startswith("sbk"):
            self._continuous = word in {"sbknone", "sbkcol"}

    def _write(self, text: str) -> None:
        group = self._group
        if text and group.target and not group.hidden and not group.deleted:
            if group.raised and group.target.name not in _VALUES:
                text = raised(text, "".join(group.target.parts[-4:]))
            group.target.parts.append(text)
            if group.target is self._body:
                self._length += len(text)

    def _begin_section(self) -> None:
        """Whether a section starts a page is said after the mark that ends the one before."""
        if self._section_ended and not self._continuous:
            self.flow.start_page()
        self._section_ended = False

    def _end_block(self) -> None:
        self._begin_section()
        text, group = self._body.text, self._group
        block = Block(text, group.heading_level, tuple(self._asides), self._margins, group.list_level)
        if _CELL_END in text:
            cells = text.removesuffix(_CELL_END).replace("\t", " ").replace(_CELL_END, "\t")
            block = replace(block, text=cells, edges=tuple(self._edges), is_header=self._is_header)
        if block.size or not self._after_break:
            self.flow.add(block)
        self._body.parts.clear()
        self._asides.clear()
        self._length, self._after_break = 0, False

    def _deliver(self, done: Destination) -> None:
        name, text = done.name, done.text
        if name in _PROPERTIES:
            if "\ufffd" not in text:
                self._metadata.set(_PROPERTIES[name])  # `\upr` gives a property twice, the better spelling last
            add_property(self._metadata, _PROPERTIES[name], text.removesuffix(";"))
        elif name in _DATES:
            with suppress(ValueError, OverflowError):
                year, month, day, hour, minute = (done.words.get(unit) or 0 for unit in ("yr", "mo", "dy", "hr", "min"))
                add_property(self._metadata, _DATES[name], datetime(year, month, day, hour, minute))  # noqa: DTZ001
        elif name in _MARGINS:
            self._margin_texts[name] = text
            sides = (
                tuple(shown for kind, shown in self._margin_texts.items() if kind.startswith(side))
                for side in ("header", "footer")
            )
            self._margins = Margins(*sides)
        elif name in _ASIDES:
            author = self._values.pop("atnauthor", "") if name == "annotation" else ""
            self._aside(f"{author}: {text}" if author else text, _NOTE_KINDS.get(name))
        elif name in {"objdata", "pict"}:
            self._keep_binary(done, text)
        else:
            self._keep_value(done, text)

    def _aside(self, text: str, kind: shown.NoteKind | None = None) -> None:
        """A text box may itself be in a header or a note."""
        target = self._group.target or self._group.outer
        if target is self._body:
            if text:
                self._asides.append((self._length, shown.Note(text, kind) if kind else shown.Paragraph(text)))
        elif target:
            target.parts.append(f"\n{text}\n")

    def _keep_binary(self, done: Destination, digits: str) -> None:
        suffix = next((suffix for word, suffix in _PICTURE_SUFFIXES.items() if word in done.words), None)
        with suppress(ValueError):
            if done.name == "objdata":
                self.objects.append(bytes.fromhex(digits))
            elif suffix:
                self.pictures.append((suffix, bytes.fromhex(digits)))
            elif "wmetafile" in done.words or "emfblip" in done.words:
                self._aside("\n".join(metafile_lines(bytes.fromhex(digits))))

    def _keep_value(self, done: Destination, text: str) -> None:
        self._values[done.name] = text
        if done.name == "fldinst":
            self._metadata.add("links", link_target(text))
            if found := ruby(text):
                self._write(found[2] + ruby_reading(found[1]))
        elif done.name == "staticval":
            self._metadata.add(f"custom:{self._values.get('propname', '')}", text)
        elif done.name == "sv" and self._values.get("sn") == "gtextUNICODE":  # WordArt
            self._aside(text)
        elif done.name == "style" and (heading := _HEADING_STYLE.match(text)) and done.words.get("s"):
            self._heading_styles[done.words["s"]] = int(heading[1])
