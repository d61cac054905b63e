"""What a parser is given, and what it must offer."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path

from connector.content.handler import PageContentHandler
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.model import Limits


@dataclass(frozen=True)
class Input:
    """A file to parse.

    `path` is where its bytes are, which may be a temporary file under another name: `name` is the real one.
    `location` is its path within the source, for rules. `pages` holds the page numbers to write, from 1; it is `None`
    for the whole file, and always for a parser without `page_count`. `scan` names the picture inside the file that
    OCR is to read in place of the file itself.
    """

    path: Path
    name: str = ""
    media_type: str = "application/octet-stream"
    location: str = ""
    pages: range | None = None
    limits: Limits = field(default_factory=Limits)
    passwords: tuple[str, ...] = field(default=(), repr=False)
    scan: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.path, Path):
            object.__setattr__(self, "path", Path(self.path))
        if not self.name:
            object.__setattr__(self, "name", self.path.name)
        if not self.location:
            object.__setattr__(self, "location", self.name)


class Parser(ABC):
    """Reads files of some media types and writes them as XHTML.

    A parser's options are the arguments of its constructor, kept in attributes of the same names, as a dataclass
    does. Options from a configuration file are validated against their annotations.
    """

    name: str = ""
    media_types: frozenset[str] = frozenset()
    cost: float = 10
    """Relative to the other parsers of the same types: `fastest` takes the lowest."""
    version: int = 1
    """Raised by hand when the output changes, which marks the files that it parsed as outdated."""
    pages_per_attempt: int = 50
    """The longest range that a parser with `page_count` is given."""
    marks_scans: bool = False
    """Whether its pages may name `scans` in the file, which is an OOXML package, for OCR to read."""

    @abstractmethod
    def parse(self, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
        """Write the file's content to `out` and its properties to `metadata`, or raise."""

    def unavailable(self) -> str | None:
        """`None` if the parser can run here; otherwise what to install or set."""
        return None

    def page_count(self, source: Input) -> int | None:
        """How many pages the file has, for a parser that can write just `source.pages`."""
        return None

    def without_rendering(self) -> "Parser":
        """What `fastest` runs in its place, if its options have it lay the file out with another program."""
        return self

    def page_handler(self) -> PageContentHandler:
        """A new handler that cuts this parser's XHTML into pages."""
        return PageContentHandler()
