"""PPTX presentations."""

from collections.abc import Iterator

from lxml import etree

from connector.blocks.types import Paragraph
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input
from connector.parsers.markup.zipped import parse_xml
from connector.parsers.office.damage import damaged
from connector.parsers.office.ooxml.drawing import (
    GRAPHIC_KINDS,
    part_text,
    picture_text,
    relationship_ids,
    text_blocks,
    text_lines,
)
from connector.parsers.office.ooxml.package import (
    OoxmlPackage,
    embed_objects,
    embed_scans,
    main_part,
    open_package,
    read_links,
    read_properties,
    relationships,
    targets,
)
from connector.parsers.office.slides.slide import Slide


def write_pptx(source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
    with open_package(source) as package:
        read_properties(package, metadata)
        part = main_part(package, "ppt/presentation.xml")
        related = relationships(package, part)
        deck = _Deck(package, targets(related, "commentAuthors", "authors"), metadata)
        scans: list[str] = []
        for number, entry in enumerate(parse_xml(package.read(part)).iterfind("{*}sldIdLst/{*}sldId"), 1):
            link = next((related[key] for key in relationship_ids(entry) if key in related), None)
            if link is None:
                raise damaged(f"slide {number} is missing")
            slide = deck.slide(link.target)
            slide.write(out)
            if slide.is_scant:
                scans += targets(relationships(package, link.target), "image")
        embed_objects(package, out)
        embed_scans(package, scans, out)


class _Deck:
    def __init__(self, package: OoxmlPackage, author_parts: list[str], metadata: Metadata) -> None:
        self._package = package
        self._metadata = metadata
        self._authors = {author.get("id"): author.get("name") for part in author_parts for author in self._root(part)}
        self._backgrounds: dict[str, list[str]] = {}

    def slide(self, part: str) -> Slide:
        root, related, slide = self._root(part), relationships(self._package, part), Slide()
        read_links(related, self._metadata)
        for role, shape in _sort_shapes(root, slide):
            slide.body += text_blocks(shape, bullets=role in {"obj", "body"})
        for graphic in targets(related, *GRAPHIC_KINDS):
            slide.body += map(Paragraph, part_text(self._package, graphic))
        slide.body += map(Paragraph, picture_text(self._package, related))
        for notes in targets(related, "notesSlide"):
            read_links(relationships(self._package, notes), self._metadata)
            slide.notes += (line for _, shape in _sort_shapes(self._root(notes), slide) for line in text_lines(shape))
        for comments in targets(related, "comments"):
            slide.comments += self._comments(self._root(comments))
        if _shows_master(root):
            slide.footer += (line for layout in targets(related, "slideLayout") for line in self._background(layout))
        return slide

    def _background(self, layout: str) -> list[str]:
        """The text that a layout and its master put on a slide. That of their placeholders is only a prompt."""
        if layout not in self._backgrounds:
            roots = [self._root(layout)]
            if _shows_master(roots[0]):
                roots += map(self._root, targets(relationships(self._package, layout), "slideMaster"))
            shapes = (shape for root in roots for role, shape in _shapes(root) if role is None)
            self._backgrounds[layout] = [line for shape in shapes for line in text_lines(shape)]
        return self._backgrounds[layout]

    def _comments(self, root: etree._Element) -> Iterator[str]:
        """Until 2019 a comment is plain text. Since then it is a text body, and may have replies."""
        for comment in root.iter("{*}cm", "{*}reply"):
            lines = [line for body in comment.iterchildren("{*}txBody") for line in text_lines(body)]
            text = comment.findtext("{*}text") or "\n".join(lines)
            author = self._authors.get(comment.get("authorId"))
            yield f"{author}: {text}" if author else text

    def _root(self, part: str) -> etree._Element:
        return parse_xml(self._package.read(part))


def _sort_shapes(root: etree._Element, slide: Slide) -> Iterator[tuple[str | None, etree._Element]]:
    """Give the slide its title and margins, and yield the other shapes."""
    places = {
        "title": slide.title,
        "ctrTitle": slide.title,
        "hdr": slide.header,
        "ftr": slide.footer,
        "dt": slide.footer,
    }
    for role, shape in _shapes(root):
        if role in places:
            places[role].extend(text_lines(shape))
        elif role != "sldNum":
            yield role, shape


def _shapes(root: etree._Element) -> Iterator[tuple[str | None, etree._Element]]:
    """Each top-level shape or group, with its type if it is a placeholder."""
    for shape in root.iterfind("{*}cSld/{*}spTree/*"):
        placeholder = shape.find("*/{*}nvPr/{*}ph")
        yield None if placeholder is None else placeholder.get("type", "obj"), shape


def _shows_master(root: etree._Element) -> bool:
    return root.get("showMasterSp") not in {"0", "false"}
