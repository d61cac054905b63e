"""Visio drawings: the text of each page's shapes, in the order in which they are drawn."""

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.errors import ParseError
from connector.parsers.base import Input
from connector.parsers.office.librevenge.calls import read_calls


def write_drawing(source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
    name: str | None = None
    shapes: list[str] = []
    parts: list[str] = []
    has_pages = False
    for call in read_calls("vsd2raw", source, metadata):
        match call.name:
            case "startPage":
                name, shapes = call.properties.get("draw:name"), []
            case "closeParagraph" | "closeListElement":
                parts.append("\n")
            case "endTextObject":
                shapes.append("".join(parts).strip())
                parts.clear()
            case "endPage":
                has_pages = True
                with out.page(label=name, heading=name):
                    for text in filter(None, shapes):
                        out.paragraph(text)
            case _:
                parts.append(call.text)
    if not has_pages:  # libvisio reports no error for a file that is cut short
        raise ParseError("the drawing is damaged or incomplete: it has no pages", "restore it, or save it again")
