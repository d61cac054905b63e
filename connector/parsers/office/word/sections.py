"""Reading a section's page set-up, with python-docx."""

from collections.abc import Callable
from typing import cast

from docx.exceptions import InvalidXmlError
from docx.oxml import parse_xml
from docx.oxml.section import CT_SectPr
from docx.shared import Length
from lxml import etree

from connector.parsers.office.word.model import Block, Margin, Section
from connector.parsers.office.word.wordml import Element, R, W, integer, is_on, points, value

_NARROWEST = 36.0
_MAX_COLUMNS = 45


def read_section(
    element: Element | None, blocks: list[Block], previous: Section | None, margin: Callable[[str], list[Block]]
) -> Section:
    """`margin` reads the header or footer with a relationship id. What is missing or invalid gets Word's default."""
    element = etree.Element(W + "sectPr") if element is None else element
    setup = cast(CT_SectPr, parse_xml(etree.tostring(element, with_tail=False)))

    def length(read: Callable[[], Length | None], default: float) -> float:
        try:
            found = read()
        except (ValueError, KeyError, OverflowError, InvalidXmlError):
            return default
        return default if found is None else found.pt

    def margins(name: str, inherited: Margin) -> Margin:
        links = element.iterchildren(W + name)
        return inherited | {link.get(W + "type", "default"): margin(link.get(R + "id", "")) for link in links}

    width = length(lambda: setup.page_width or None, 612)
    sides = (
        length(lambda: setup.left_margin, 72) + length(lambda: setup.right_margin, 72) + length(lambda: setup.gutter, 0)
    )
    text_width = max(width - sides, _NARROWEST)
    columns = min(max(integer(value(element, "cols", "num")), 1), _MAX_COLUMNS)
    between = points(value(element, "cols", "space"), 36.0) * (columns - 1)
    on_grid = value(element, "docGrid", "type") in {"lines", "linesAndChars", "snapToChars"}
    first_number = value(element, "pgNumType", "start")
    return Section(
        blocks=blocks,
        start=value(element, "type") or "nextPage",
        width=width,
        height=length(lambda: setup.page_height or None, 792),
        text_width=text_width,
        top=length(lambda: setup.top_margin, 72),
        bottom=length(lambda: setup.bottom_margin, 72),
        header_distance=length(lambda: setup.header, 36),
        footer_distance=length(lambda: setup.footer, 36),
        columns=columns,
        column_width=max((text_width - between) / columns, _NARROWEST),
        grid=max(points(value(element, "docGrid", "linePitch")), 0.0) if on_grid else 0.0,
        headers=margins("headerReference", previous.headers if previous else {}),
        footers=margins("footerReference", previous.footers if previous else {}),
        title_page=is_on(element, "titlePg"),
        first_number=integer(first_number, 1) if first_number else None,
        number_format=value(element, "pgNumType", "fmt") or "decimal",
    )
