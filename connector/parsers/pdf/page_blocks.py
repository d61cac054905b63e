"""A page as headings, paragraphs, lists, code, tables and notes, with the work that indexing leaves out."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import pymupdf

from connector.blocks.types import Block, Code, Heading, ListItem, Paragraph
from connector.parsers.base import Input
from connector.parsers.pdf import grids, layout
from connector.parsers.pdf.arrangement import Part, arranged
from connector.parsers.pdf.characters import plain
from connector.parsers.pdf.contents import Contents
from connector.parsers.pdf.mupdf_engine import Reader, kept_outline
from connector.parsers.pdf.opening import open_pymupdf
from connector.parsers.pdf.pages import as_blocks, unseen_notes
from connector.parsers.pdf.rows import Rows

# Symbol fonts keep their bullets in the private use area, and Word's second bullet is an "o".
_ITEM = re.compile(r"\s*(?:[•◦▪▫■□●○‣⁃·➢➤►✓\ue000-\uf8ff]\s*|[-–*o]\s+|(\d{1,3})[.)]\s+)(?=\S)")
_INDENT = 6  # points


def read_blocks(source: Input, numbers: Sequence[int]) -> dict[int, list[Block]]:
    """The blocks of the pages with these numbers, from 1. A page that is lost or needs OCR is left out."""
    found = {}
    with open_pymupdf(source) as document:
        contents = Contents(Reader(document).read, len(document), kept_outline(source, document))
        for _, pairs in groupby(enumerate(sorted(numbers)), key=lambda pair: pair[1] - pair[0]):
            run = [number for _, number in pairs]
            for index, page in contents.divided(range(run[0] - 1, run[-1])):
                if not (page.layout.needs_ocr or page.layout.damaged):
                    text = "\n".join(block.text for block in page.body)
                    parts = contents.with_headings(index, list(_parts(page.body, document[index])))
                    found[index + 1] = [*_blocks(parts, text), *unseen_notes(page.layout.notes, text)]
    return found


def _parts(body: Sequence[layout.Block], page: pymupdf.Page) -> Iterator[Part]:
    for is_table, group in groupby(
        grids.with_tables(body, grids.find_grids(page)), key=lambda part: isinstance(part, Rows)
    ):
        parts = list(group)
        yield from parts if is_table else arranged([part for part in parts if not isinstance(part, Rows)])


def _blocks(parts: Sequence[Part | Heading], page: str) -> Iterator[Block]:
    indents: list[float] = []  # of the list item in force, and of those above it
    for part in _with_code(parts):
        if isinstance(part, Code):
            yield part
        elif not isinstance(part, layout.Block):
            indents.clear()
            yield from as_blocks([part], page, shortest_table=1)[0]
        else:
            lines = _written_lines(part)
            for text, left in _paragraphs(lines) if lines else [(part.text, part.box.left)]:
                (block,), _ = as_blocks([layout.Block(text, part.box)], page)
                yield _item_or_paragraph(block.text if isinstance(block, Paragraph) else text, left, indents)


def _with_code(parts: Sequence[Part | Heading]) -> Iterator[Part | Heading | Code]:
    """Neighbouring blocks in monospaced type are one listing."""

    def is_code(part: Part | Heading) -> bool:
        lines = _written_lines(part) if isinstance(part, layout.Block) else []
        return bool(lines) and all(map(_is_monospaced, lines))

    for is_listing, group in groupby(parts, key=is_code):
        if is_listing:
            yield _code([line for part in group if isinstance(part, layout.Block) for line in _written_lines(part)])
        else:
            yield from group


def _written_lines(block: layout.Block) -> list[layout.Line]:
    return [line for line in block.lines() if line.text.strip()]


def _item_or_paragraph(text: str, left: float, indents: list[float]) -> Block:
    if not (item := _ITEM.match(text)):
        indents.clear()
        return Paragraph(_unwrapped(text))
    indents[:] = [*(indent for indent in indents if indent < left - _INDENT), left]
    return ListItem(_unwrapped(text[item.end() :]), len(indents) - 1, int(item[1]) if item[1] else None)


def _unwrapped(text: str) -> str:
    """Chinese and Japanese have no space where a line wraps."""
    return " ".join(re.sub(r"(?<=[\u2e80-\u9fff\uff00-\uffef])\n(?=[\u2e80-\u9fff])", "", text).split())


def _paragraphs(lines: Sequence[layout.Line]) -> Iterator[tuple[str, float]]:
    """Each with its left edge. One ends where the next line's first word would have fitted, or is a bullet."""
    edge = max(line.right for line in lines)
    text, left = "", lines[0].left
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        text += line.text + "\n"
        if following:
            word = (following.right - following.left) * (len(following.text.split()[0]) + 4) / len(following.text)
            item = _ITEM.match(following.text)
            is_item = item and (_ITEM.match(text) or line.text.rstrip()[-1] in ":." or not item[0].isascii())
            if not is_item and (line.right + word > edge or following.text.lstrip()[0].islower()):
                continue
        yield text, left
        text, left = "", following.left if following else 0


def _is_monospaced(line: layout.Line) -> bool:
    glyphs = line.glyphs()
    fonts = (glyphs.font(at) for at in (0, len(line.text) // 2, len(line.text.rstrip()) - 1))
    return all(font and font.monospaced for font in fonts)


def _code(lines: Sequence[layout.Line]) -> Code:
    """Indents and empty lines are drawn as distances."""
    edge, pitch = min(line.left for line in lines), max((lines[0].right - lines[0].left) / len(lines[0].text), 1)
    texts = []
    for before, line in pairwise([lines[0], *lines]):
        texts += [""] * (line.top - before.bottom > 0.6 * line.height)
        texts.append(" " * min(round((line.left - edge) / pitch), 80) + plain(line.text.rstrip()))
    return Code("\n".join(texts))
