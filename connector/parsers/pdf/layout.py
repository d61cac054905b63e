"""A page as either engine reports it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol


class Box(NamedTuple):
    """In points from the top left corner of the page as it is shown."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def area(self) -> float:
        return max(0.0, self.right - self.left) * max(0.0, self.bottom - self.top)

    def within(self, other: "Box") -> "Box":
        """The part that lies inside the other box."""
        return Box(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )


class Glyph(NamedTuple):
    """Where one character is drawn. A space that is not `drawn` stands for a gap."""

    left: float
    right: float
    baseline: float
    size: float
    drawn: bool = True


class Font(NamedTuple):
    name: str
    bold: bool
    monospaced: bool


class Glyphs(Protocol):
    """The glyphs of a line, one for each character that the engine gave. Each look-up takes microseconds."""

    def at(self, index: int) -> Glyph:
        """Index -1 is the last."""

    def font(self, index: int) -> Font | None:
        """`None` for invisible text, whose type says nothing."""


class Line(NamedTuple):
    """`text` has no line feed. Once it is repaired, only its first and last glyph are sure to match it."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    glyphs: Callable[[], Glyphs]

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


class Block(NamedTuple):
    """Lines that stand together, each with its line feed. `locate` finds the places of the lines of a text."""

    text: str
    box: Box
    locate: Callable[[str], Sequence[Line]] | None = None

    def lines(self) -> Sequence[Line]:
        """Empty if the engine cannot tell. Asking for every block's would add a quarter to the cost of a page."""
        return self.locate(self.text) if self.locate else ()


def block_of(lines: Sequence[Line]) -> Block:
    """A block of these lines, of which there is at least one."""
    texts, lefts, tops, rights, bottoms, _ = zip(*lines, strict=True)

    def locate(text: str) -> Sequence[Line]:
        return [line._replace(text=own) for line, own in zip(lines, text.split("\n"), strict=False)]

    return Block("\n".join(texts) + "\n", Box(min(lefts), min(tops), max(rights), max(bottoms)), locate)


class Picture(NamedTuple):
    box: Box
    pixels: int


@dataclass(frozen=True, slots=True)
class Layout:
    """`notes` are what belongs to the page without being drawn on it: comments, form values, bookmarks.

    `spellings` are other readings of words that were repaired.
    """

    box: Box
    blocks: tuple[Block, ...] = ()
    notes: tuple[str, ...] = ()
    label: str | None = None
    needs_ocr: bool = False
    damaged: bool = False
    spellings: tuple[str, ...] = ()


LOST_PAGE = Layout(Box(0, 0, 612, 792), damaged=True)
