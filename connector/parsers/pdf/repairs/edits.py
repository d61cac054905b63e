"""A page's text as one string, with the glyph behind each character and the changes to be made."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from connector.parsers.pdf.layout import Block, Font, Glyph, Glyphs, Line, block_of


class Edits:
    """Offsets are into `text`, which does not change, so that they keep leading to their glyphs."""

    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = blocks
        texts = [block.text for block in blocks]
        self.text = "".join(texts)
        self.starts = [0, *accumulate(map(len, texts))]
        self.replacements: dict[int, str] = {}
        self.spellings: list[str] = []
        self._lines: dict[int, Sequence[Line]] = {}
        self._glyphs: dict[int, Glyphs | None] = {}

    def glyph(self, offset: int) -> Glyph | None:
        """`None` if its place is not known."""
        start = self.text.rfind("\n", 0, offset) + 1
        return glyphs.at(offset - start) if (glyphs := self._line_at(start)) else None

    def font(self, offset: int) -> Font | None:
        start = self.text.rfind("\n", 0, offset) + 1
        return glyphs.font(offset - start) if (glyphs := self._line_at(start)) else None

    def block_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def applied(self) -> list[Block]:
        """The blocks with the replacements made. Lines whose line feed is replaced become one."""
        blocks = list(self.blocks)
        for index in set(map(self.block_at, self.replacements)):
            offsets = range(self.starts[index], self.starts[index + 1])
            pieces = [self.replacements.get(offset, self.text[offset]) for offset in offsets]
            ends = [piece for offset, piece in zip(offsets, pieces, strict=True) if self.text[offset] == "\n"]
            if set(ends) != {"\n"}:
                blocks[index] = block_of(_joined(self._lines[index], ends))
            blocks[index] = blocks[index]._replace(text="".join(pieces))
        return blocks

    def _line_at(self, start: int) -> Glyphs | None:
        if start not in self._glyphs:
            index = self.block_at(start)
            if index not in self._lines:
                self._lines[index] = self.blocks[index].lines()
            lines = self._lines[index]
            self._glyphs[start] = lines[self.text.count("\n", self.starts[index], start)].glyphs() if lines else None
        return self._glyphs[start]


def _joined(lines: Sequence[Line], ends: Sequence[str]) -> list[Line]:
    joined = [lines[0]]
    for line, end in zip(lines[1:], ends, strict=False):
        if end == "\n":
            joined.append(line)
        else:
            joined[-1] = joined[-1]._replace(right=line.right)
    return joined
