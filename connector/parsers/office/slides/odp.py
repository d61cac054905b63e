"""ODP presentations."""

from collections.abc import Iterator

from lxml import etree

from connector.blocks.types import Block, ListItem, Paragraph
from connector.content.metadata import Metadata
from connector.content.tables import grid_blocks
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input
from connector.parsers.office.odf.package import (
    CELLS,
    DRAW,
    PRESENTATION,
    ROW,
    TABLE,
    TEXT,
    OpenDocument,
    open_document,
    repeats,
)
from connector.parsers.office.slides.slide import Slide

_CLASS, _NOTES = f"{PRESENTATION}class", f"{PRESENTATION}notes"
_HOLDERS = frozenset(
    {f"{DRAW}{name}" for name in ("frame", "text-box", "g", "custom-shape")} | {f"{TEXT}list", f"{TEXT}list-item"}
)


def write_odp(source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
    with open_document(source, metadata) as document:
        document.find_raised_styles()
        declarations = document.content.iter(
            *(f"{PRESENTATION}{kind}-decl" for kind in ("header", "footer", "date-time"))
        )
        declared = {element.get(f"{PRESENTATION}name"): element.text for element in declarations if element.text}
        backgrounds = {name: _background(document, master) for name, master in document.masters.items()}
        scans: list[str] = []
        for page in document.content.iter(f"{DRAW}page"):
            slide = _slide(document, page)
            for kind, lines in (("header", slide.header), ("footer", slide.footer), ("date-time", slide.footer)):
                names = (part.get(f"{PRESENTATION}use-{kind}-name") for part in (page, *page.iterchildren(_NOTES)))
                lines.extend(declared[name] for name in names if name in declared)
            slide.footer += backgrounds.get(page.get(f"{DRAW}master-page-name"), [])
            slide.write(out)
            if slide.is_scant:
                scans += document.pictures(page)
        document.embed(scans, out)


def _slide(document: OpenDocument, page: etree._Element) -> Slide:
    slide = Slide()
    places = {"title": slide.title, "header": slide.header, "footer": slide.footer, "date-time": slide.footer}
    for shape in page.iterchildren("{*}*"):
        if shape.tag == _NOTES:
            slide.notes += document.lines(shape)
        elif shape.tag.endswith("}annotation"):
            slide.comments.append("\n".join(document.lines(shape)))
        elif (role := shape.get(_CLASS, "")) in places:
            places[role] += document.lines(shape)
        else:
            slide.body += _blocks(document, shape)
    return slide


def _blocks(document: OpenDocument, element: etree._Element, level: int = -1) -> Iterator[Block]:
    """`level` is that of the list that the element is in."""
    if element.tag == f"{TABLE}table":
        rows = (
            [text for cell in row.iterchildren(*CELLS) for text in [" ".join(document.lines(cell))] * repeats(cell)]
            for row in element.iter(ROW)
        )
        yield from grid_blocks(rows, has_header=element.get(f"{TABLE}use-first-row-styles") == "true")
    elif element.tag in _HOLDERS:
        for child in element.iterchildren("{*}*"):
            yield from _blocks(document, child, level + (element.tag == f"{TEXT}list-item"))
    else:
        yield from (ListItem(line, level) if level >= 0 else Paragraph(line) for line in document.lines(element))


def _background(document: OpenDocument, master: etree._Element) -> list[str]:
    """The text that a master puts on a slide. That of its title and outline is only a prompt."""
    shapes = (shape for shape in master if shape.tag != _NOTES and shape.get(_CLASS) in {None, "footer"})
    return [line for shape in shapes for line in document.lines(shape)]
