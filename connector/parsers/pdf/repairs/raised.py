"""Raised numbers, which touch the word or number beside them: "sediment14", "1Department", "106" for a million."""

import re
from collections.abc import Iterator
from itertools import groupby

from connector.content.inline import raised
from connector.parsers.pdf.layout import Glyph
from connector.parsers.pdf.repairs.edits import Edits

# In a page's shape. Each starts with fixed bytes, which are quick to find.
_AFTER_A_WORD = re.compile(rb"0(?<=aa0)0{0,2}(?![a0])")
_BEFORE_A_WORD = re.compile(rb"0(?=aaa)(?<!a0)(?<!a00)(?<!0000)")
_DIGITS = re.compile(rb"0(?:\.?0)++")  # with any marks between them
_ROW_OF_DIGITS = re.compile(rb"0+")
_YEAR = re.compile(r"(?<=[^\W\d]\s)(?:19\d|20[0-3])\d")
_CENTS = re.compile(r"[.,]\d\d")
_CURRENCY = re.compile("[$€£]")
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
        first, last = found.span()
        for start, end in _raised_stretches(edits, shapes, first, last):
            number, script = edits.text[first:start], edits.text[start:end]
            if _YEAR.fullmatch(edits.text, first, start):
                edits.replacements[start] = " " + script[0]
                continue
            if _CENTS.fullmatch(f"{number[-1]}{script}"):
                if _CURRENCY.search(edits.text[max(first - 2, 0) : end + 2]):
                    continue
                edits.spellings.append(number + script)  # a price, or a footnote at the end of a sentence
            edits.replacements.update(enumerate(raised(script, ""), start))


def _raised_stretches(edits: Edits, shapes: bytes, first: int, last: int) -> Iterator[tuple[int, int]]:
    """Those that are smaller than the first digit, and stand above it. One would reach the end of a row of digits."""
    base = edits.glyph(first)

    def is_above(at: int) -> bool:
        glyph = edits.glyph(at)
        return bool(base and glyph and glyph.size < _SMALLER * base.size and _is_raised(glyph, base))

    if any(is_above(digits.end() - 1) for digits in _ROW_OF_DIGITS.finditer(shapes, first + 1, last)):
        for is_raised, group in groupby(range(first, last), is_above):
            if is_raised:
                offsets = list(group)
                yield offsets[0], offsets[-1] + 1


def _is_raised(number: Glyph | None, letter: Glyph | None) -> bool:
    if not (number and letter) or abs(number.left - letter.left) < letter.size / 8:  # a turned line only rises
        return False
    return letter.baseline - number.baseline > letter.size * (_RISE if number.size < letter.size else 2 * _RISE)
