"""Telling text from binary data, and one kind of text from another.

libmagic's tests for text are slow, miss most mail, and take prose for source code or mail by its first words.
"""

import re

from connector.content.decoding import decode
from connector.media.known import EMLX, HTML, JSON, MAIL, MBOX, MHTML, ODF, TEXT, XHTML, XML
from connector.media.tree import MediaTypes

_CONTROLS = bytes([*range(7), *range(14, 26), *range(28, 32), 127])
_NOT_TEXT = re.compile("[\x00-\x06\x0e-\x19\x1c-\x1f\ue000-\uefff\ufffd-\uffff]")

_PROLOG = r"(?:\s++|<\?.*?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+"
_ROOT = re.compile(_PROLOG + r"<(?:([\w.-]++):)?([\w.-]++)((?:\s[^>]*+)?)(?:/?>|\Z)", re.DOTALL | re.IGNORECASE)
_HTML_DOCTYPE = re.compile(r"<!doctype\s+html", re.IGNORECASE)
_HTML_ROOTS = frozenset({"html", "head", "body"})
_HTML_FRAGMENTS = frozenset("a b br center div font h1 h2 h3 link meta p script span style table title ul".split())  # noqa: SIM905
_FLAT_ODF = re.compile(
    r"""mimetype=["']application/vnd\.oasis\.opendocument\.(text|spreadsheet|presentation|graphics)"""
)
_JSON = re.compile(r'(?:\[\s*)*\{\s*"(?:[^"\\\n]|\\.)*+"\s*:|\[\s*"(?:[^"\\\n]|\\.)*+"\s*,')

_MBOX_LINE = re.compile(r"From [^\r\n]*\d:\d\d[^\r\n]*\r?\n")
_EMLX_LINE = re.compile(r"\d+ *\r?\n")  # Apple Mail puts a message's length before it
_HEADERS = re.compile(r"(?:[!-9;-~]++:[^\n]*+\n?(?:[ \t][^\n]*+\n?)*+)++")
_HEADER_NAME = re.compile(r"^([!-9;-~]+):", re.MULTILINE)
_TYPED_BY_PEOPLE = frozenset({"from", "to", "cc", "subject", "date"})
_ADDED_BY_PROGRAMS = frozenset(
    "received message-id mime-version return-path delivered-to dkim-signature x-mailer arc-seal x-received "  # noqa: SIM905
    "authentication-results content-transfer-encoding x-mozilla-status".split()
)


def as_text(head: bytes) -> str | None:
    """The start of a file if it is nothing but text. Beyond ASCII, a legacy charset comes out as U+FFFD."""
    if not _controls(head):
        return head.decode("utf-8-sig", "replace")
    text = decode(head)  # UTF-16 and UTF-32 have such bytes within their characters
    return None if len(_NOT_TEXT.findall(text)) > len(text) // 500 else text


def as_text_with_controls(head: bytes) -> str | None:
    """The start of a file if it is text with a few control characters or with padding, as logs and old exports are.

    In compressed or random data, a tenth of the bytes are such characters.
    """
    body = head.rstrip(b"\0")
    text = body.decode("utf-8-sig", "replace")
    allowed = len(body) // 50 if "\ufffd" in text[:-1] else 1 + len(body) // 25
    return text if _controls(body) <= allowed and len(text.split(maxsplit=1)) > 1 else None


def text_type(text: str, named: str | None, types: MediaTypes) -> str:
    """The kind of text that starts like this. `named` is the textual type that the file's name suggests."""
    text = text.lstrip()
    if text.startswith("<") and (markup := _markup_type(text, named, types)):
        return markup
    if (length := _EMLX_LINE.match(text)) and _mail_type(text[length.end() :], named):
        return EMLX
    if mail := _mail_type(text, named):
        return mail
    if named is None:
        return JSON if _JSON.match(text) else TEXT
    if named in {MAIL, MHTML, MBOX} or (types.is_a(named, XML) and not text.startswith("<")):
        return HTML if named == XHTML else TEXT
    return named


def _controls(data: bytes) -> int:
    return len(data) - len(data.translate(None, _CONTROLS))


def _markup_type(text: str, named: str | None, types: MediaTypes) -> str | None:
    declared = text.startswith("<?xml")
    root = _ROOT.match(text)
    prefix, name, attributes = root.groups("") if root else ("", "", "")
    if name.lower() == "html" or _HTML_DOCTYPE.search(text, 0, root.start(2) if root else 100):
        return XHTML if declared or named == XHTML else HTML
    named_xml = named is not None and types.is_a(named, XML)
    if not declared and not named_xml:
        if name.lower() in _HTML_ROOTS or (named is None and name.lower() in _HTML_FRAGMENTS):
            return HTML
        if named is not None or not ("xmlns" in attributes or f"</{name}>" in text):
            return None
    if name == "document" and (flat := _FLAT_ODF.search(attributes)):
        return f"{ODF}flat.{flat[1]}"
    namespace = re.search(rf"""\sxmlns{prefix and ":" + re.escape(prefix)}\s*=\s*["']([^"']*)""", attributes)
    return types.for_xml_root(namespace[1] if namespace else "", name) or (HTML if named == HTML else XML)


def _mail_type(text: str, named: str | None) -> str | None:
    """A memo starts with From, To and Subject too, so those count only where the name does not speak against them."""
    separator = _MBOX_LINE.match(text)
    if not (headers := _HEADERS.match(text, separator.end() if separator else 0)):
        return None
    block = headers[0].lower()
    names = set(_HEADER_NAME.findall(block))
    typed, added = len(names & _TYPED_BY_PEOPLE), len(names & _ADDED_BY_PROGRAMS)
    addressed = "from" in names and typed >= 2 and "@" in block
    sure = (added and added + typed + ("content-type" in names) >= 2) or (addressed and (separator or not named))
    if not sure and named not in {MAIL, MHTML, MBOX}:
        return None
    if separator and named != MAIL:
        return MBOX
    saved_page = "multipart/related" in block and ("snapshot-content-location" in names or "from: <saved by" in block)
    return MHTML if saved_page or named == MHTML else MAIL
