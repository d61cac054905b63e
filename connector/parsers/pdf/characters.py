"""Quick views of a page's characters, and plain letters for those that only a typesetter uses."""

import re
import unicodedata
from string import ascii_lowercase, ascii_uppercase, digits

# Ligatures, Arabic and Hebrew presentation forms, and the radicals that some fonts give for Han characters.
_PRESENTATION_FORMS = re.compile("[\u2e80-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+")
# TeX's older fonts draw an accent and then its letter.
_ACCENTS = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c", "¸": "\u0327", "˚": "\u030a"}
_LOOSE_ACCENT = re.compile("¨[aeiouıAEIOU]|´[aeiouıAEIOU]|ˆ[aeiouı]|˜[ano]|ˇ[cersznCSZR]|¸[cC]|˚[aA]")
_TYPESET = re.compile(f"[{''.join(_ACCENTS)}\u2e80-\u2fdf\ufb00-\ufefc]")

_PRINTABLE = bytes(range(0x20, 0x7F)) + b"\n"
_LATER_BYTES = bytes(range(0x80, 0xC0))
_LETTER_BYTES = (ascii_lowercase + ascii_uppercase).encode() + bytes(range(0xC3, 0xD7))  # Latin to Armenian, in UTF-8
_CLASSES = dict.fromkeys(_LETTER_BYTES, "a") | dict.fromkeys(digits.encode(), "0") | dict.fromkeys(b" \n", " ")
_SHAPES = "".join(_CLASSES.get(byte, ".") for byte in range(256)).encode()


def unusual_characters(text: str) -> str:
    """Those beyond printable ASCII. A pattern searches these in a fraction of the time that the page would take."""
    return text.encode("utf-8", "replace").translate(None, _PRINTABLE).decode()


def shape(text: str) -> bytes:
    """A byte for each character: `a` for a letter of an alphabet with case, `0` for a digit, a space, or `.`."""
    return text.encode("utf-8", "replace").translate(_SHAPES, _LATER_BYTES)


def plain(text: str) -> str:
    if text.isascii() or not _TYPESET.search(unusual_characters(text)):
        return text
    text = _PRESENTATION_FORMS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return _LOOSE_ACCENT.sub(
        lambda found: unicodedata.normalize("NFC", found[0][1].replace("ı", "i") + _ACCENTS[found[0][0]]), text
    )
