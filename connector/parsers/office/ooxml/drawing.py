"""The text of DrawingML: shapes, tables, charts and SmartArt."""

from collections.abc import Iterator

from lxml import etree

from connector.blocks.types import Block, ListItem, Paragraph
from connector.content.inline import raised
from connector.content.tables import grid_blocks
from connector.parsers.markup.zipped import parse_xml
from connector.parsers.office.metafile import SUFFIXES, metafile_lines
from connector.parsers.office.number_formats import format_number
from connector.parsers.office.ooxml.package import OoxmlPackage, Relationship, relationships, targets

GRAPHIC_KINDS = ("chart", "chartEx", "diagramData")
"""The relationships that lead to a part for `part_text`."""

_CACHES = frozenset({"strCache", "strLit", "numCache", "numLit", "lvl"})


def part_text(package: OoxmlPackage, part_name: str) -> list[str]:
    """The lines of a drawing, chart or SmartArt data part, with those of the charts and diagrams that it holds."""
    lines: list[str] = []
    parts = [part_name]
    for part in parts:
        if part not in package.NameToInfo:
            continue
        root = parse_xml(package.read(part))
        found = text_lines(root)
        lines += dict.fromkeys(found) if local_name(root) == "chartSpace" else found  # series repeat their categories
        inner = targets(relationships(package, part), *GRAPHIC_KINDS, "chartUserShapes")
        parts += [name for name in inner if name not in parts]
    return lines


def picture_text(package: OoxmlPackage, related: dict[str, Relationship]) -> list[str]:
    """The lines that the metafiles among these relationships draw, with those of a legacy drawing's."""
    legacy = (relationships(package, part) for part in targets(related, "vmlDrawing"))
    pictures = dict.fromkeys(part for links in (related, *legacy) for part in targets(links, "image"))
    return [line for part in pictures if part.lower().endswith(SUFFIXES) for line in metafile_lines(package.read(part))]


def text_lines(element: etree._Element) -> list[str]:
    """The paragraphs, table rows and chart values under an element, in order."""
    return [line for line in _lines(element) if line.strip()]


def text_blocks(element: etree._Element, bullets: bool = False) -> Iterator[Block]:
    """As `text_lines`, with lists and tables. `bullets` says that paragraphs have one unless they turn it off."""
    name = local_name(element)
    if name == "txBody":
        yield from _paragraphs(element, bullets)
    elif name == "tbl":
        rows = (
            (" ".join(text_lines(cell)) for cell in row.iterchildren("{*}tc")) for row in element.iterchildren("{*}tr")
        )
        yield from grid_blocks(rows, has_header=element.find("{*}tblPr[@firstRow='1']") is not None)
    elif name == "AlternateContent":
        yield from next(filter(None, (list(text_blocks(branch, bullets)) for branch in element)), [])
    else:
        for child in element:
            yield from text_blocks(child, bullets)


def relationship_ids(element: etree._Element) -> list[str]:
    """The relationships that an element's own attributes refer to."""
    return [str(value) for name, value in element.items() if "/relationships}" in str(name) and value]


def local_name(element: etree._Element) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _lines(element: etree._Element) -> Iterator[str]:
    name = local_name(element)
    if name == "p":
        yield _paragraph_text(element)
    elif name == "tr":
        yield "\t".join(" ".join(text_lines(cell)) for cell in element.iterchildren("{*}tc")).rstrip()
    elif name in _CACHES:
        yield "\t".join(_points(element))
    elif name == "v":
        yield element.text or ""
    elif name == "AlternateContent":  # each branch is the same content, for another version of Office
        yield from next(filter(None, map(text_lines, element)), [])
    else:
        for child in element:
            yield from _lines(child)


def _paragraphs(body: etree._Element, bullets: bool) -> Iterator[Block]:
    numbers: dict[int, int] = {}  # the last one at each level
    for paragraph in body.iterchildren("{*}p"):
        if not (text := _paragraph_text(paragraph)).strip():
            continue
        level = _whole_number(paragraph.find("{*}pPr"), "lvl", 0)
        numbering = paragraph.find("{*}pPr/{*}buAutoNum")
        last = numbers.get(level, _whole_number(numbering, "startAt", 1) - 1)
        numbers = {outer: number for outer, number in numbers.items() if outer < level}
        if numbering is not None:
            numbers[level] = last + 1
        has_bullet = paragraph.find("{*}pPr/{*}buChar") is not None or (
            bullets and paragraph.find("{*}pPr/{*}buNone") is None
        )
        yield ListItem(text, level, numbers.get(level)) if has_bullet or level in numbers else Paragraph(text)


def _paragraph_text(paragraph: etree._Element) -> str:
    parts = [""]
    for run in paragraph.iter("{*}t", "{*}br"):
        text = "\n" if local_name(run) == "br" else run.text or ""
        parts.append(raised(text, parts[-1]) if _whole_number(run.getprevious(), "baseline", 0) else text)
    return "".join(parts)


def _whole_number(element: etree._Element | None, attribute: str, default: int) -> int:
    """Strict files write a share with a per cent sign. A negative value, as of a subscript, gives the default."""
    value = "" if element is None else element.get(attribute, "").removesuffix("%")
    return int(value) if value.isdecimal() and len(value) < 10 else default


def _points(cache: etree._Element) -> Iterator[str]:
    code = cache.findtext("{*}formatCode") or cache.get("formatCode")
    for point in cache.iterchildren("{*}pt"):
        text = point.findtext("{*}v") or point.text or ""
        try:
            yield format_number(float(text), point.get("formatCode", code)) if code else text
        except ValueError:
            yield text
