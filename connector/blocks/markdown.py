"""Blocks as GitHub-flavoured Markdown, in which their text stays text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from connector.blocks.types import Block, Code, Heading, ListItem, Note, Paragraph, Table

_NOTE_LABELS = {"note": "Note", "footnote": "Footnote", "comment": "Comment", "speaker": "Speaker notes"}
# An underscore inside a word, an ampersand that starts no entity and `<` before a space mean nothing to Markdown.
_INLINE_MARKUP = re.compile(r"[\\`*\[\]|~]|<(?! )|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_BLOCK_MARKUP = re.compile(r"[0-9]+(?=[.)](?: |$))|(?=[#>=]|[-+](?: |$)|[-: ]+$)")
_CLOSING_HASHES = re.compile(r"(?<![^ ])#+$")
_LINE_BREAK = "  \n"


def to_markdown(blocks: Iterable[Block]) -> str:
    parts: list[str] = []
    for is_list, run in groupby(blocks, lambda block: isinstance(block, ListItem)):
        if is_list:
            parts.append("\n".join(_items(block for block in run if isinstance(block, ListItem))))
        else:
            parts += (_block(block) for block in run if not isinstance(block, ListItem))
    return "\n\n".join(filter(None, parts))


def _block(block: Heading | Paragraph | Code | Note | Table) -> str:
    if isinstance(block, Paragraph):
        return _LINE_BREAK.join(_lines(block.text))
    if isinstance(block, Heading):
        return "#" * block.level + " " + _CLOSING_HASHES.sub(r"\\\g<0>", _inline(block.text))
    if isinstance(block, Code):
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", block.text)), default=0))
        return f"{fence}\n{block.text}\n{fence}"
    if isinstance(block, Note):
        label = _NOTE_LABELS[block.kind] + (f" on {_inline(block.row)}" if block.row else "")
        return f"> **{label}:** " + f"{_LINE_BREAK}> ".join(_lines(block.text))
    return _table(block)


def _items(items: Iterable[ListItem]) -> Iterator[str]:
    """An item is indented to where the text of the item above it in the hierarchy starts."""
    parents: list[tuple[int, int]] = []  # the level of each, and the column of its text
    for item in items:
        depth = len(parents)
        while parents and parents[-1][0] >= item.level:
            parents.pop()
        marker = " " * (parents[-1][1] if parents else 0) + ("- " if item.number is None else f"{item.number}. ")
        if parents and len(parents) == depth and item.number not in {None, 1}:
            yield ""  # only a list that starts at 1 can interrupt its parent's paragraph
        parents.append((item.level, len(marker)))
        yield marker + (_LINE_BREAK + " " * len(marker)).join(_lines(item.text))


def _table(table: Table) -> str:
    """Markdown has exactly one header row: it is empty if the table has none, and any further ones follow it."""
    width = max(map(len, table.rows), default=0)
    if not width:
        return ""
    first, *rest = table.rows if table.header else ((), *table.rows)
    return "\n".join([_row(first, width), "|" + " --- |" * width, *(_row(row, width) for row in rest)])


def _row(cells: Sequence[str], width: int) -> str:
    return "| " + " | ".join([*map(_inline, cells), *[""] * (width - len(cells))]) + " |"


def _lines(text: str) -> Iterator[str]:
    for line in filter(None, map(_inline, text.splitlines())):
        yield f"{found[0]}\\{line[found.end() :]}" if (found := _BLOCK_MARKUP.match(line)) else line


def _inline(text: str) -> str:
    return _INLINE_MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
