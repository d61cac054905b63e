"""The two forms of a word: `spell` keeps the accents that a stemmer needs, and `fold` is what is compared."""

import unicodedata
from collections.abc import Callable

from connector.language.scripts import is_unspaced

# Soft hyphens, Hebrew and Arabic vowel points, the Arabic stretching stroke, joiners and variation selectors.
_SILENT = (
    (0x00AD, 0x00AD), (0x0591, 0x05BD), (0x05BF, 0x05BF), (0x05C1, 0x05C2), (0x0640, 0x0640), (0x064B, 0x065F),
    (0x0670, 0x0670), (0x200C, 0x200D), (0x2060, 0x2060), (0xFE00, 0xFE0F), (0xE0100, 0xE01EF),
)  # fmt: skip
_ACCENTS = range(0x0300, 0x0370)
# Unicode decomposes none of these, except the short i, which is a letter of its own in Russian.
_LETTERS = {
    "æ": "ae",
    "œ": "oe",
    "ø": "o",
    "đ": "d",
    "ð": "d",
    "þ": "th",
    "ł": "l",
    "ħ": "h",
    "ı": "i",
    "й": "й",
    "ٱ": "ا",
    "ى": "ي",
    "ی": "ي",
    "ة": "ه",
    "ە": "ه",
    "ک": "ك",
}
DIGRAPHS = {"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"}
"""How these letters are written on a keyboard that lacks them."""

_TO_DIGRAPHS = str.maketrans(DIGRAPHS)


class Table(dict[int, str]):
    """A table for `str.translate`, filled as characters are met."""

    def __init__(self, replace: Callable[[str], str]) -> None:
        self._replace = replace

    def __missing__(self, code: int) -> str:
        self[code] = replaced = self._replace(chr(code))
        return replaced


def is_silent(character: str) -> bool:
    """Whether the character may stand inside a word without changing it."""
    return any(first <= ord(character) <= last for first, last in _SILENT)


def in_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LNM"


def _spell_character(character: str) -> str:
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    parts = "i" if character == "İ" else unicodedata.normalize("NFKC", character).casefold()
    return "".join(part if in_word(part) else " " for part in parts if not is_silent(part))


def _fold_character(character: str) -> str:
    if character.isascii() or is_unspaced(character):
        return character.lower()
    parts = character if character in _LETTERS else unicodedata.normalize("NFKD", character).casefold()
    return "".join(_LETTERS.get(part, part) for part in parts if ord(part) not in _ACCENTS and not is_silent(part))


def _fold_name_character(character: str) -> str:
    if is_silent(character):
        return ""
    return fold(spell(character)).strip() if in_word(character) else character


_SPELLINGS = Table(_spell_character)
_FOLDS = Table(_fold_character)
_NAME_FOLDS = Table(_fold_name_character)


def spell(word: str) -> str:
    """The word in lower case, in its usual characters. A few, such as ½, stand for several words."""
    return compose(word.translate(_SPELLINGS))


def fold(spelled: str) -> str:
    """A spelled word without accents, and with one form of each letter."""
    return spelled if spelled.isascii() else spelled.translate(_FOLDS)


def with_digraphs(spelled: str) -> str:
    """The folded word with `ue` for `ü`, and so on."""
    return fold(spelled.translate(_TO_DIGRAPHS))


def both_spellings(text: str) -> list[str]:
    """The text, and the same with `ue` for `ü` and so on, if it has such a letter."""
    lower = compose(text).lower()
    return [text] if (long := lower.translate(_TO_DIGRAPHS)) == lower else [text, long]


def fold_name(name: str) -> str:
    """A path or a label in lower case and without accents, with its punctuation, on one line."""
    if not name.isascii():
        name = compose(compose(name).translate(_NAME_FOLDS))
    return name.lower().replace("\n", " ")


def compose(text: str) -> str:
    """macOS spells file names with each Hangul syllable and voiced kana in parts."""
    return unicodedata.normalize("NFC", text)
