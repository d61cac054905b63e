"""Internet messages (RFC 5322 and MIME)."""

import re
from datetime import UTC, datetime
from email.errors import CloseBoundaryNotFoundDefect
from email.utils import parsedate_to_datetime
from mimetypes import MimeTypes

from connector.blocks.types import Block
from connector.content.decoding import decode
from connector.model import Limits
from connector.parsers.mail.message import (
    Attachment,
    Message,
    file_name,
    incomplete,
    joined,
    message_name,
    once,
    plain,
    unreadable_without_key,
)
from connector.parsers.mail.mime import Part, decode_words, parse_headers, parse_mime
from connector.parsers.mail.smime import signed_content
from connector.parsers.markup.html_text import html_blocks

_SHOWN = ("From", "Reply-To", "To", "Cc", "Bcc", "Newsgroups", "Date", "Subject", "Keywords")
_MESSAGES = frozenset({"attached/rfc822", "attached/global", "attached/news"})
_REPORTS = frozenset(
    {"attached/delivery-status", "attached/disposition-notification", "attached/feedback-report", "text/rfc822-headers"}
)
_BODIES = frozenset({"text/plain", "text/html", "text/enriched", "text/richtext"}) | _REPORTS
_SMIME = frozenset({"application/pkcs7-mime", "application/x-pkcs7-mime"})
_NOT_CONTENT = frozenset(
    {
        "application/pkcs7-signature",
        "application/x-pkcs7-signature",
        "application/pgp-signature",
        "application/applefile",
        "text/x-amp-html",
        "text/watch-html",
    }
)
_EMLX_LENGTH = re.compile(rb"(\d{1,12}) *\r?\n")
_SUFFIXES = MimeTypes()  # only the built-in table, which is the same on every machine


def read_eml(data: bytes, limits: Limits) -> Message:
    if length := _EMLX_LENGTH.match(data):  # Apple Mail puts the length before the message, and its flags after it
        data = data[length.end() : length.end() + int(length[1])]
    root = parse_mime(data, limits)
    message = Message(
        subject=root.header("subject"),
        sender=root.header("from"),
        sent=sent_date(root),
        shown=[(name, root.header(name)) for name in _SHOWN],
        headers=all_headers(root),
    )
    message.body = read_content(root, message, limits)
    if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in root.defects):
        message.error = incomplete()
    return message


def all_headers(root: Part) -> list[tuple[str, str]]:
    """Private `X-` headers come last, since metadata is capped."""
    headers = ((name, decode_words(value)) for name, value in root.items())
    return sorted(headers, key=lambda header: header[0].lower().startswith("x-"))


def sent_date(root: Part) -> datetime | str:
    """A date that is not in the mail format is passed on as it is written."""
    written = root.get("date", "")
    try:
        moment = parsedate_to_datetime(written)
    except (ValueError, OverflowError):
        return written
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def read_content(part: Part, message: Message, limits: Limits) -> list[Block]:
    """The text that a reader sees of this part. Its files are added to the message."""
    kind = part.get_content_type()
    if kind == "multipart/encrypted":
        message.error = unreadable_without_key()
        return []
    if part.is_multipart():
        texts = [read_content(child, message, limits) for child in part.parts]
        return once(texts[::-1]) if kind == "multipart/alternative" else joined(texts)  # the richest form is last
    name = file_name(part.parameter("filename", "content-disposition") or part.parameter("name"))
    if kind in _SMIME and (not part.depth or name.lower() in {"", "smime.p7m"}):
        return read_smime(part.data, message, limits)
    is_attached = bool(name and part.depth) or part.get_content_disposition() == "attachment"
    if kind.startswith("multipart/") or (kind in _BODIES and not is_attached):  # a multipart here lacks its boundary
        return html_blocks(part_text(part)) if kind == "text/html" else plain(_text(part))
    if kind not in _NOT_CONTENT and (name or part.data):
        message.attachments.append(_attachment(part, name))
    return []


def read_smime(data: bytes, message: Message, limits: Limits) -> list[Block]:
    if (content := signed_content(data)) is None:
        message.error = unreadable_without_key()
        return []
    return read_content(parse_mime(content, limits), message, limits)


def part_text(part: Part) -> str:
    return decode(part.data, part.get_content_charset())


def _text(part: Part) -> str:
    kind, text = part.get_content_type(), part_text(part)
    if kind in {"text/enriched", "text/richtext"}:
        return re.sub(r"<<|<param>[^<]*</param>|</?[\w-]+>", lambda tag: "<" if tag[0] == "<<" else "", text)
    if part.parameter("format").lower() == "flowed" and part.parameter("delsp").lower() == "yes":
        return re.sub(r"(?<!^--) \r?\n(?:>+ ?)?", "", text, flags=re.MULTILINE)  # RFC 3676: wrapped inside a word
    return text


def _attachment(part: Part, name: str) -> Attachment:
    kind, data = part.get_content_type(), part.data
    if kind in _MESSAGES:
        if not name.lower().endswith(".eml"):
            name = message_name(name or parse_headers(data).header("subject"), ".eml")
    elif not name:
        name = "attachment" + (".ics" if kind == "text/calendar" else _SUFFIXES.guess_extension(kind) or "")
    return Attachment(name, data)
