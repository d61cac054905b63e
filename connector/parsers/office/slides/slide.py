"""A slide, whatever its format."""

from dataclasses import dataclass, field

from connector.content.writer import XhtmlWriter
from connector.parsers.office.ole.objects import SCANT_TEXT


@dataclass
class Slide:
    """Lines of text. `notes` are the speaker's notes and the comments. `footer` includes what the master shows."""

    title: list[str] = field(default_factory=list)
    body: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    footer: list[str] = field(default_factory=list)

    @property
    def is_scant(self) -> bool:
        """Whether a picture on it could be a pasted scan."""
        return sum(map(len, self.title + self.body)) < SCANT_TEXT

    def write(self, out: XhtmlWriter) -> None:
        header, footer = ("\n".join(dict.fromkeys(lines)) for lines in (self.header, self.footer))
        with out.page(kind="slide", header=header, footer=footer):
            if self.title:
                out.heading("\n".join(self.title))
            for line in self.body + self.notes:
                if line.strip():
                    out.paragraph(line)
