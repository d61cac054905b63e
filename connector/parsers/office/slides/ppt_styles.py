"""The raised runs of a PPT text, from its `StyleTextPropAtom` ([MS-PPT] 2.9.44).

The atom has runs of paragraphs, then runs of characters. Each has a length, a mask, and the fields that the mask names.
"""

from collections.abc import Iterator

from connector.content.inline import raised
from connector.parsers.office.ole.records import Record

# The bits of the mask that name each field, and the field's size.
_BEFORE_TABS = ((0xF, 2), (0x20, 4), *((1 << bit, 2) for bit in (4, 6, 7, 8, 10, 11, 12, 13, 14, 15)))
_AFTER_TABS = ((1 << 16, 2), (0xE0000, 2), (1 << 21, 2))
_BEFORE_POSITION = ((0xFFFF, 2), (1 << 18, 4), *((1 << bit, 2) for bit in (16, 17, 21, 22, 23)))
_TABS, _POSITION = 1 << 20, 1 << 19


def with_raised(text: str, styles: Record) -> str:
    """The text with its raised numbers as superscripts. Every character keeps its position."""
    parts, done = [], 0
    for start, end in _raised_runs(styles, len(text)):
        parts += [text[done:start], raised(text[start:end], "1")]
        done = end
    return "".join(parts) + text[done:]


def _raised_runs(styles: Record, length: int) -> Iterator[tuple[int, int]]:
    at = done = 0
    while done <= length and at < len(styles.data):  # the runs also cover a last paragraph mark
        done, mask = done + styles.number(at), styles.number(at + 6)
        at += 10 + _size(mask, _BEFORE_TABS)
        at += (2 + 4 * styles.number(at, 2) if mask & _TABS else 0) + _size(mask, _AFTER_TABS)
    done = 0
    while done <= length and at < len(styles.data):
        start, done, mask = done, done + styles.number(at), styles.number(at + 4)
        at += 8 + _size(mask, _BEFORE_POSITION)
        if mask & _POSITION:
            if 0 < styles.number(at, 2) <= 100:  # a share of the line's height; a subscript's is negative
                yield start, done
            at += 2


def _size(mask: int, fields: tuple[tuple[int, int], ...]) -> int:
    return sum(size for bits, size in fields if mask & bits)
