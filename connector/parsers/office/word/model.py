"""A Word document, as far as its text and the height of that text go."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from connector.parsers.office.word.fonts import Font

Origin: TypeAlias = Literal["paragraph", "page", "margin"]

PAGE_BREAK = "\f"
COLUMN_BREAK = "\v"
PAGE_FIELDS = {"PAGE": "\ufdd0", "NUMPAGES": "\ufdd1", "SECTIONPAGES": "\ufdd2"}
"""The noncharacters that stand for these fields in a header or footer."""


@dataclass(frozen=True, slots=True)
class ParagraphFormat:
    """`line` is a multiple of the font's height under the rule `auto`, else a length. `tabs` holds (position, kind)."""

    style: str
    heading_level: int | None
    before: float
    after: float
    automatic_before: bool
    automatic_after: bool
    contextual: bool
    line: float
    line_rule: str
    on_grid: bool
    left: float
    right: float
    first_line: float
    justified: bool
    tabs: tuple[tuple[float, str], ...]
    border_top: float
    border_bottom: float
    keep_next: bool
    keep_lines: bool
    widow_control: bool
    page_break_before: bool
    framed: bool
    list_id: str | None
    list_level: int | None


class Aside(NamedTuple):
    """Text that belongs with a place in a paragraph, outside its lines. Only a footnote takes room from the page."""

    offset: int
    blocks: "list[Block]"
    footnote: bool = False


class Picture(NamedTuple):
    """A picture at a place in a paragraph: the part of the package that holds it, and the area that it is shown in."""

    offset: int
    part: str
    area: float


class Float(NamedTuple):
    """A shape that text must go round. `top` counts from the paragraph, or from the page's edge or top margin."""

    width: float
    height: float
    top: float
    origin: Origin
    text_beside: bool


@dataclass(slots=True, eq=False)
class Paragraph:
    """Every position is an offset in `text`. `spans` holds where each font ends, and `mark` is the pilcrow's.

    `markers` are Word's `lastRenderedPageBreak`. Word saves none inside `links`, nor in a `generated` paragraph such
    as an entry of a table of contents. The text starts with its list number, of `label_length` characters.
    `readings` are those of ruby, each where its base ends. `note` says what kind of note the paragraph is in.
    """

    format: ParagraphFormat
    mark: Font
    text: str = ""
    spans: list[tuple[int, Font]] = field(default_factory=list)
    objects: list[tuple[int, float, float]] = field(default_factory=list)
    floats: list[Float] = field(default_factory=list)
    markers: list[int] = field(default_factory=list)
    bookmarks: list[tuple[int, str]] = field(default_factory=list)
    asides: list[Aside] = field(default_factory=list)
    links: list[tuple[int, int]] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    readings: list[tuple[int, str]] = field(default_factory=list)
    note: Literal["footnote", "comment"] | None = None
    label_length: int = 0
    generated: bool = False


@dataclass(slots=True)
class Cell:
    """`padding` is above and below together. A cell that is `merged` upward shows nothing of its own."""

    blocks: "list[Block]"
    column: int
    sides: float
    padding: float
    span: int = 1
    width: float = 0.0
    merged: bool = False
    turned: bool = False


@dataclass(slots=True)
class Row:
    """`rule` is the thickness of its border, and `height` the least that it has, or the `exact` one."""

    cells: list[Cell]
    rule: float
    height: float = 0.0
    exact: bool = False
    splits: bool = True
    repeats: bool = False


@dataclass(slots=True)
class Table:
    """`share` is its width as a share of the text's, if it is given so."""

    rows: list[Row]
    grid: list[float]
    share: float | None
    fixed: bool


Block: TypeAlias = Paragraph | Table
Margin: TypeAlias = dict[str, list[Block]]
"""The headers, or the footers, of a section: `default`, `first` and `even`."""


@dataclass(frozen=True, slots=True)
class Section:
    """`start` is `nextPage`, `continuous`, `nextColumn`, `oddPage` or `evenPage`.

    A negative `top` or `bottom` margin is one that a tall header or footer cannot push.
    """

    blocks: list[Block]
    start: str
    width: float
    height: float
    text_width: float
    top: float
    bottom: float
    header_distance: float
    footer_distance: float
    columns: int
    column_width: float
    grid: float
    headers: Margin
    footers: Margin
    title_page: bool
    first_number: int | None
    number_format: str


@dataclass(frozen=True, slots=True)
class Settings:
    """`version` is Word's compatibility mode: 15 since Word 2013."""

    version: int = 12
    tab: float = 36.0
    even_headers: bool = False
    adds_spacing: bool = False
    grid_in_tables: bool = False


@dataclass(frozen=True, slots=True)
class Document:
    """`references` maps a bookmark to the page number last shown for it; `saved_pages` is the total last saved."""

    sections: list[Section]
    settings: Settings
    references: dict[str, str]
    saved_pages: int | None

    def margin_kind(self, section: Section, first: bool, number: int) -> str:
        """Which of its section's headers and footers a page shows."""
        if first and section.title_page:
            return "first"
        return "even" if self.settings.even_headers and number % 2 == 0 else "default"


def paragraphs(blocks: Iterable[Block]) -> Iterator[Paragraph]:
    """The paragraphs of these blocks and of their tables, in order."""
    for block in blocks:
        if isinstance(block, Paragraph):
            yield block
        else:
            yield from paragraphs(inner for row in block.rows for cell in row.cells for inner in cell.blocks)
