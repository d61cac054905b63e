"""The standard library's MIME parser, made to take mail as it is really sent."""

import re
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.parser import BytesFeedParser, BytesHeaderParser
from email.policy import Compat32
from itertools import count
from typing import Any, cast

from connector.content.decoding import decode
from connector.errors import TooLargeError
from connector.model import MB, Limits

MAX_NESTING = 100
HEADER_LINE = re.compile(rb"[!-9;-~]+[ \t]*:")

_ENCODED_WORD = r"=\?[^?\s]+\?[bBqQ]\?[^?]*\?="
_ENCODED_RUN = re.compile(rf"{_ENCODED_WORD}(?:\s*{_ENCODED_WORD})*")
_BLANK_LINE = re.compile(rb"\n\r?\n|\r\r")


class _RawHeaders(Compat32):
    """Gives a header unfolded, and with its 8-bit bytes as text rather than as replacement characters."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        if not value.isascii() or "\x1b" in value:
            value = decode(value.encode("utf-8", "surrogateescape"))
        return value.replace("\r", "").replace("\n", "").strip()


class Part(Message):
    """A part whose attached messages stay bytes: their type reads `attached/…`, so the parser does not open them."""

    depth = 0

    def get_content_type(self) -> str:
        kind = super().get_content_type()
        return "attached" + kind.removeprefix("message") if kind.startswith("message/") else kind

    def attach(self, payload: Any) -> None:
        payload.depth = self.depth + 1
        if payload.depth > MAX_NESTING:
            raise TooLargeError(f"its parts are nested over {MAX_NESTING} deep", "save its attachments as files")
        super().attach(payload)

    @property
    def parts(self) -> list["Part"]:
        return [part for part in self.get_payload() if isinstance(part, Part)] if self.is_multipart() else []

    @property
    def data(self) -> bytes:
        data = self.get_payload(decode=True)
        return data if isinstance(data, bytes) else b""

    def header(self, name: str) -> str:
        return ", ".join(decode_words(value) for value in self.get_all(name, []))

    def parameter(self, name: str, header: str = "content-type") -> str:
        value = self.get_param(name, "", header)
        if isinstance(value, tuple):  # RFC 2231: charset, language, and the bytes as Latin-1
            return decode(value[2].encode("latin-1", "replace"), value[0])
        return decode_words(value)


def parse_mime(data: bytes, limits: Limits) -> Part:
    numbers = count()

    def new_part(policy: Any = None) -> Part:
        if next(numbers) > limits.max_members + MAX_NESTING:
            raise TooLargeError(f"it has over {limits.max_members:,} parts", limits=["max_members"])
        return Part(policy)

    parser = BytesFeedParser(new_part, policy=_RawHeaders())
    head, body = _split(data)
    parser.feed(head)
    for start in range(0, len(body), MB):
        parser.feed(bytes(body[start : start + MB]))
    return cast(Part, parser.close())


def parse_headers(data: bytes) -> Part:
    """Just the headers of a message that starts with these bytes."""
    head, _ = _split(data[:MB] + b"\n\n")
    return cast(Part, BytesHeaderParser(Part, policy=_RawHeaders()).parsebytes(head))


def decode_words(value: str) -> str:
    """A header with its RFC 2047 words decoded. A character may be split over two words."""
    return _ENCODED_RUN.sub(_decode_run, value) if "=?" in value else value


def _decode_run(run: re.Match[str]) -> str:
    try:
        return "".join(decode(data, charset.partition("*")[0]) for data, charset in decode_header(run[0]) if charset)
    except HeaderParseError:
        return run[0]


def _split(data: bytes) -> tuple[bytes, memoryview]:
    """The header block and the rest. The parser ends the block at a line that was wrapped without an indent."""
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    blank = _BLANK_LINE.search(data)
    lines = data[: blank.start() if blank else 0].splitlines(keepends=True)
    is_header = [HEADER_LINE.match(line) for line in lines]
    last = max((index for index, found in enumerate(is_header) if found), default=-1)
    for index, found in enumerate(is_header[: last + 1]):
        if found:
            lines[index] = found[0][:-1].rstrip() + lines[index][found.end() - 1 :]
        elif index and not lines[index][:1].isspace():
            lines[index] = b" " + lines[index]
    return b"".join(lines), memoryview(data)[blank.start() if blank else 0 :]
