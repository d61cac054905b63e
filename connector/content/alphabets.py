"""What the junk detector knows of writing systems: the class of each character, and each language's letters."""

import unicodedata
from collections import Counter, defaultdict
from functools import cache

_LETTER_CLASSES = {
    "LATIN": "e",
    "CYRILLIC": "c",
    "GREEK": "g",
    "HEBREW": "h",
    "ARABIC": "r",
    "THAI": "t",
    "CJK": "z",
    "HIRAGANA": "k",
    "KATAKANA": "k",
    "HANGUL": "u",
    "HALFWIDTH": "w",
}
_IN_WORDS = frozenset("’‐‑\xad\u200b\u200c\u200d־׳״")
_BETWEEN_WORDS = frozenset("‘“”„«»¿¡–—…·•\u200e\u200f،؛؟।॥")

# The letters beyond ASCII that one language uses.
_LATIN = (
    "àâæçéèêëîïôœùûü äöüßé áéíñóúü áàâãçéêíóôõú àèéìòù àçéèíïòóúü éëïèöü åäöé æøåé áðéíóúýþæö äöõüšž "  # noqa: SIM905
    "ąćęłńóśźż áčďéěíňóřšťúůýž áäčďéíĺľňóôŕšťúýž áéíóöőúüű ăâîșțşţ čćđšž çëâ çğıİöşüâîə ąčęėįšųūž āčēģīķļņšūž "
    "ċġħżàèìòù ĉĝĥĵŝŭ âêîôûŵŷ".split()
)
_VIETNAMESE_ONLY = frozenset(map(chr, range(0x1EA0, 0x1EFA)))
_VIETNAMESE = _VIETNAMESE_ONLY.union("àáâãèéêìíòóôõùúýăđĩũơư")
_RUSSIAN = "абвгдежзийклмнопрстуфхцчшщъыьэюяё"
_ALPHABETS = {
    "e": _LATIN,
    "c": (
        _RUSSIAN,
        _RUSSIAN + "әғқңөұүһі",
        "абвгґдеєжзиіїйклмнопрстуфхцчшщьюя",
        "абвгдеёжзійклмнопрстуўфхцчшыьэюя",
        "абвгдђежзијклљмнњопрстћуфхцчџшѓѕќ",
    ),
    "g": ("αβγδεζηθικλμνξοπρσςτυφχψωάέήίόύώϊ",),
}
# The letters that make up about three quarters of any text in the script.
_FREQUENT = {
    "c": frozenset("оеаинтсрвлкідм"),
    "g": frozenset("αοετινσςρηπυκμάέίό"),
    "h": frozenset("יוהלארתמבשנם"),
    "r": frozenset("اليمونرتبةدعهیفک"),
    "t": frozenset("านรอกเงมยลวดทสตะปไบแ"),
}
_LEAST_FREQUENT_SHARE = 0.65
# The bytes that start the everyday characters of each national character set.
_EVERYDAY = {
    "gb2312": range(0xB0, 0xD8),
    "big5": range(0xA4, 0xC7),
    "euc_jp": range(0xB0, 0xD0),
    "euc_kr": range(0xB0, 0xC9),
}


class _Classes(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str:
        self[code] = found = _classify(chr(code))
        return found


_CLASSES = _Classes()


def shape(text: str) -> str:
    """The text with each character replaced by its class.

    Letters, with capitals in upper case: `a` ASCII, `e` other Latin, `c` Cyrillic, `g` Greek. Letters without case:
    `h` Hebrew, `r` Arabic, `t` Thai, `z` Han, `u` Hangul (`Z` and `U` if rare), `k` kana, `w` half-width kana, `o` any
    other. The rest: `m` a vowel sign, `0` an ASCII digit, a space, `.` ASCII punctuation or what may be inside a word,
    `q` other punctuation or digits, `s` a symbol, `p` private use, `x` no character.
    """
    return text.translate(_CLASSES)


def unlikely_letters(text: str) -> float:
    """How many of its letters do not fit the language that fits their script best."""
    scripts: dict[str, Counter[str]] = defaultdict(Counter)
    for character, count in Counter(text).items():
        if not character.isascii():
            script = _CLASSES[ord(character)].lower()
            scripts["z" if script in "zku" else script][character.lower()[0]] += count
    scripts["e"].pop("i", None)  # the lower case of İ
    return sum(_misfits(script, letters) for script, letters in scripts.items())


def _misfits(script: str, letters: Counter[str]) -> float:
    total, misfits = letters.total(), 0.0
    if script == "z":
        return 2 * min(sum(n for letter, n in letters.items() if name not in _everyday(letter)) for name in _EVERYDAY)
    if not _VIETNAMESE_ONLY.isdisjoint(letters):  # without these, its many vowels would fit too much
        return sum(n for letter, n in letters.items() if letter not in _VIETNAMESE)
    if alphabets := _ALPHABETS.get(script):
        misfits += min(sum(n for letter, n in letters.items() if letter not in alphabet) for alphabet in alphabets)
    if frequent := _FREQUENT.get(script):
        misfits += max(0, _LEAST_FREQUENT_SHARE * total - sum(letters[letter] for letter in frequent))
    return misfits


@cache
def _everyday(character: str) -> frozenset[str]:
    """The national character sets that count it among their everyday characters."""
    if "\u3040" <= character <= "\u30ff":  # kana
        return frozenset({"euc_jp"})
    codes = {name: character.encode(name, "ignore") for name in _EVERYDAY}
    return frozenset(name for name, code in codes.items() if len(code) == 2 and code[0] in _EVERYDAY[name])


def _classify(character: str) -> str:
    category = unicodedata.category(character)
    if character.isspace():
        return " "
    if category in {"Cc", "Cs", "Cn"} or character == "\ufffd":
        return "x"
    if category[0] == "L" and category != "Lm" and character not in "ªºµƒ":
        return _classify_letter(character)
    if category == "Nd" and character.isascii():
        return "0"
    if category == "Co":
        return "p"
    if character.isascii() or character in _IN_WORDS or "\u0300" <= character <= "\u036f":
        return "."
    if category == "Nd" or character in _BETWEEN_WORDS or "\u3000" <= character <= "\u30ff" or character >= "\uff00":
        return "q"
    return "m" if category[0] == "M" else "s"


def _classify_letter(letter: str) -> str:
    script = "a" if letter.isascii() else _LETTER_CLASSES.get(unicodedata.name(letter, "").partition(" ")[0], "o")
    if "\u0250" <= letter <= "\u02af" or (script == "u" and not "가" <= letter <= "힣"):  # phonetics, and jamo
        return "o"
    if script in "zu":
        return script if _everyday(letter) else script.upper()
    return script.upper() if letter.isupper() and script in "aecg" else script
