"""Raised numbers, which touch the word or number beside them: "sediment14", "1Department", "106" for a million."""

import re

from connector.content.inline import raised
from connector.parsers.pdf.layout import Glyph
from connector.parsers.pdf.repairs.edits import Edits

# In a page's shape. Each starts with fixed bytes, which are quick to find.
_AFTER_A_WORD = re.compile(rb"0(?<=aa0)0{0,2}(?![a0])")
_BEFORE_A_WORD = re.compile(rb"0(?=aaa)(?<!a0)(?<!a00)(?<!0000)")
_DIGITS = re.compile(rb"0(?:\.?0)++")  # with any marks between them
_YEAR = re.compile(r"(?<=[^\W\d]\s)(?:19|20)\d\d")
_POWER = re.compile(r"(?<![^\W\d])(?:[cdkmµμ]m|ft|yd|mi|sec)[23]")
_RISE = 0.15  # of the word's size
_SMALLER = 0.9


def separate(edits: Edits, shapes: bytes) -> None:
    """Put a space between the number and the word. A square or cubic unit stays whole."""
    if b"aa0" in shapes:
        for found in _AFTER_A_WORD.finditer(shapes):
            at = found.start()
            is_unit = any(_POWER.fullmatch(edits.text, at - length, found.end()) for length in (2, 3))
            if not is_unit and _is_raised(edits.glyph(at), edits.glyph(at - 1)):
                edits.replacements[at] = " " + edits.text[at]
    if b"0aaa" in shapes:
        for found in _BEFORE_A_WORD.finditer(shapes):
            at = found.start()
            if _is_raised(edits.glyph(at), edits.glyph(at + 1)):
                edits.replacements[at] = edits.text[at] + " "


def after_numbers(edits: Edits, shapes: bytes) -> None:
    """Write a power or a footnote in superscript digits, as in `10⁻³` and `500¹`. One after a year is set apart."""
    for found in _DIGITS.finditer(shapes):
        start, end = found.span()
        last, first = edits.glyph(end - 1), edits.glyph(start)
        if not (last and first and last.size < _SMALLER * first.size and _is_raised(last, first)):
            continue
        at = next(at for at in range(start + 1, end) if (glyph := edits.glyph(at)) and glyph.size <= last.size)
        if _YEAR.fullmatch(edits.text, start, at):
            edits.replacements[at] = " " + edits.text[at]
        else:
            edits.replacements.update(enumerate(raised(edits.text[at:end], ""), at))


def _is_raised(number: Glyph | None, letter: Glyph | None) -> bool:
    if not (number and letter) or abs(number.left - letter.left) < letter.size / 8:  # a turned line only rises
        return False
    return letter.baseline - number.baseline > letter.size * (_RISE if number.size < letter.size else 2 * _RISE)
