"""Running Tesseract."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from connector.errors import ParseError
from connector.parsers.external.programs import raise_if_killed
from connector.parsers.ocr.reading import Reading, Word

if TYPE_CHECKING:
    from PIL import Image

BLANK_CONTRAST = 16
_BORDER = 40  # pixels of margin to keep around the ink
_LOCAL_THRESHOLD = "-c thresholding_method=2 -c thresholding_kfactor=0.2"  # Sauvola's; Tesseract 4 ignores it


class Orientation(NamedTuple):
    """`script` is named as in "Cyrillic". A confidence of 2 is fair."""

    turn: int
    turn_confidence: float
    script: str
    script_confidence: float


def unavailable(languages: Sequence[str]) -> str | None:
    if (known := installed(languages)) is None:
        return "install Tesseract: apt install tesseract-ocr"
    missing = [language for language in languages if language not in known]
    return how_to_install(missing) if missing else None


def how_to_install(languages: Sequence[str]) -> str:
    packages = " ".join(f"tesseract-ocr-{language.lower().replace('_', '-')}" for language in languages)
    return f"install Tesseract's data for {', '.join(languages)}: apt install {packages}"


def installed(wanted: Sequence[str] = ()) -> frozenset[str] | None:
    """Its languages, or `None` without Tesseract. It is asked again for what is `wanted`, which may be new."""
    where = os.environ.get("PATH"), os.environ.get("TESSDATA_PREFIX")
    if (known := _installed_languages(*where)) is None or not known.issuperset(wanted):
        _installed_languages.cache_clear()
        return _installed_languages(*where)
    return known


@cache
def _installed_languages(search_path: str | None, data_folder: str | None) -> frozenset[str] | None:
    """Not through pytesseract, whose import loads Pillow, NumPy and pandas: every run asks this."""
    if not (program := shutil.which("tesseract", path=search_path)):
        return None
    listing = subprocess.run([program, "--list-langs"], capture_output=True, text=True, check=False)
    return frozenset(listing.stdout.splitlines()[1:]) if listing.returncode == 0 else None


def recognise(picture: "Image.Image", languages: Sequence[str], turn: int, *, tinted: bool = False) -> Reading:
    """With `tinted`, ink is told from paper by what is near it, which takes longer and loses white on black."""
    import pytesseract

    upright = picture.rotate(-turn, expand=True)
    inked = _inked(upright)
    try:
        table = pytesseract.image_to_data(
            _for_tesseract(upright.crop(inked)), lang="+".join(languages), config=_LOCAL_THRESHOLD if tinted else ""
        )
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


def orientation(picture: "Image.Image") -> Orientation | None:
    """`None` if there is too little text to tell."""
    import pytesseract

    try:
        found = pytesseract.image_to_osd(_for_tesseract(picture.copy()), output_type=pytesseract.Output.DICT)
    except pytesseract.TesseractError as error:
        raise_if_killed("Tesseract", error.status)
        return None
    return Orientation(found["rotate"], found["orientation_conf"], found["script"], found["script_conf"])


def _inked(picture: "Image.Image") -> tuple[int, int, int, int]:
    """The part inside the blank margins. Tesseract's layout analysis costs by the pixel, inked or not."""
    paper = picture.crop((0, 0, 1, 1)).tobytes()[0]
    ink = picture.point([abs(shade - paper) >= BLANK_CONTRAST for shade in range(256)])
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
