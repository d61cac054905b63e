"""A document's text between the page breaks that its file records, and how far those can be trusted."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby

from connector.content.writer import XhtmlWriter
from connector.model import Basis
from connector.parsers.office.ole.objects import SCANT_TEXT

# More than this between two breaks does not fit on a page, so the file has not recorded them all.
_FULL_PAGE_CHARACTERS, _FULL_PAGE_LINES, _DENSEST_PAGE_CHARACTERS = 5000, 70, 30_000


@dataclass(frozen=True, slots=True)
class Margins:
    """The lines of a section's headers and footers."""

    header: tuple[str, ...] = ()
    footer: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Block:
    """A paragraph or table row. `asides` are the notes, comments and text boxes that it anchors, with their offsets."""

    text: str
    is_heading: bool = False
    asides: tuple[tuple[int, str], ...] = ()
    margins: Margins = field(default_factory=Margins)

    @property
    def size(self) -> int:
        return len(self.text) + sum(len(text) for _, text in self.asides)


@dataclass
class Flow:
    """`saved_pages` is the count in the file's properties. `laid_out` says that it records automatic breaks too."""

    pages: list[list[Block]] = field(default_factory=lambda: [[]])
    saved_pages: int | None = None
    laid_out: bool = False

    def add(self, block: Block) -> None:
        self.pages[-1].append(block)

    def break_page(self) -> None:
        self.pages.append([])

    def start_page(self) -> None:
        """Break the page, unless nothing is on it yet."""
        if self.pages[-1]:
            self.break_page()

    @property
    def is_scant(self) -> bool:
        """Whether its pictures could be pasted scans."""
        return sum(block.size for page in self.pages for block in page) < SCANT_TEXT * len(self.pages)

    @property
    def longest_page(self) -> int:
        return max(sum(len(block.text) for block in page) for page in self.pages)

    @property
    def basis(self) -> Basis:
        longest = self.longest_page
        if self.laid_out and longest <= _DENSEST_PAGE_CHARACTERS:
            return "saved" if self.saved_pages in {None, len(self.pages)} else "estimated"
        if longest > _FULL_PAGE_CHARACTERS or max(map(len, self.pages)) > _FULL_PAGE_LINES:
            return "synthetic"
        if self.saved_pages == len(self.pages):
            return "saved"
        return "estimated" if len(self.pages) > (self.saved_pages or 1) else "synthetic"


def write_flow(flow: Flow, out: XhtmlWriter) -> None:
    basis = flow.basis
    if basis == "synthetic":
        _write_sections(flow.pages, out)
    else:
        write_pages(flow.pages, basis, out)


def write_pages(pages: list[list[Block]], basis: Basis, out: XhtmlWriter) -> None:
    for blocks in pages:
        header, footer = _joined(dict.fromkeys(block.margins for block in blocks))
        with out.page(basis=basis, header=header, footer=footer):
            for block in blocks:
                if block.text.strip():
                    (out.heading if block.is_heading else out.paragraph)(block.text.strip())
            for block in blocks:
                for _, text in block.asides:
                    out.paragraph(text)


def _write_sections(pages: list[list[Block]], out: XhtmlWriter) -> None:
    if not any(block.text.strip() or block.asides for page in pages for block in page):
        margins = [Block("\n".join(_joined(block.margins for page in pages for block in page)))]
        pages = [margins]  # a letterhead has no other text, and a section without text is not written
    for page in pages:
        for shared, blocks in groupby(page, lambda block: block.margins):
            header, footer = _joined([shared])
            with out.sections(header=header, footer=footer) as sections:
                for block in blocks:
                    if block.text.strip():
                        (sections.heading if block.is_heading else sections.paragraph)(block.text.strip())
                    for _, text in block.asides:
                        sections.paragraph(text)


def _joined(margins: Iterable[Margins]) -> tuple[str, str]:
    header: dict[str, None] = {}
    footer: dict[str, None] = {}
    for each in margins:
        header.update(dict.fromkeys(map(str.strip, each.header)))
        footer.update(dict.fromkeys(map(str.strip, each.footer)))
    return "\n".join(filter(None, header)), "\n".join(filter(None, footer))
