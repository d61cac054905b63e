"""What ODT, ODS and ODP share: the package, its properties, and the text of its elements."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from zipfile import ZipFile

from lxml import etree

from connector.content.inline import raised, ruby_reading
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input
from connector.parsers.markup.zipped import open_zip, parse_xml
from connector.parsers.office.damage import damaged, reporting_damage
from connector.parsers.office.metafile import SUFFIXES, metafile_lines
from connector.parsers.office.odf.encryption import decrypted_package, is_encrypted
from connector.parsers.office.ole.objects import embed_object, embed_scan
from connector.parsers.office.properties import add_property

OFFICE, TEXT, TABLE, DRAW, STYLE, META, FORM, PRESENTATION, FO = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in "office text table drawing style meta form presentation xsl-fo-compatible".split()  # noqa: SIM905
)
PARAGRAPHS = frozenset({f"{TEXT}p", f"{TEXT}h"})
CELLS = (f"{TABLE}table-cell", f"{TABLE}covered-table-cell")
ROW = f"{TABLE}table-row"
SOFT_BREAK = f"{TEXT}soft-page-break"

MOST_REPEATS = 100
"""A cell or row that is saved once, with a count, is written at most this many times."""

_RAISED = re.compile(r"\s*(?:super|[1-9])")
_DC = "{http://purl.org/dc/elements/1.1/}"
_MATH = "{http://www.w3.org/1998/Math/MathML}"
_HREF = "{http://www.w3.org/1999/xlink}href"
_KEYS = {
    f"{_DC}title": "title",
    f"{_DC}subject": "subject",
    f"{_DC}description": "description",
    f"{_DC}language": "language",
    f"{_DC}date": "date",
    f"{_DC}creator": "last_author",
    f"{META}initial-creator": "author",
    f"{META}keyword": "keywords",
    f"{META}creation-date": "created",
    f"{META}print-date": "printed",
    f"{META}generator": "creator_tool",
}
_SPACES = {f"{TEXT}s": " ", f"{TEXT}tab": "\t", f"{TEXT}line-break": "\n"}
_ASIDES = frozenset({f"{TEXT}note", f"{OFFICE}annotation", SOFT_BREAK})
# What these fields saved is a sample, which differs on each page or print.
_CHANGING = frozenset(f"{TEXT}{name}" for name in ("page-number", "page-count", "sheet-name"))
_UNSEEN = frozenset({f"{TEXT}tracked-changes", f"{TEXT}note-citation", f"{TABLE}tracked-changes", f"{OFFICE}forms"})
_WHITE_SPACE = re.compile("[ \t\r\n]{2,}|[\t\r\n]")


class OpenDocument:
    """An open package. Reading an element also records its hyperlinks."""

    def __init__(self, package: ZipFile, metadata: Metadata) -> None:
        self.package = package
        self.saved_pages: int | None = None
        self.hidden_styles: set[str | None] = set()
        self._raised_styles: set[str | None] = set()
        self._metadata = metadata
        self._objects: dict[str, None] = {}
        self._shown: set[str] = set()
        self._controls: dict[str, str] = {}
        for element in self._part("meta.xml").iterfind(f"{OFFICE}meta/*"):
            if element.tag == f"{META}user-defined":
                metadata.add(f"custom:{element.get(f'{META}name')}", element.text)
            elif element.tag in _KEYS:
                add_property(metadata, _KEYS[element.tag], element.text)
            elif (count := element.get(f"{META}page-count", "")).isdecimal():
                self.saved_pages = int(count) or None

    @cached_property
    def content(self) -> etree._Element:
        return self._part("content.xml")

    @cached_property
    def styles(self) -> etree._Element:
        return self._part("styles.xml")

    @cached_property
    def masters(self) -> dict[str | None, etree._Element]:
        return {page.get(f"{STYLE}name"): page for page in self.styles.iter(f"{STYLE}master-page")}

    def find_raised_styles(self) -> None:
        """From here on, raised text is kept apart from its word. This reads all of `content.xml`."""
        for root in (self.styles, self.content):
            for properties in root.iterfind(f"*/{STYLE}style/{STYLE}text-properties[@{STYLE}text-position]"):
                if _RAISED.match(properties.get(f"{STYLE}text-position", "")):
                    self._raised_styles.add(next(properties.iterancestors()).get(f"{STYLE}name"))

    def margin(self, master: str | None, side: str) -> list[str]:
        """The lines of every kind of `header` or `footer` that a master page shows."""
        parts = self.masters[master].iterchildren("{*}*") if master in self.masters else ()
        shown = (part for part in parts if etree.QName(part).localname.startswith(side))
        return [line for part in shown if part.get(f"{STYLE}display") != "false" for line in self.lines(part)]

    def lines(self, element: etree._Element) -> list[str]:
        """The paragraphs and table rows under an element. Notes, comments and frames follow their paragraph."""
        return [line for line in self._lines(element) if line.strip()]

    def pieces(self, paragraph: etree._Element) -> Iterator[str | etree._Element]:
        """A paragraph's text, and where they occur its notes, comments, shapes and soft page breaks."""
        if paragraph.text:
            yield _WHITE_SPACE.sub(" ", paragraph.text)
        for child in paragraph:
            tag = child.tag
            if tag in _SPACES:
                yield _SPACES[tag]
            elif tag in _ASIDES or str(tag).startswith(DRAW):
                yield child
            elif isinstance(tag, str) and tag not in _CHANGING and not self._is_hidden(child):
                if not (target := child.get(_HREF, "#")).startswith("#"):
                    self._metadata.add("links", target)
                yield from self._inline(child)
            if child.tail:
                yield _WHITE_SPACE.sub(" ", child.tail)

    def is_unseen(self, element: etree._Element) -> bool:
        """Whether the element shows nothing where it stands. Form controls are noted, for the shapes that show them."""
        if element.tag == f"{OFFICE}forms":
            for control in element.iterfind(f".//*[@{FORM}id]"):
                shown = (control.get(f"{FORM}{name}") for name in ("label", "current-value"))
                secret = control.tag == f"{FORM}password" or control.get(f"{FORM}echo-char")
                self._controls[control.get(f"{FORM}id", "")] = "" if secret else " ".join(filter(None, shown))
        return element.tag in _UNSEEN or element.get(f"{TEXT}display") == "none"

    def pictures(self, element: etree._Element) -> list[str]:
        names = (_member(image) for image in element.iter(f"{DRAW}image"))
        return [name for name in names if name in self.package.NameToInfo]

    def embed(self, scans: Iterable[str], out: XhtmlWriter) -> None:
        """Embed the OLE objects that were met while reading, and those of these pictures that could be scans."""
        for name in self._objects:
            embed_object(posixpath.basename(name), self.package.read(name), out)
        for name in dict.fromkeys(scans):
            embed_scan(posixpath.basename(name), self.package.read(name), out)

    def _inline(self, element: etree._Element) -> Iterator[str | etree._Element]:
        is_reading = element.tag == f"{TEXT}ruby-text"
        if not is_reading and element.get(f"{TEXT}style-name") not in self._raised_styles:
            yield from self.pieces(element)
            return
        pieces = list(self.pieces(element))
        text = "".join(piece for piece in pieces if isinstance(piece, str))
        yield ruby_reading(text) if is_reading else raised(text, _text_before(element))
        yield from (piece for piece in pieces if not isinstance(piece, str))

    def _is_hidden(self, inline: etree._Element) -> bool:
        return inline.get(f"{TEXT}is-hidden") == "true" or inline.get(f"{TEXT}style-name", "") in self.hidden_styles

    def _lines(self, element: etree._Element) -> Iterator[str]:
        tag = element.tag
        if tag in PARAGRAPHS:
            pieces = list(self.pieces(element))
            yield "".join(piece for piece in pieces if isinstance(piece, str))
            yield from (line for piece in pieces if not isinstance(piece, str) for line in self._lines(piece))
        elif tag == ROW:
            yield "\t".join(" ".join(self.lines(cell)) for cell in element.iterchildren(*CELLS)).strip()
        elif tag in {f"{DRAW}object", f"{DRAW}object-ole"} and element.get(_HREF):
            yield from self._object(_member(element))
        elif tag == f"{DRAW}image" and _member(element).endswith(SUFFIXES):
            yield from (line for name in self.pictures(element) for line in metafile_lines(self.package.read(name)))
        elif tag == f"{DRAW}control":
            yield self._controls.get(element.get(f"{DRAW}control", ""), "")
        elif tag == f"{_MATH}math":
            yield " ".join(
                token.text or "" for token in element.iter(*(f"{_MATH}m{n}" for n in ("i", "n", "o", "text")))
            )
        elif isinstance(tag, str) and not self.is_unseen(element):
            inner = [line for child in element for line in self._lines(child)]
            if inner and tag.endswith("}annotation") and (author := element.findtext(f"{_DC}creator")):
                inner[0] = f"{author}: {inner[0]}"
            yield from inner

    def _object(self, name: str) -> list[str]:
        """A chart, formula or sheet is a folder in the package, and is read where it is first shown."""
        if name in self.package.NameToInfo:
            self._objects[name] = None
        if name in self._shown:
            return []
        self._shown.add(name)
        return self.lines(self._part(f"{name}/content.xml"))

    def _part(self, name: str) -> etree._Element:
        data = self.package.read(name) if name in self.package.NameToInfo else b""
        return parse_xml(data or b"<missing/>")


@contextmanager
def open_document(source: Input, metadata: Metadata) -> Iterator[OpenDocument]:
    """The package, within the limits, and decrypted if it has a password. Its properties are recorded."""
    with reporting_damage(), ExitStack() as stack:
        package = stack.enter_context(open_zip(source.path, source.limits))
        if is_encrypted(package):
            plain = stack.enter_context(decrypted_package(package, source))
            package = stack.enter_context(open_zip(plain, source.limits))
            metadata.add("encrypted", "true")
        if "content.xml" not in package.NameToInfo:
            raise damaged("it has no content.xml")
        yield OpenDocument(package, metadata)


def count_in(element: etree._Element, attribute: str) -> int:
    """The value of an attribute that is at least 1."""
    count = element.get(attribute, "")
    return max(1, int(count)) if count.isdecimal() else 1


def repeats(cell: etree._Element) -> int:
    """How many columns a cell that is saved once is written in."""
    return min(count_in(cell, f"{TABLE}number-columns-repeated"), MOST_REPEATS)


def _text_before(element: etree._Element) -> str:
    if (previous := element.getprevious()) is None:
        return next(element.iterancestors()).text or ""
    return previous.tail or previous.text or ""


def _member(element: etree._Element) -> str:
    return posixpath.normpath(element.get(_HREF, ""))
