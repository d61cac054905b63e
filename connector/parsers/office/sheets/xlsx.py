"""XLSX workbooks: their sheets in order, with what is drawn on them and printed around them."""

import html
import re
from collections.abc import Iterator

from lxml import etree

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.model import MB
from connector.parsers.base import Input
from connector.parsers.markup.zipped import parse_xml
from connector.parsers.office.damage import damaged
from connector.parsers.office.ole.objects import SCANT_TEXT
from connector.parsers.office.ooxml.drawing import (
    GRAPHIC_KINDS,
    part_text,
    picture_text,
    relationship_ids,
    text_lines,
)
from connector.parsers.office.ooxml.package import (
    OoxmlPackage,
    Relationship,
    embed_objects,
    embed_scans,
    main_part,
    open_package,
    read_links,
    read_properties,
    relationships,
    targets,
)
from connector.parsers.office.sheets.sheet import NO_ROW, Line, Sheet, comment, margin_lines, write_sheet
from connector.parsers.office.sheets.xlsx_cells import Cells, rich_text, unescape

_MARGINS = re.compile(rb"<(?:\w+:)?(?:odd|even|first)(Header|Footer)(?: [^<>/]*)?>([^<]*)<")
_LONGEST_MARGIN = 8192
# Beside a threaded comment, Excel saves a plain one for older versions, under an author of this form.
_STAND_IN = "tc="


def write_xlsx(source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
    with open_package(source) as package:
        read_properties(package, metadata)
        part = main_part(package, "xl/workbook.xml")
        workbook, related = parse_xml(package.read(part)), relationships(package, part)
        cells = Cells.of(package, workbook, related)
        people = {
            person.get("id"): person.get("displayName", "")
            for person in _elements(package, related, "person", "person")
        }
        scans: list[str] = []
        for entry in workbook.iterfind("{*}sheets/{*}sheet"):
            name = unescape(entry.get("name", ""))
            if not (ids := relationship_ids(entry)):  # a macro module of Excel 5
                continue
            if ids[0] not in related:
                raise damaged(f"the sheet {name} is missing")
            part = related[ids[0]].target
            own = relationships(package, part)
            read_links(own, metadata)
            notes = [*_comments(package, own, people), *drawing_lines(package, own, metadata)]
            if write_sheet(Sheet(name, cells.rows(package, part), notes, *_margins(package, part)), out) < SCANT_TEXT:
                scans += drawn_pictures(package, own)
        embed_objects(package, out)
        embed_scans(package, scans, out)


def _elements(package: OoxmlPackage, related: dict[str, Relationship], kind: str, tag: str) -> Iterator[etree._Element]:
    for part in targets(related, kind):
        yield from parse_xml(package.read(part)).iter(f"{{*}}{tag}")


def _comments(package: OoxmlPackage, related: dict[str, Relationship], people: dict[str | None, str]) -> Iterator[Line]:
    threads = list(_elements(package, related, "threadedComment", "threadedComment"))
    for reply in threads:
        yield comment(_row_of(reply), people.get(reply.get("personId"), ""), reply.findtext("{*}text") or "")
    for listing in _elements(package, related, "comments", "comments"):
        authors = {str(number): author.text or "" for number, author in enumerate(listing.iter("{*}author"))}
        for note in listing.iter("{*}comment"):
            author = authors.get(note.get("authorId", ""), "")
            if not (threads and author.startswith(_STAND_IN)):
                yield comment(_row_of(note), author, rich_text(note))


def _row_of(note: etree._Element) -> int:
    found = re.search(r"\d{1,9}", note.get("ref", ""))
    return int(found[0]) if found else NO_ROW


def drawing_lines(package: OoxmlPackage, related: dict[str, Relationship], metadata: Metadata) -> Iterator[Line]:
    for part in targets(related, "drawing"):
        own = relationships(package, part)
        read_links(own, metadata)
        for anchor in parse_xml(package.read(part)):
            top = (anchor.findtext(".//{*}from/{*}row") or "").strip()
            shown = {key: own.pop(key) for element in anchor.iter() for key in relationship_ids(element) if key in own}
            graphics = (line for graphic in targets(shown, *GRAPHIC_KINDS) for line in part_text(package, graphic))
            lines = [*text_lines(anchor), *graphics, *picture_text(package, shown)]
            yield Line(int(top) + 1 if top.isdecimal() else NO_ROW, "\n".join(lines))
    yield Line(NO_ROW, "\n".join(picture_text(package, related)))


def drawn_pictures(package: OoxmlPackage, related: dict[str, Relationship]) -> list[str]:
    drawings = (relationships(package, drawing) for drawing in targets(related, "drawing"))
    return [picture for drawing in drawings for picture in targets(drawing, "image")]


def _margins(package: OoxmlPackage, part: str) -> tuple[list[str], list[str]]:
    """Headers and footers follow the rows, but the first page needs them. A search costs far less than a parse."""
    found: dict[tuple[bytes, bytes], None] = {}
    tail = b""
    with package.open(part) as stream:
        while chunk := stream.read(MB):
            window, tail = tail + chunk, chunk[-_LONGEST_MARGIN:]
            if b"Header>" in window or b"Footer>" in window:
                found.update(dict.fromkeys(_MARGINS.findall(window)))
    header: list[str] = []
    footer: list[str] = []
    for side, code in found:
        (header if side == b"Header" else footer).extend(margin_lines(unescape(html.unescape(code.decode()))))
    return header, footer
