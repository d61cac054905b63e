"""The values that every layer shares."""

from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

if TYPE_CHECKING:
    from connector.blocks.types import Block

Document: TypeAlias = dict[str, Any]
"""A page document as JSON, which `pagedex export` prints. Inside Pagedex it is a `documents.PageDocument`."""

Kind: TypeAlias = Literal["page", "slide", "sheet", "section", "none"]
Basis: TypeAlias = Literal["native", "saved", "rendered", "estimated", "synthetic"]

MB = 1 << 20
GB = 1 << 30
MAX_PAGE_NUMBER = (1 << 20) - 1
EXPANSION = ("max_expansion_ratio", "max_expanded_bytes")
"""The limits that make up `Limits.expansion_budget`."""


@dataclass(frozen=True, slots=True)
class Page:
    """One page of a file.

    `spellings` are other readings of its words, such as those divided at a line end, by which it is found too.
    `needs_ocr` says that it shows text that `text` lacks or garbles.

    `structure` says which lines of `text` make which blocks. `columns` is the header of a table that starts on an
    earlier printed page; a sheet or a section repeats it in `text` instead. `previous_heading` is the heading of the
    text above the page's own first one. `sheet` counts the sheets of a workbook, and `part` the pages of a long one.
    `scans` are the pictures inside a Word file that OCR is to read for this page.
    These six are left out when pages are compared.
    """

    number: int
    text: str = ""
    _: KW_ONLY
    label: str | None = None
    kind: Kind = "page"
    basis: Basis = "native"
    heading: str | None = None
    header: str | None = None
    footer: str | None = None
    spellings: str | None = None
    ocr: bool = False
    needs_ocr: bool = False
    structure: str | None = field(default=None, compare=False)
    columns: str | None = field(default=None, compare=False)
    previous_heading: str | None = field(default=None, compare=False)
    sheet: int | None = field(default=None, compare=False)
    part: int | None = field(default=None, compare=False)
    scans: tuple[str, ...] = field(default=(), compare=False)

    @property
    def full_text(self) -> str:
        """The text with its header and footer, and with the header row that it repeats."""
        return "\n".join(part for part in (self.header, self.columns, self.text, self.footer) if part)

    @property
    def blocks(self) -> "list[Block]":
        """The text as headings, paragraphs, list items, code, notes and tables."""
        from connector.blocks.reading import read_blocks

        return read_blocks(
            self.text, self.structure, columns=self.columns, heading=self.heading, is_sheet=self.kind == "sheet"
        )

    @property
    def markdown(self) -> str:
        """The text as GitHub-flavoured Markdown, without the running header and footer."""
        from connector.blocks.markdown import to_markdown

        return to_markdown(self.blocks)


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What one file may cost. `docs/configuration.md` explains each."""

    parse_seconds: float = 120
    memory_mb: int = 2048
    max_file_bytes: int = 1 * GB
    max_container_bytes: int = 10 * GB
    max_expanded_bytes: int = 20 * GB
    max_expansion_ratio: int = 200
    max_members: int = 200_000
    max_depth: int = 10
    max_pixels: int = 250_000_000
    max_pages: int = 200_000
    max_characters: int = 200_000_000
    max_deletes: int | None = None

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name in {"max_deletes", "max_depth"}:
                if value is not None and value < 0:
                    raise ValueError(f"{name} cannot be negative")
            elif not value > 0:
                raise ValueError(f"{name} must be above zero")
        if self.max_pages > MAX_PAGE_NUMBER:
            raise ValueError(f"max_pages can be at most {MAX_PAGE_NUMBER}")

    def expansion_budget(self, size: int) -> int:
        """How many bytes a file of this size may unpack to. Small files compress too well for the ratio to tell."""
        return min(self.max_expanded_bytes, max(256 * MB, size * self.max_expansion_ratio))


def file_id(source: str, path: bytes) -> str:
    """The `file.id` of the file at this relative path in the source of this name."""
    from hashlib import sha256

    return sha256(source.encode() + b"\0" + path).hexdigest()[:32]


def display_path(path: bytes) -> str:
    """A path as text. A byte that is not UTF-8 is spelled `\\xe9`, so that distinct names stay distinct."""
    return path.decode("utf-8", "backslashreplace")
