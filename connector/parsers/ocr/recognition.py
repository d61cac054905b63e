"""Reading a picture: which way up, how large, on what paper, in which language. Only a poor reading costs another."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from PIL import Image

from connector.language.detection import file_language
from connector.parsers.ocr import tesseract
from connector.parsers.ocr.languages import Automatic, code_of, codes_in, has_sentences_in, is_known
from connector.parsers.ocr.reading import (
    ENOUGH_WORDS,
    Reading,
    is_sideways,
    is_too_small,
    is_upright,
    mean_confidence,
    merged,
    weight,
    without_noise,
)
from connector.parsers.ocr.tint import has_unread_print

_REMEMBERED = 32
_WELL_READ = 80  # mean confidence; another script stays under it
_SURE_OF_SCRIPT = 3
_PROSE_WORDS = 12  # fewer are too few to say that a language is lacking
_TRIED_TOGETHER = 4  # languages

_recent: dict[tuple[object, ...], Reading] = {}


def read(picture: Image.Image, languages: Sequence[str]) -> Reading:
    """The words in a grey picture, without what Tesseract imagines in photographs.

    The last few are remembered, since one logo or cover often recurs in file after file.
    """
    choice = tesseract.installed() if isinstance(languages, Automatic) else None
    key = hashlib.sha256(picture.tobytes()).digest(), picture.size, tuple(languages), choice
    if (reading := _recent.pop(key, None)) is None or reading.lacking:
        reading = _read(picture, languages)
    _recent[key] = reading
    if len(_recent) > _REMEMBERED:
        del _recent[next(iter(_recent))]
    return reading


def _read(picture: Image.Image, languages: Sequence[str]) -> Reading:
    darkest, lightest = picture.getextrema()
    if lightest - darkest < tesseract.BLANK_CONTRAST:  # type: ignore[operator]
        return Reading()
    reading = _Recognition(picture, languages, tinted=False).run()
    if has_unread_print(picture, reading):
        return merged(reading, _Recognition(picture, languages, tinted=True).run())
    return reading


class _Recognition:
    """Of one picture, with one way to tell ink from paper."""

    def __init__(self, picture: Image.Image, languages: Sequence[str], *, tinted: bool) -> None:
        self._picture = picture
        self._languages = languages
        self._tinted = tinted

    def run(self) -> Reading:
        best = self._recognise(self._languages, 0)
        if is_too_small(best):
            small = self._picture
            self._picture = small.resize((small.width * 2, small.height * 2))
            if weight(again := self._recognise(self._languages, 0)) >= weight(best):
                best = again
            else:
                self._picture = small
        is_automatic = isinstance(self._languages, Automatic)
        if is_automatic and (foreign := self._in_another_script(best)):
            return without_noise(foreign)
        if best.words and not is_upright(best):
            best = self._upright(best)
        return without_noise(self._in_its_language(best) if is_automatic and best.words else best)

    def _recognise(self, languages: Sequence[str], turn: int) -> Reading:
        return tesseract.recognise(self._picture, languages, turn, tinted=self._tinted)

    @cached_property
    def _orientation(self) -> tesseract.Orientation | None:
        return tesseract.orientation(self._picture)

    def _upright(self, first: Reading) -> Reading:
        """Orientation detection needs a few lines of text. With less, the shape of the words tells what to try."""
        turns = [270, 90] if is_sideways(first) else [180]
        if len(first.words) >= 2 * ENOUGH_WORDS and (found := self._orientation):
            turns = [found.turn] if found.turn_confidence >= 2 else [found.turn, *turns]
        for turn in filter(None, dict.fromkeys(turns)):
            turned = self._recognise(self._languages, turn)
            if is_upright(turned) and 2 * weight(turned) > weight(first):
                return turned
        return first

    def _in_another_script(self, first: Reading) -> Reading | None:
        """The reading of a page that is not in Latin letters."""
        if len(first.words) < 2 * ENOUGH_WORDS or mean_confidence(first.words) >= _WELL_READ:
            return None
        if not (found := self._orientation) or found.script == "Latin" or not (codes := codes_in(found.script)):
            return None
        known = tesseract.installed(codes[:1]) or ()
        if not (code := next((code for code in codes if code in known), None)):
            is_sure = found.script_confidence >= _SURE_OF_SCRIPT and found.turn_confidence >= 2
            return replace(first, lacking=codes[0]) if is_sure and not found.turn else None
        languages = (code, *self._languages)
        reading = self._recognise(languages, found.turn)
        if not is_upright(reading) or weight(reading) <= weight(first):
            return None
        own = code_of(file_language([reading.text]))
        return self._again(reading, own, *self._languages) if own and own != code and own in codes else reading

    def _in_its_language(self, first: Reading) -> Reading:
        """A few words do not tell their language. If some are doubtful, Tesseract chooses among all that it has."""
        own = code_of(file_language([first.text]))
        if own in self._languages:
            return first
        if own and (own in (tesseract.installed() or ()) or _is_prose_in(own, first)):
            return self._again(first, own)
        others = sorted(filter(is_known, (tesseract.installed() or frozenset()).difference(self._languages)))
        is_doubtful = any(word.confidence < 90 and sum(map(str.isalpha, word.text)) > 3 for word in first.words)
        if not (is_doubtful and 0 < len(others) <= _TRIED_TOGETHER and len(first.words) < 4 * _PROSE_WORDS):
            return first
        reading = self._recognise((*others, *self._languages), first.turn)
        return reading if mean_confidence(reading.words) > max(mean_confidence(first.words) + 1, _WELL_READ) else first

    def _again(self, first: Reading, *languages: str) -> Reading:
        if languages[0] not in (tesseract.installed(languages) or ()):
            return replace(first, lacking=languages[0]) if is_upright(first) else first
        reading = self._recognise(languages, first.turn)
        return reading if mean_confidence(reading.words) > mean_confidence(first.words) - 2 else first


def _is_prose_in(code: str, reading: Reading) -> bool:
    words = reading.words
    is_misread = 10 * sum(word.confidence < _WELL_READ for word in words) > len(words)
    return len(words) >= _PROSE_WORDS and has_sentences_in(code, reading.text, is_misread=is_misread)
