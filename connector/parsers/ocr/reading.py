"""The words that Tesseract found in a picture, and how far they can be believed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import median
from typing import NamedTuple

# Tesseract's confidence in a word runs from 0 to 100. Print averages over 90, and print upside down under 40.
_SURE = 75
_PLAUSIBLE = 60
_DOUBTFUL = 35
ENOUGH_WORDS = 5
_SMALL_PRINT = 16  # pixels; the height of a word on a screen
_SMALL_PICTURE = 1_000_000


class Word(NamedTuple):
    """`box` is (left, top, right, bottom), as fractions of the upright picture."""

    text: str
    box: tuple[float, float, float, float]
    confidence: float
    paragraph: tuple[int, int]
    line: int


@dataclass(frozen=True)
class Reading:
    """`turn` is the angle, clockwise, that makes the picture upright. `size` is that of the picture as it was read.

    `lacking` is Tesseract's code for the language that the words seem to be in, if it is not installed.
    """

    words: tuple[Word, ...] = ()
    turn: int = 0
    size: tuple[int, int] = (1, 1)
    lacking: str | None = None

    @property
    def text(self) -> str:
        return "\n\n".join(
            "\n".join(" ".join(word.text for word in line) for _, line in groupby(words, key=lambda word: word.line))
            for _, words in groupby(self.words, key=lambda word: word.paragraph)
        )


def is_upright(reading: Reading) -> bool:
    return mean_confidence(reading.words) >= _PLAUSIBLE + 5 and not is_sideways(reading)


def is_sideways(reading: Reading) -> bool:
    """Tesseract reads lines that run downwards by itself, and reports tall words."""
    across, down = reading.size
    boxes = [word.box for word in reading.words if len(word.text) > 2]
    return 2 * sum((bottom - top) * down > (right - left) * across for left, top, right, bottom in boxes) > len(boxes)


def is_too_small(reading: Reading) -> bool:
    across, down = reading.size
    if not reading.words or max(across, down) > 4000:
        return across * down < _SMALL_PICTURE and max(across, down) <= 4000
    heights = (word.box[3] - word.box[1] for word in reading.words)
    return median(heights) * down < _SMALL_PRINT and mean_confidence(reading.words) < 93


def mean_confidence(words: Sequence[Word]) -> float:
    """The mean over all characters."""
    return sum(word.confidence * len(word.text) for word in words) / (sum(len(word.text) for word in words) or 1)


def is_sure(word: Word) -> bool:
    """A mark or two in a texture is often read with confidence, but a whole word is not."""
    return word.confidence >= _SURE and sum(c.isalnum() * (1 if c < "\u2e80" else 3) for c in word.text) >= 3


def weight(reading: Reading) -> int:
    return sum(len(word.text) for word in reading.words if is_sure(word))


def without_noise(reading: Reading) -> Reading:
    """On a page of text, a doubtful line is probably text too. Anywhere else, a line must be convincing."""
    is_text = sum(map(is_sure, reading.words)) >= ENOUGH_WORDS
    kept: list[Word] = []
    for _, group in groupby(reading.words, key=lambda word: (word.paragraph, word.line)):
        line = list(group)
        confidence, sure = mean_confidence(line), any(map(is_sure, line))
        if (sure or confidence >= _DOUBTFUL) if is_text else (sure and confidence >= _PLAUSIBLE):
            kept += line
    if not is_text and mean_confidence(reading.words) >= _SURE and any(map(is_sure, reading.words)):
        return reading
    return replace(reading, words=tuple(kept))


def merged(one: Reading, other: Reading) -> Reading:
    """Two readings of one picture: the better, and the other's convincing lines from where the better has none."""
    main, extra = (one, other) if weight(one) >= weight(other) else (other, one)
    if main.turn != extra.turn:
        return main
    words, shift = list(main.words), max((word.paragraph[0] for word in main.words), default=0)
    for _, group in groupby(extra.words, key=lambda word: (word.paragraph, word.line)):
        line = [word for word in group if not any(_overlap(word, known) for known in main.words)]
        if any(map(is_sure, line)) and mean_confidence(line) >= _PLAUSIBLE:
            words += (word._replace(paragraph=(word.paragraph[0] + shift, word.paragraph[1])) for word in line)
    return replace(main, words=tuple(words))


def _overlap(one: Word, other: Word) -> bool:
    (left, top, right, bottom), box = one.box, other.box
    return left < box[2] and box[0] < right and box[1] < (top + bottom) / 2 < box[3]
