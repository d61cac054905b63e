"""The request that a Tika server is sent. No proxy is used and no redirect is followed."""

import os
import re
import time
from base64 import b64encode
from contextlib import closing, suppress
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from urllib.parse import SplitResult, quote, unquote, urlsplit

from connector.errors import EncryptedError, ParseError, TooLargeError, TransientParseError, UnsupportedError
from connector.model import MB
from connector.parsers.base import Input

_CONNECT_SECONDS = 10
_SHARE_OF_TIME = 0.95  # so that the wait ends, with its cause, before the worker is stopped
_LATE_SECONDS = 2  # a timeout that comes this late finds that the process was stopped meanwhile
_BYTES_PER_CHARACTER = 2  # with the markup
_SEE_LOG = "see the Tika server's log"
_CHECK_SERVER = "check that it runs, and the tika parser's url"
_NO_SUCH_ENDPOINT = frozenset({HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED, HTTPStatus.NOT_ACCEPTABLE})

_before_version_4: set[str] = set()
"""The servers that this process has found to be older, so that it sends each file once."""


def fetch_xhtml(url: str, source: Input) -> bytes:
    """Tika 4 gives XHTML at `/tika/xml` and Markdown at `/tika`. Earlier versions give it at `/tika` alone."""
    parts = urlsplit(url)
    server = f"the Tika server at {parts.netloc.rpartition('@')[2]}"
    if url not in _before_version_4:
        status, body = _put(parts, "/tika/xml", source, server)
        if status in _NO_SUCH_ENDPOINT:
            _before_version_4.add(url)
    if url in _before_version_4:
        status, body = _put(parts, "/tika", source, server)
    if status not in {HTTPStatus.OK, HTTPStatus.NO_CONTENT}:
        raise _refusal(status, body, server)
    if body and b"<html" not in body[:1024]:
        _before_version_4.discard(url)
        raise TransientParseError(f"{server} did not answer with XHTML", _CHECK_SERVER)
    return body


def _put(parts: SplitResult, endpoint: str, source: Input, server: str) -> tuple[int, bytes]:
    seconds = source.limits.parse_seconds * _SHARE_OF_TIME
    path = parts.path.rstrip("/").removesuffix("/tika/xml").removesuffix("/tika") + endpoint
    kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    connection = kind(parts.netloc.rpartition("@")[2], timeout=min(_CONNECT_SECONDS, seconds / 2), blocksize=MB)
    with source.path.open("rb") as file, closing(connection):
        try:
            connection.connect()
        except OSError as error:
            raise TransientParseError(f"{server} cannot be reached: {error}", _CHECK_SERVER) from error
        connection.sock.settimeout(seconds)
        headers = _headers(parts, source.name, os.fstat(file.fileno()).st_size)
        sent = time.monotonic()
        try:
            with suppress(BrokenPipeError, ConnectionResetError):  # a refusal can come before the upload ends
                connection.request("PUT", path, file, headers)
            sent = time.monotonic()
            response = connection.getresponse()
            body = _read(response, source.limits.max_characters * _BYTES_PER_CHARACTER)
        except TimeoutError:
            if time.monotonic() - sent > seconds + _LATE_SECONDS:
                raise TransientParseError(f"the wait for {server} was interrupted", "run again") from None
            raise ParseError(f"{server} took over {seconds:.3g} seconds", limits=["parse_seconds"]) from None
        except (OSError, HTTPException) as error:
            raise TransientParseError(f"{server} broke off: {error}", _CHECK_SERVER) from error
    return response.status, body


def is_complete(xhtml: bytes) -> bool:
    """The server streams its answer, so one that fails midway has already been sent as a success."""
    return xhtml[-100:].rstrip().endswith(b"</html>")


def _headers(parts: SplitResult, name: str, size: int) -> dict[str, str]:
    headers = {
        "Accept": "text/xml",
        "Content-Length": str(size),
        "Content-Disposition": f'attachment; filename="{quote(name[-200:], safe="", errors="replace")}"',
    }
    if parts.username:
        credentials = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
        headers["Authorization"] = "Basic " + b64encode(credentials.encode()).decode()
    return headers


def _read(response: HTTPResponse, most: int) -> bytes:
    body = bytearray()
    while chunk := response.read(MB):
        body += chunk
        if len(body) > most:
            raise TooLargeError(f"Tika's answer is over {most:,} bytes", limits=["max_characters"])
    return bytes(body)


def _refusal(status: int, body: bytes, server: str) -> ParseError:
    if b"EncryptedDocumentException" in body:
        return EncryptedError(remedy="passwords are not sent to Tika: use a built-in parser for this file")
    if status == HTTPStatus.UNSUPPORTED_MEDIA_TYPE:
        return UnsupportedError("Tika has no parser for it")
    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
        return TooLargeError(f"it is too large for {server}", "raise the server's limit")
    if status == HTTPStatus.SERVICE_UNAVAILABLE and re.search(rb'"status"\s*:\s*"(TIMEOUT|OOM)"', body):
        return ParseError("Tika ran out of time or memory while it read the file", "raise the Tika server's limits")
    if status in {HTTPStatus.UNPROCESSABLE_ENTITY, HTTPStatus.INTERNAL_SERVER_ERROR}:
        return ParseError(f"Tika cannot read it: it may be damaged or encrypted (HTTP {status})", _SEE_LOG)
    return TransientParseError(f"{server} answered HTTP {status}", _CHECK_SERVER)
