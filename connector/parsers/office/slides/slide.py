"""A slide, whatever its format."""

from dataclasses import dataclass, field

from connector.blocks.structure import span_of
from connector.blocks.types import Block, Note
from connector.content.writer import XhtmlWriter
from connector.parsers.office.ole.objects import SCANT_TEXT


@dataclass
class Slide:
    """Lines of text, and the blocks of the body. `notes` are the speaker's. `footer` includes what the master shows."""

    title: list[str] = field(default_factory=list)
    body: list[Block] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    footer: list[str] = field(default_factory=list)

    @property
    def is_scant(self) -> bool:
        """Whether a picture on it could be a pasted scan."""
        return sum(map(len, self.title)) + sum(len(span_of(block).text) for block in self.body) < SCANT_TEXT

    def write(self, out: XhtmlWriter) -> None:
        header, footer = ("\n".join(dict.fromkeys(lines)) for lines in (self.header, self.footer))
        with out.page(kind="slide", header=header, footer=footer):
            if self.title:
                out.heading("\n".join(self.title))
            for block in self.body:
                out.block(block)
            if notes := "\n".join(filter(str.strip, self.notes)):
                out.block(Note(notes, "speaker"))
            for comment in filter(str.strip, self.comments):
                out.block(Note(comment, "comment"))
