"""What a word is. The analyzers in `mappings/` apply the same rules on a server.

Folded text is what the embedded index holds, so a change to `fold` is a change of its format.
"""

import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import accumulate

from connector.language.scripts import is_unspaced

# Soft hyphens, accents, Hebrew and Arabic vowel points, joiners and variation selectors.
_IGNORED = (
    (0x00AD, 0x00AD), (0x0300, 0x036F), (0x0591, 0x05BD), (0x05BF, 0x05BF), (0x05C1, 0x05C2), (0x0640, 0x0640),
    (0x064B, 0x065F), (0x200C, 0x200D), (0x2060, 0x2060), (0xFE00, 0xFE0F),
)  # fmt: skip
# Unicode decomposes none of these, except the short i, which is a letter of its own in Russian.
_LETTERS = {"æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ð": "d", "þ": "th", "ł": "l", "ħ": "h", "ı": "i", "й": "й"}
_ASCII = bytes(
    byte if byte > 0x7F else ord(chr(byte).lower()) if chr(byte).isalnum() else ord(" ") for byte in range(256)
)
_ASCII_BYTES = bytes(range(0x80))
_FEW = 40


def _within(ranges: tuple[tuple[int, int], ...], character: str) -> bool:
    return any(first <= ord(character) <= last for first, last in ranges)


def _in_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LNM"


class _Folds(dict[int, str]):
    """A table for `str.translate`, filled as characters are met."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if _within(_IGNORED, character):
            folded = ""
        elif not _in_word(character):
            folded = " "
        elif is_unspaced(character):
            folded = f" {unicodedata.normalize('NFKC', character)} "
        else:
            parts = unicodedata.normalize("NFKD", character).casefold()
            folded = _LETTERS.get(character.casefold()) or "".join(
                _LETTERS.get(part, part) if _in_word(part) else " " for part in parts if not _within(_IGNORED, part)
            )
        self[code] = folded
        return folded


_FOLDS = _Folds()


def fold(text: str) -> str:
    """The text in lower case and without accents, with nothing but spaces between its words."""
    return fold_keeping_places(text)[0]


def fold_keeping_places(text: str) -> tuple[str, bool]:
    """The folded text, and whether each character is still in its place."""
    folds = {}
    if not text.isascii():
        folds = {each: _FOLDS[ord(each)] for each in set(text.encode().translate(None, _ASCII_BYTES).decode())}
        # Most pages have a few curly quotes or accents, and replacing those is ten times faster than translating.
        if len(folds) <= _FEW and "".join(folds.values()).isascii():
            for character, folded in folds.items():
                text = text.replace(character, folded)
        else:
            text = text.translate(_FOLDS)
    return text.encode().translate(_ASCII).decode(), all(len(folded) == 1 for folded in folds.values())


def fold_offsets(text: str) -> list[int]:
    """Where each character of the text ends in its folded form."""
    return list(accumulate(map(len, map(_FOLDS.__getitem__, map(ord, text)))))


def fold_name(name: str) -> str:
    """A path or a label in lower case and without accents, with its punctuation, on one line."""
    if not name.isascii():
        name = "".join(map(_fold_letter, compose(name)))
    return name.lower().replace("\n", " ")


def _fold_letter(character: str) -> str:
    folded = _FOLDS[ord(character)]
    return character if folded == " " else folded.strip()


def spaced_words(text: str) -> str:
    """Folded words with a space on both sides of each, so that a pattern can ask for whole words."""
    return f" {' '.join(fold(compose(text)).split())} "


def compose(text: str) -> str:
    """macOS spells file names with each Hangul syllable and voiced kana in parts."""
    return unicodedata.normalize("NFC", text)


@cache
def stemmer(language: str) -> Callable[[str], str]:
    """The stem of a folded word, as the index of that language has it."""
    if language == "none":
        return str
    from Stemmer import Stemmer

    @lru_cache(maxsize=1 << 14)
    def stem(word: str) -> str:
        # A Stemmer must not be shared between threads, and costs a microsecond to make.
        if language != "english":
            return str(Stemmer(language, 0).stemWord(word))
        # SQLite and Lucene follow Porter's revision: it leaves short words alone, and also cuts -bly and -logy.
        found: str = Stemmer("porter", 0).stemWord(word) if len(word) > 2 else word
        return found[:-1] if found.endswith(("bli", "logi")) else found

    return stem
