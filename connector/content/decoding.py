"""Bytes to text."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

CHUNK = 1 << 20

# Programs write the name on the left for the larger charset on the right (WHATWG Encoding Standard).
_MEANT = {
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "tis-620": "cp874",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
# ASCII or Windows-1252 passes for these by accident more often than anyone saves a file in them.
_NEVER_GUESSED = ("utf-7", "hz", "hp-roman8", "mac-turkish", "mac-iceland", "mac-latin2", "mac-greek")
_DECLARATION = re.compile(rb"(?i)(?:charset|encoding)\s*=[^>]*>")
_ASCII_RUN = re.compile(rb"[\t\n\r -~]{100,}")
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def codec_name(charset: str) -> str | None:
    """Python's name for a charset, or `None` if it knows none such."""
    try:
        b"a".decode(charset, "replace")
    except (LookupError, ValueError):
        return None
    return codecs.lookup(charset).name


def decode(data: bytes, declared: str | None = None) -> str:
    """The text of these bytes, in the declared charset or else in the one that they appear to have.

    ASCII counts as no declaration: it is what mail programs write by default.
    """
    encoding = codec_name(declared or "ascii") or "ascii"
    if encoding == "ascii":
        encoding = _guess(data)
    return data.decode(_MEANT.get(encoding, encoding), "replace").removeprefix("\ufeff")


def read_text(path: Path, charset: str | None = None) -> Iterator[str]:
    """A file's text in chunks, with every line end as a line feed. There is always a first chunk."""
    with open(path, encoding=charset or _guess_file(path), errors="replace") as stream:
        yield without_terminal_codes(stream.read(CHUNK).removeprefix("\ufeff"))
        while chunk := stream.read(CHUNK):
            yield without_terminal_codes(chunk)


def without_terminal_codes(text: str) -> str:
    """Text without the colour codes of a terminal, whose last letter would join the next word."""
    return _TERMINAL_CODE.sub("", text) if "\x1b" in text else text


def _guess_file(path: Path) -> str:
    """The first chunk that is more than ASCII decides."""
    with open(path, "rb") as stream:
        while chunk := stream.read(CHUNK) + stream.readline(CHUNK):
            if (encoding := _guess(chunk)) != "ascii":
                return _MEANT.get(encoding, encoding)
    return "utf-8"


def _guess(data: bytes) -> str:
    import chardet

    if not data.isascii():  # chardet weighs only the start, where long stretches of ASCII would outvote the rest
        kept = declaration.end() if (declaration := _DECLARATION.search(data, 0, 4096)) else 0
        data = data[:kept] + _ASCII_RUN.sub(lambda run: run[0][:30] + run[0][-30:], data[kept:])
    found = chardet.detect(data, max_bytes=len(data) or 1, compat_names=False, exclude_encodings=_NEVER_GUESSED)
    return codecs.lookup(found["encoding"] or "utf-8").name
