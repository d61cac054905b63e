"""Bytes to text: in the charset that a format or an option declares, or else in the one that chardet finds."""

import codecs
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

CHUNK = 1 << 20
EXAMINED_BYTES = 64 << 20
"""So much of a text decides its charset. An export may run for megabytes before its first letter beyond ASCII."""

# Programs write the name on the left for the larger charset on the right (WHATWG Encoding Standard).
_SUPERSETS = {
    "ascii": "utf-8",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "tis-620": "cp874",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
# ASCII or Windows-1252 passes for these by accident more often than anyone saves a file in them.
_NEVER_DETECTED = ("utf-7", "hz", "hp-roman8", "mac-turkish", "mac-iceland", "mac-latin2", "mac-greek")
# With one of these chardet does not take a text for ASCII, and may read capitals and digits as EBCDIC.
_PAGE_ENDS = bytes.maketrans(b"\f\v\x1a", b"\n\n\n")
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_HEAD = re.compile(rb"(?is).{0,4096}(?:charset|coding)\s*[=:].{0,384}|.{0,384}")  # with a declaration in markup
_CONTEXT_BYTES = 32
_LONG_ASCII = re.compile(rb"(?<![\t\n\r -~])[\t\n\r -~]{%d,}" % (2 * _CONTEXT_BYTES + 2))


def codec_name(charset: str) -> str | None:
    """Python's name for a charset, or `None` if it knows none such."""
    try:
        b"a".decode(charset, "replace")
    except (LookupError, ValueError):
        return None
    return codecs.lookup(charset).name


def detect_charset(data: bytes, among: Sequence[str] | None = None) -> str:
    import chardet

    found = chardet.detect(
        _without_long_ascii(data[:EXAMINED_BYTES].translate(_PAGE_ENDS)),
        max_bytes=EXAMINED_BYTES,
        compat_names=False,
        include_encodings=among,
        exclude_encodings=_NEVER_DETECTED,
    )
    name = found["encoding"] or "utf-8"  # none for binary data
    return _SUPERSETS.get(name, name)


def _without_long_ascii(data: bytes) -> bytes:
    """chardet scores only the first 16 KB, and ASCII there counts for Western charsets. So long runs lose their middle.

    The head stays, or a lone "é" would pass for a letter of any charset. Two-byte characters stay aligned.
    """

    def ends(run: re.Match[bytes]) -> bytes:
        start, end = run.span()
        return rest[start : start + _CONTEXT_BYTES] + rest[end - _CONTEXT_BYTES - (end - start) % 2 : end]

    data = data.replace(b"\x1b[", b" [")  # a terminal's colour codes would pass for binary data
    head = next(_HEAD.finditer(data))[0]
    rest = data[len(head) :]
    return head + _LONG_ASCII.sub(ends, rest)


def decode(data: bytes, declared: str | None = None) -> str:
    """The text of these bytes. ASCII counts as no declaration: it is what mail programs write by default."""
    name = codec_name(declared or "ascii") or "ascii"
    charset = detect_charset(data) if name == "ascii" else _SUPERSETS.get(name, name)
    return data.decode(charset, "replace").removeprefix("\ufeff")


def read_text(path: Path, charset: str | None = None) -> Iterator[str]:
    """A file's text in chunks, with every line end as a line feed. There is always a first chunk."""
    if charset is None:
        with open(path, "rb") as file:
            charset = detect_charset(file.read(min(path.stat().st_size, EXAMINED_BYTES)))
    with open(path, encoding=charset, errors="replace") as stream:
        yield without_terminal_codes(stream.read(CHUNK).removeprefix("\ufeff"))
        while chunk := stream.read(CHUNK):
            yield without_terminal_codes(chunk)


def without_terminal_codes(text: str) -> str:
    """Text without the colour codes of a terminal, whose last letter would join the next word."""
    return _TERMINAL_CODE.sub("", text) if "\x1b" in text else text
