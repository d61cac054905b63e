"""RTF as a stream of braces, control words and decoded text (RTF specification 1.9.1)."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

from connector.content.code_pages import codec, font_codec
from connector.errors import TooLargeError

MOST_NESTING = 10_000

Token: TypeAlias = str | bytes | tuple[str, int | None]
"""Text, the data of `\\bin`, or a control word with its parameter. A brace is a word of its own."""

_TOKEN = re.compile(rb"\\([a-zA-Z]++)(-?\d{1,10})? ?|((?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}])++)|\\?(.)", re.DOTALL)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)")
_CHARACTERS = {
    "emdash": "—",
    "endash": "–",
    "bullet": "•",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
    "emspace": " ",
    "enspace": " ",
    "qmspace": " ",
    "tab": "\t",
    "line": "\n",
    "column": "\n",
    "~": "\xa0",
    "_": "-",
    "zwnj": "\u200c",
    "zwj": "\u200d",
}
_CODE_PAGES = {"ansi": 1252, "mac": 10000, "pc": 437, "pca": 850}
_FONT_WORDS = frozenset({"f", "fcharset", "cpg", "ansicpg", "deff", "plain", "uc", *_CODE_PAGES})


@dataclass(frozen=True, slots=True)
class _Scope:
    """`stand_ins` is how many bytes follow each `\\u`, for readers that do not know it."""

    font: int | None = None
    stand_ins: int = 1


class Tokens:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._scopes = [_Scope()]
        self._fonts: dict[int | None, str] = {}
        self._codec = "cp1252"
        self._default_font: int | None = None
        self._skip = 0

    def __iter__(self) -> Iterator[Token]:
        data, at = self._data, max(self._data.find(b"{"), 0)
        while found := _TOKEN.match(data, at):
            at = found.end()
            letters, digits, text, symbol = found.groups()
            if text is not None:
                yield self._decode(text)
                continue
            word, number = (letters or symbol).decode("latin-1"), int(digits) if digits else None
            self._skip = 0
            if word in _CHARACTERS:
                yield _CHARACTERS[word]
            elif word == "u":
                self._skip = self._scopes[-1].stand_ins
                yield chr((number or 0) % 0x10000)
            elif word == "bin":
                start, at = at, at + max(number or 0, 0)
                yield data[start:at]
            else:
                self._follow(word, number)
                yield "par" if word in "\r\n" else word, number

    def _follow(self, word: str, number: int | None) -> None:
        scopes = self._scopes
        if word == "{":
            if len(scopes) > MOST_NESTING:
                raise TooLargeError(f"its groups nest over {MOST_NESTING:,} deep", "open it and save it again")
            scopes.append(scopes[-1])
        elif word == "}" and len(scopes) > 1:
            scopes.pop()
        elif word in _FONT_WORDS:
            self._choose_font(word, number)

    def _choose_font(self, word: str, number: int | None) -> None:
        scope = self._scopes[-1]
        if word in {"f", "plain"}:
            self._scopes[-1] = _Scope(number, scope.stand_ins)
        elif word == "uc":
            self._scopes[-1] = replace(scope, stand_ins=max(number or 0, 0))
        elif word == "deff":
            self._default_font = number
        elif word in {"fcharset", "cpg"}:
            if own := font_codec(number) if word == "fcharset" else codec(number or 0):
                self._fonts[scope.font] = own
        else:
            self._codec = codec(_CODE_PAGES.get(word) or number or 1252)

    def _decode(self, text: bytes) -> str:
        text = text.translate(None, b"\r\n\0")
        if b"\\" in text:
            text = _ESCAPE.sub(lambda found: found[2] or bytes([int(found[1], 16)]), text)
        if self._skip:
            text, self._skip = text[self._skip :], max(self._skip - len(text), 0)
        if text.isascii():
            return text.decode("ascii")
        font = self._scopes[-1].font
        return text.decode(self._fonts.get(self._default_font if font is None else font, self._codec), "replace")


def paired(text: str) -> str:
    """`\\u` gives a character outside the basic plane as two halves."""
    return text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
