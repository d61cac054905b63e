"""The headings on a page: the lines that its bookmarks name or, in a file without any, those in a heading's type."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from connector.blocks.types import Heading
from connector.parsers.pdf.arrangement import Part
from connector.parsers.pdf.characters import plain
from connector.parsers.pdf.layout import Block, Line, block_of
from connector.parsers.pdf.rows import Rows, is_numbered

_MAX_LINES = 3
_MAX_CHARACTERS = 160
_LARGER = 1.12  # than the body
_LEVELS = (1.55, 1.25, _LARGER)
_SUBSTANTIAL = 400  # characters
_NOT_LETTERS = re.compile(r"[\W_]+")
_NUMBERED = re.compile(r"(?:\w+ )?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*[.:)]?\s")
_NO_HEADING = re.compile(r"\.\s?\.\s?\.\s?\.|[,;]$|^[•·▪◦–(-]|^(?:Fig(?:ure|\.)|Table) ?\d|://|@")
_WORD = re.compile(r"[^\W\d_]{3}|[\u2e80-\ud7af]{2}")


class Bookmark(NamedTuple):
    page_index: int
    title: str
    level: int = 1


class Style(NamedTuple):
    size: float
    bold: bool


def body_style(pages: Iterable[Sequence[Block]]) -> Style | None:
    """The type that most of the text on these pages has, judged by the longest blocks of each."""
    lengths: Counter[Style] = Counter()
    for blocks in pages:
        for block in sorted(blocks, key=lambda block: -len(block.text))[:3]:
            if (lines := block.lines()) and (style := _style(max(lines, key=lambda line: len(line.text)))):
                lengths[style] += len(block.text)
    return max(lengths, key=lengths.__getitem__, default=None)


def by_bookmarks(parts: Sequence[Part], bookmarks: Sequence[Bookmark]) -> list[Part | Heading]:
    """A bookmark names the first lines of a block, with or without the number that is printed before them."""
    wanted = {key: bookmark for bookmark in reversed(bookmarks) if (key := _letters(bookmark.title))}
    marked: list[Part | Heading] = []
    for part in parts:
        if not wanted:
            marked.append(part)
        elif isinstance(part, Rows):
            marked += _split_rows(part, lambda text, _: _take(wanted, text))
        else:
            marked += _split_at_bookmark(part, wanted)
    return marked


def by_type(parts: Sequence[Part], body: Style) -> list[Part | Heading]:
    """A heading is a few short lines at the start of a block that are larger than the body, or bold where it is not."""
    blocks = [part for part in parts if isinstance(part, Block)]
    long = [block for block in blocks if len(block.text) > _SUBSTANTIAL]
    body = max(body, body_style([long]) or body)
    marked: list[Part | Heading] = []
    for part in parts:
        if isinstance(part, Block):
            marked += _split_at_type(part, body)
        else:
            marked += _split_rows(part, lambda text, line: _level(_style(line), body, text))
    return marked


def _split_rows(rows: Rows, level_of: Callable[[str, Line], int]) -> list[Part | Heading]:
    """A heading whose number stands apart from its title is taken for a row, and two or three of them for a table."""
    if not 0 < len(rows.lines) <= _MAX_LINES:
        return [rows]
    found: list[Part | Heading] = []
    for row, line in zip(rows.cells, rows.lines, strict=True):
        filled = list(filter(None, row))
        if not (is_numbered(filled) and (level := level_of(text := " ".join(filled), line))):
            return [*found, Rows(rows.cells[len(found) :])]
        found.append(Heading(text, level))
    return found


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", plain(text).lower())


def _take(wanted: dict[str, Bookmark], text: str) -> int:
    """The level of the bookmark that names this text, which is then no longer wanted, or 0."""
    bookmark = wanted.pop(_letters(text), None)
    if not bookmark and (number := _NUMBERED.match(text)):
        bookmark = wanted.pop(_letters(text[number.end() :]), None)
    return min(bookmark.level, 6) if bookmark else 0


def _split_at_bookmark(block: Block, wanted: dict[str, Bookmark]) -> list[Part | Heading]:
    text, end = block.text, 0
    longest = max([len(bookmark.title) for bookmark in wanted.values()]) + 16
    for _ in range(_MAX_LINES):
        if not 0 < (end := text.find("\n", end) + 1) <= longest:
            break
        if level := _take(wanted, text[:end]):
            heading = Heading(text[:end].strip(), level)
            return [heading, Block(text[end:], block.box)] if text[end:] else [heading]
    return [block]


def _split_at_type(block: Block, body: Style) -> Iterator[Part | Heading]:
    """A heading may follow a heading, and in tight type also a line that ends a paragraph."""
    lines = [line for line in block.lines() if line.text.strip()]
    start = at = 0
    while at < len(lines):
        end = at + 1
        may_start = at == start or (lines[at - 1].text.rstrip()[-1] in ".!?" and _is_short(lines[at], block))
        if may_start and (style := _style(lines[at])) and (style.size >= _LARGER * body.size or style.bold > body.bold):
            while end < len(lines) and _style(lines[end]) == style:
                end += 1
            text = "\n".join(line.text.strip() for line in lines[at:end])
            ends = style.size >= _LARGER * body.size or end == len(lines) or not lines[end].text.lstrip()[0].islower()
            if ends and end - at <= _MAX_LINES and (level := _level(style, body, text)):
                if start < at:
                    yield block_of(lines[start:at])
                yield Heading(text, level)
                start = end
        at = end
    if not start:
        yield block
    elif start < len(lines):
        yield block_of(lines[start:])


def _is_short(line: Line, block: Block) -> bool:
    return line.right - line.left < 0.8 * (block.box.right - block.box.left)


def _level(style: Style | None, body: Style, text: str) -> int:
    """From the size alone, so that it does not depend on the other pages. 0 for what is no heading."""
    if not style or len(text) > _MAX_CHARACTERS or _NO_HEADING.search(text) or not _WORD.search(text):
        return 0
    is_sentence = text.endswith(".") and len(text.split()) > 5
    for level, larger in enumerate(_LEVELS, start=1):
        if style.size >= larger * body.size:
            return 0 if is_sentence and level > 1 else level
    is_bold = style.bold > body.bold and style.size > 0.97 * body.size
    return 4 if is_bold and len(text) < 100 and not (text[0].islower() or is_sentence or text[-1] == ":") else 0


def _style(line: Line) -> Style | None:
    """What both ends of the line have: a bold first word or a large first letter makes no heading."""
    glyphs, text = line.glyphs(), line.text
    first, last = len(text) - len(text.lstrip()), -1
    if not (font := glyphs.font(first)) or (len(text) > 5 and line.right - line.left < line.height):
        return None
    size = glyphs.at(first).size
    if text[-1:] == " " or text[-1:].isdigit():  # a last space or a footnote's number is often in other type
        last = max(len(text.rstrip(" 0123456789")) - 1, first) if font.bold else -1
    other = glyphs.font(last)
    return Style(round(min(size, glyphs.at(last).size) * 2) / 2, font.bold and bool(other and other.bold))
