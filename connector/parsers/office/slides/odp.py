"""ODP presentations."""

from lxml import etree

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input
from connector.parsers.office.odf.package import DRAW, PRESENTATION, OpenDocument, open_document
from connector.parsers.office.slides.slide import Slide

_CLASS, _NOTES = f"{PRESENTATION}class", f"{PRESENTATION}notes"


def write_odp(source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
    with open_document(source, metadata) as document:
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
        aside = shape.tag == _NOTES or shape.tag.endswith("}annotation")
        (slide.notes if aside else places.get(shape.get(_CLASS, ""), slide.body)).extend(document.lines(shape))
    return slide


def _background(document: OpenDocument, master: etree._Element) -> list[str]:
    """The text that a master puts on a slide. That of its title and outline is only a prompt."""
    shapes = (shape for shape in master if shape.tag != _NOTES and shape.get(_CLASS) in {None, "footer"})
    return [line for shape in shapes for line in document.lines(shape)]
