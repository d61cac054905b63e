"""Whether a page shows text that its text layer lacks or garbles."""

import re
from collections.abc import Sequence

from connector.content.quality import is_junk
from connector.content.scrambled import has_scrambled
from connector.parsers.pdf.layout import Block, Box, Picture

NEARLY_EMPTY = 100
"""Characters: at most a stamp, a page number or a running header."""
OUTLINE_SEGMENTS = 100
"""Filled shapes with this many segments in all may be a word drawn as outlines."""

_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8e4\ufffd]")  # above U+F8E4 lie the pieces of large brackets
_SYMBOLS = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_MIN_UNMAPPED = 10
_MIN_JUDGED = 40  # characters; fewer cannot be told from symbols
# Pictures, as fractions of the page. Between the first two, a scan or screenshot counts, but no coarse figure.
_LARGE_PICTURE, _MEDIUM_PICTURE, _SMALL_PICTURE = 0.5, 0.15, 0.005
_SCREEN_PIXELS = 640 * 480
_COVERED = 0.2  # of a picture, by text: then it is a background


def without_garbled(blocks: Sequence[Block], unusual: str | None = None) -> tuple[tuple[Block, ...], bool]:
    """The blocks without the lines in fonts that do not map to Unicode, and whether any text is garbled.

    Scrambled text stays until OCR has read the page, since the page may really show a cipher. `unusual` are the
    page's characters beyond printable ASCII, if they are known already.
    """
    text = "".join([block.text for block in blocks])
    if _UNMAPPED.search(text if unusual is None else unusual):
        lost = sum(len(_UNMAPPED.findall(line)) for line in _lines_with_unmapped_words(text))
        if lost > _MIN_UNMAPPED or _is_unmapped(text):
            kept = map(_legible_lines, blocks)
            return tuple(block for block in kept if block.text), True
    if len(text) >= _MIN_JUDGED and not _has_vowels(text) and is_junk(_SYMBOLS.sub("", text)):
        return (), True
    return tuple(blocks), has_scrambled(text)


def shows_pictured_text(page: Box, pictures: Sequence[Picture], blocks: Sequence[Block], hidden: Sequence[Box]) -> bool:
    """Whether pictures that may hold text take up much of the page, or are nearly all there is on it.

    `hidden` are the boxes of invisible text, which is what an earlier OCR leaves on a scan.
    """
    shown = [box for picture in pictures if (box := picture.box.within(page)).area]
    if not shown:
        return False
    area = sum(box.area for box in shown)
    if sum(len(block.text) for block in blocks) < NEARLY_EMPTY:
        needed = _SMALL_PICTURE
    else:
        needed = _MEDIUM_PICTURE if sum(picture.pixels for picture in pictures) >= _SCREEN_PIXELS else _LARGE_PICTURE
    if area < page.area * needed:
        return False
    # A scan may come in strips or layers, so the pictures are judged together.
    if any(text.within(box).area for text in hidden for box in shown):
        return False
    return sum(block.box.within(box).area for block in blocks for box in shown) < area * _COVERED


def is_letter_shape(segments: int, height: float) -> bool:
    """Whether a filled path could be letters. Rules, boxes, dots and rounded boxes have few segments."""
    return segments > 9 and 2 < height < 150


def _is_unmapped(text: str) -> bool:
    return 2 * len(_UNMAPPED.findall(text)) > len("".join(text.split()))


def _has_vowels(text: str) -> bool:
    """A quick sign of sound Latin or Cyrillic text, which spares most pages the junk detector."""
    return 16 * (text.count("e") + text.count("a") + text.count("о")) > len(text)


def _lines_with_unmapped_words(text: str) -> list[str]:
    """Bullets and the symbols in formulas are often unmapped too, but stand alone."""
    lines = filter(_UNMAPPED.search, text.split("\n"))
    return [line for line in lines if any(len(word) > 2 and _is_unmapped(word) for word in line.split())]


def _legible_lines(block: Block) -> Block:
    text = "".join(f"{line}\n" for line in block.text.split("\n") if line and not _is_unmapped(line))
    return block if text == block.text else Block(text, block.box)
