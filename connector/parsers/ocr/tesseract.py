"""Reading the words in a picture with Tesseract."""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from statistics import median
from typing import TYPE_CHECKING, NamedTuple

from connector.errors import ParseError
from connector.parsers.external.programs import raise_if_killed

if TYPE_CHECKING:
    from PIL import Image

# Tesseract's confidence in a word runs from 0 to 100. Print averages over 90, and print upside down under 40.
_SURE = 75
_PLAUSIBLE = 60
_DOUBTFUL = 35
_ENOUGH_WORDS = 5
_SMALL_PRINT = 16  # pixels; the height of a word on a screen
_SMALL_PICTURE = 1_000_000
_BLANK_CONTRAST = 16
_BORDER = 40  # pixels of margin to keep around the ink
_REMEMBERED = 32


class Word(NamedTuple):
    """`box` is (left, top, right, bottom), as fractions of the upright picture."""

    text: str
    box: tuple[float, float, float, float]
    confidence: float
    paragraph: tuple[int, int]
    line: int


@dataclass(frozen=True)
class Reading:
    """`turn` is the angle, clockwise, that makes the picture upright. `size` is that of the picture as it was read."""

    words: tuple[Word, ...] = ()
    turn: int = 0
    size: tuple[int, int] = (1, 1)

    @property
    def text(self) -> str:
        return "\n\n".join(
            "\n".join(" ".join(word.text for word in line) for _, line in groupby(words, key=lambda word: word.line))
            for _, words in groupby(self.words, key=lambda word: word.paragraph)
        )


_recent: dict[tuple[object, ...], Reading] = {}


def unavailable(languages: Sequence[str]) -> str | None:
    installed = _installed_languages(os.environ.get("PATH"))
    if installed is None or not installed.issuperset(languages):  # it may have been installed since
        _installed_languages.cache_clear()
        installed = _installed_languages(os.environ.get("PATH"))
    if installed is None:
        return "install Tesseract: apt install tesseract-ocr"
    if missing := [language for language in languages if language not in installed]:
        packages = " ".join(f"tesseract-ocr-{language.lower().replace('_', '-')}" for language in missing)
        return f"install Tesseract's data for {', '.join(missing)}: apt install {packages}"
    return None


@cache
def _installed_languages(search_path: str | None) -> frozenset[str] | None:
    """Not through pytesseract, whose import loads Pillow, NumPy and pandas: every run asks this."""
    if not (program := shutil.which("tesseract", path=search_path)):
        return None
    listing = subprocess.run([program, "--list-langs"], capture_output=True, text=True, check=False)
    return frozenset(listing.stdout.splitlines()[1:]) if listing.returncode == 0 else None


def read(picture: "Image.Image", languages: Sequence[str]) -> Reading:
    """The words in a grey picture, whichever way it is turned, without what Tesseract imagines in photographs.

    The last few are remembered, since one logo or cover often recurs in file after file.
    """
    key = hashlib.sha256(picture.tobytes()).digest(), picture.size, tuple(languages)
    if (reading := _recent.pop(key, None)) is None:
        reading = _read(picture, languages)
    _recent[key] = reading
    if len(_recent) > _REMEMBERED:
        del _recent[next(iter(_recent))]
    return reading


def _read(picture: "Image.Image", languages: Sequence[str]) -> Reading:
    darkest, lightest = picture.getextrema()
    if lightest - darkest < _BLANK_CONTRAST:  # type: ignore[operator]
        return Reading()
    best = _recognise(picture, languages, 0)
    if _is_too_small(best):
        larger = picture.resize((picture.width * 2, picture.height * 2))
        if _weight(again := _recognise(larger, languages, 0)) >= _weight(best):
            picture, best = larger, again
    if best.words and not _is_upright(best):
        for turn in _likely_turns(picture, best):
            turned = _recognise(picture, languages, turn)
            if _is_upright(turned) and 2 * _weight(turned) > _weight(best):
                best = turned
                break
    return _without_noise(best)


def _recognise(picture: "Image.Image", languages: Sequence[str], turn: int) -> Reading:
    import pytesseract

    upright = picture.rotate(-turn, expand=True)
    inked = _inked(upright)
    try:
        table = pytesseract.image_to_data(_for_tesseract(upright.crop(inked)), lang="+".join(languages))
    except pytesseract.TesseractError as error:
        raise_if_killed("Tesseract", error.status)
        remedy = "raise limits.memory_mb, or lower the OCR's megapixels"
        raise ParseError(f"Tesseract ended with status {error.status}", remedy, limits=["memory_mb"]) from error
    words, (across, down) = [], upright.size
    for row in table.split("\n")[1:]:
        *numbers, text = row.split("\t", 11)
        if text.strip():
            _, _, block, paragraph, line, _, left, top, width, height = map(int, numbers[:10])
            left, top = left + inked[0], top + inked[1]
            box = left / across, top / down, (left + width) / across, (top + height) / down
            words.append(Word(text.strip(), box, float(numbers[10]), (block, paragraph), line))
    return Reading(tuple(words), turn, upright.size)


def _inked(picture: "Image.Image") -> tuple[int, int, int, int]:
    """The part inside the blank margins. Tesseract's layout analysis costs by the pixel, inked or not."""
    paper = picture.crop((0, 0, 1, 1)).tobytes()[0]
    ink = picture.point([abs(shade - paper) >= _BLANK_CONTRAST for shade in range(256)])
    left, top, right, bottom = ink.getbbox() or (0, 0, *picture.size)
    return (
        max(left - _BORDER, 0),
        max(top - _BORDER, 0),
        min(right + _BORDER, picture.width),
        min(bottom + _BORDER, picture.height),
    )


def _for_tesseract(picture: "Image.Image") -> "Image.Image":
    """Tesseract's threads cost several times the CPU that they save, and so would pytesseract's default of PNG."""
    os.environ.setdefault("OMP_THREAD_LIMIT", "1")
    picture.format = "PPM"
    return picture


def _likely_turns(picture: "Image.Image", first: Reading) -> list[int]:
    """Orientation detection needs a few lines of text. With less, the shape of the words tells which turns to try."""
    import pytesseract

    by_shape = [270, 90] if _is_sideways(first) else [180]
    if len(first.words) < 2 * _ENOUGH_WORDS:
        return by_shape
    try:
        found = pytesseract.image_to_osd(_for_tesseract(picture.copy()), output_type=pytesseract.Output.DICT)
    except pytesseract.TesseractError as error:
        raise_if_killed("Tesseract", error.status)
        return by_shape
    turns = [found["rotate"]] if found["orientation_conf"] >= 2 else [found["rotate"], *by_shape]
    return [turn for turn in dict.fromkeys(turns) if turn]


def _is_upright(reading: Reading) -> bool:
    return _confidence(reading.words) >= _PLAUSIBLE + 5 and not _is_sideways(reading)


def _is_sideways(reading: Reading) -> bool:
    """Tesseract reads lines that run downwards by itself, and reports tall words."""
    across, down = reading.size
    boxes = [word.box for word in reading.words if len(word.text) > 2]
    return 2 * sum((bottom - top) * down > (right - left) * across for left, top, right, bottom in boxes) > len(boxes)


def _is_too_small(reading: Reading) -> bool:
    across, down = reading.size
    if not reading.words or max(across, down) > 4000:
        return across * down < _SMALL_PICTURE and max(across, down) <= 4000
    heights = (word.box[3] - word.box[1] for word in reading.words)
    return median(heights) * down < _SMALL_PRINT and _confidence(reading.words) < 93


def _confidence(words: Sequence[Word]) -> float:
    """The mean over all characters."""
    return sum(word.confidence * len(word.text) for word in words) / (sum(len(word.text) for word in words) or 1)


def _is_sure(word: Word) -> bool:
    """A mark or two in a texture is often read with confidence, but a whole word is not."""
    return word.confidence >= _SURE and sum(c.isalnum() * (1 if c < "\u2e80" else 3) for c in word.text) >= 3


def _weight(reading: Reading) -> int:
    return sum(len(word.text) for word in reading.words if _is_sure(word))


def _without_noise(reading: Reading) -> Reading:
    """On a page of text, a doubtful line is probably text too. Anywhere else, a line must be convincing."""
    is_text = sum(map(_is_sure, reading.words)) >= _ENOUGH_WORDS
    kept: list[Word] = []
    for _, group in groupby(reading.words, key=lambda word: (word.paragraph, word.line)):
        line = list(group)
        confidence, sure = _confidence(line), any(map(_is_sure, line))
        if (sure or confidence >= _DOUBTFUL) if is_text else (sure and confidence >= _PLAUSIBLE):
            kept += line
    if not is_text and _confidence(reading.words) >= _SURE and any(map(_is_sure, reading.words)):
        return reading
    return replace(reading, words=tuple(kept))
