"""Raised numbers of citations and footnotes, which touch their words: "sediment14", "1Department"."""

import re

from connector.parsers.pdf.layout import Glyph
from connector.parsers.pdf.repairs.edits import Edits

# In a page's shape. Each starts with fixed bytes, which are quick to find.
_AFTER_A_WORD = re.compile(rb"0(?<=aa0)0{0,2}(?![a0])")
_BEFORE_A_WORD = re.compile(rb"0(?=aaa)(?<!a0)(?<!a00)(?<!0000)")
_AFTER_A_YEAR = re.compile(rb"a 00000{1,2}(?![a0])")
_POWER = re.compile(r"(?<![^\W\d])(?:[cdkmµμ]m|ft|yd|mi|sec)[23]")
_RISE = 0.15  # of the word's size


def separate(edits: Edits, shapes: bytes) -> None:
    """Put a space between the number and the word or year. A square or cubic unit stays whole."""
    if b"aa0" in shapes:
        for found in _AFTER_A_WORD.finditer(shapes):
            at = found.start()
            is_unit = any(_POWER.fullmatch(edits.text, at - length, found.end()) for length in (2, 3))
            if not is_unit and _is_raised(edits.glyph(at), edits.glyph(at - 1)):
                edits.replacements[at] = " " + edits.text[at]
    for found in _AFTER_A_YEAR.finditer(shapes):
        at = found.start() + len("a 2019")
        if edits.text.startswith(("19", "20"), at - 4) and _is_raised(edits.glyph(at), edits.glyph(at - 1)):
            edits.replacements[at] = " " + edits.text[at]
    if b"0aaa" in shapes:
        for found in _BEFORE_A_WORD.finditer(shapes):
            at = found.start()
            if _is_raised(edits.glyph(at), edits.glyph(at + 1)):
                edits.replacements[at] = edits.text[at] + " "


def _is_raised(number: Glyph | None, letter: Glyph | None) -> bool:
    if not (number and letter) or abs(number.left - letter.left) < letter.size / 8:  # a turned line only rises
        return False
    return letter.baseline - number.baseline > letter.size * (_RISE if number.size < letter.size else 2 * _RISE)
