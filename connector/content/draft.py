"""A page while it is being written, and the `Page` that it comes to."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import cast

from connector.blocks.lines import HEADING_CHARACTERS
from connector.blocks.structure import Span, join, rows_text, span_of
from connector.blocks.types import Block, Table
from connector.content.clean import clean, one_line
from connector.content.inline import without_readings
from connector.content.table_elements import number_in
from connector.model import Basis, Kind, Page


@dataclass
class Draft:
    """A page that can still take text."""

    fields: dict[str, str] = field(default_factory=dict)
    body: list[Block | Span] = field(default_factory=list)
    header: list[Block | Span] = field(default_factory=list)
    footer: list[Block | Span] = field(default_factory=list)
    started: bool = False
    published: int | None = None  # how much of `body` there was when the page ended

    def page(self, previous: Page | None) -> Page:
        """The page that follows `previous`."""
        fields = self.fields
        spans, columns = _spans(self.body)
        text, structure = join(spans)
        titles = (one_line(span.text) for span in spans if span.is_heading)
        heading = one_line(fields.get("heading", "")) or next(filter(None, titles), "")
        kind, basis, part = fields.get("kind"), fields.get("basis"), number_in(fields, "part", 0)
        scans = tuple(fields.get("scans", "").splitlines())
        last_sheet = (previous.sheet or 0) if previous else 0
        return Page(
            number=previous.number + 1 if previous else 1,
            text=text,
            label=one_line(fields.get("label", "")) or None,
            kind=cast(Kind, kind) if kind in {"slide", "sheet", "section"} else "page",
            basis=cast(Basis, basis) if basis in {"saved", "rendered", "estimated", "synthetic"} else "native",
            heading=heading[:HEADING_CHARACTERS] or None,
            header=text_of(self.header) or clean(fields.get("header", "")).strip() or None,
            footer=text_of(self.footer) or clean(fields.get("footer", "")).strip() or None,
            spellings=one_line(fields.get("spellings", "")) or None,
            ocr=fields.get("ocr") == "true",
            needs_ocr=fields.get("needs-ocr") == "true" or bool(scans),
            structure=structure,
            columns=columns or clean(fields.get("columns", "")) or None,
            previous_heading=one_line(fields.get("previous-heading", ""))[:HEADING_CHARACTERS] or None,
            sheet=(last_sheet + (part <= 1) or 1) if kind == "sheet" else None,
            part=part or None,
            scans=scans,
        )


def _spans(blocks: Iterable[Block | Span]) -> tuple[list[Span], str | None]:
    """The spans, and the header that the first table repeats. Any later table has its header in the text."""
    spans: list[Span] = []
    columns, has_table = None, False
    for block in blocks:
        if isinstance(block, Table) and block.repeated and not has_table:
            columns = rows_text(block.rows[: block.header])
        whole = replace(block, repeated=False) if has_table and isinstance(block, Table) else block
        spans.append(whole if isinstance(whole, Span) else span_of(whole))
        has_table = has_table or spans[-1].is_rows
    return spans, columns


def text_of(blocks: list[Block | Span]) -> str:
    return join(_spans(blocks)[0])[0] if blocks else ""


def with_readings_apart(page: Page) -> Page:
    """The page with the readings of its ruby moved from the text to `spellings`."""
    text, readings = without_readings(page.text)
    others = (page.heading, page.previous_heading, page.columns, page.header, page.footer)
    if text is page.text and not any(value and without_readings(value)[0] is not value for value in others):
        return page
    heading, previous, columns, header, footer = (value and without_readings(value)[0] for value in others)
    spellings = one_line(f"{page.spellings or ''} {readings}") or None
    page = replace(page, text=text, spellings=spellings, columns=columns, header=header, footer=footer)
    return replace(page, heading=heading, previous_heading=previous)
