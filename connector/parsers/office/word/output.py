"""Writing a document's text as XHTML: by page, between headers and footers, or by section."""

import re
from collections.abc import Callable
from itertools import accumulate

from connector.blocks.types import Heading
from connector.content.clean import one_line
from connector.content.paged_tables import PagedTables
from connector.content.sections import SECTION_CHARACTERS
from connector.content.writer import XhtmlWriter
from connector.parsers.office.word.items import Cutter, Item
from connector.parsers.office.word.model import PAGE_FIELDS, Block, Document, Picture
from connector.parsers.office.word.pages import PageFrame, Pagination

_PAGE_FIELD = re.compile(f"[{''.join(PAGE_FIELDS.values())}]")


def write_pages(
    document: Document,
    pagination: Pagination,
    out: XhtmlWriter,
    is_scan: Callable[[Picture], bool],
    footers: bool = False,
) -> None:
    """With `footers`, no element holds a page: each ends with a `footer` element, which carries its fields."""
    cutter, frames, tables = Cutter(pagination.places), pagination.frames, PagedTables()
    pages: list[list[Item]] = [[] for _ in frames]
    for page, item in cutter.items(block for section in document.sections for block in section.blocks):
        pages[page].append(item)
    margins: dict[int, str] = {}

    def margin(blocks: list[Block], frame: PageFrame) -> str:
        if id(blocks) not in margins:
            margins[id(blocks)] = _plain(blocks)
        values = dict(zip(PAGE_FIELDS.values(), (frame.label, len(frames), frame.section_pages), strict=True))
        return _PAGE_FIELD.sub(lambda found: str(values[found[0]]), margins[id(blocks)])

    current = ""
    for index, (frame, items) in enumerate(zip(frames, pages, strict=True)):
        titles = [one_line(item.text) for item in items if isinstance(item, Heading)]
        previous = current if titles and not isinstance(items[0], Heading) else ""
        heading, current = titles[0] if titles else current, titles[-1] if titles else current
        header, footer = margin(frame.header, frame), margin(frame.footer, frame)
        blocks = [*tables.blocks(items), *PagedTables().blocks(cutter.notes[index])]
        scans = list(dict.fromkeys(picture.part for picture in cutter.pictures[index] if is_scan(picture)))
        if not footers:
            with out.page(
                label=frame.label,
                basis=frame.basis,
                heading=heading,
                previous_heading=previous,
                header=header,
                footer=footer,
                scans=scans,
            ):
                for block in blocks:
                    out.block(block)
            continue
        with out.element("header"):
            out.text(header)
        for block in blocks:
            out.block(block)
        fields = {"label": frame.label, "basis": frame.basis, "heading": heading, "previous-heading": previous}
        fields["scans"] = "\n".join(scans)
        with out.element("footer", {f"data-{name}": value for name, value in fields.items()}):
            out.text(footer)


def write_sections(document: Document, out: XhtmlWriter) -> None:
    """Each of Word's sections whole, unless it is long: then it is cut at its headings, and by size."""
    for section in document.sections:
        cutter = Cutter()
        items = [item for _, item in cutter.items(section.blocks)] + cutter.notes[0]
        shown = ("first",) * section.title_page + ("default",) + ("even",) * document.settings.even_headers
        header, footer = (
            _PAGE_FIELD.sub("", "\n".join(dict.fromkeys(_plain(margin.get(kind, [])) for kind in shown)))
            for margin in (section.headers, section.footers)
        )
        if sum(len(item.text) + 1 for item in items) <= SECTION_CHARACTERS:
            with out.page(kind="section", basis="synthetic", header=header, footer=footer):
                for block in PagedTables().blocks(items):
                    out.block(block)
            continue
        with out.sections(header=header, footer=footer) as flow:
            for block in PagedTables().blocks(items):
                flow.block(block)


def shows_text(document: Document, characters: int) -> bool:
    """Whether the document has this much text, apart from headers and footers."""
    items = Cutter().items(block for section in document.sections for block in section.blocks)
    return any(total >= characters for total in accumulate(len(item.text) for _, item in items))


def _plain(blocks: list[Block]) -> str:
    return "\n".join(item.text for _, item in Cutter().items(blocks))
