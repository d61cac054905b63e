"""Outlook items. The property numbers are those of MS-OXPROPS."""

import struct
from collections.abc import Iterator
from datetime import datetime
from email.utils import format_datetime
from pathlib import Path
from typing import Any
from uuid import UUID

import compressed_rtf
from olefile import STGTY_STREAM, OleFileIO

from connector.blocks.types import Block
from connector.content.code_pages import known_codec
from connector.content.decoding import decode
from connector.errors import ParseError
from connector.model import Limits
from connector.parsers.base import Input
from connector.parsers.mail import tnef
from connector.parsers.mail.eml import all_headers, read_content, read_smime, sent_date
from connector.parsers.mail.mapi import INTERNET_CODE_PAGE, PROPERTIES, PUBLIC_STRINGS, Item, Key
from connector.parsers.mail.message import Attachment, Message, file_name, incomplete, joined, message_name, once, plain
from connector.parsers.mail.mime import HEADER_LINE, parse_headers, parse_mime
from connector.parsers.markup.html_text import html_blocks
from connector.parsers.office.documents.rtf import rtf_blocks
from connector.parsers.office.ole.writer import Storage, compound_file

_APPOINTMENT, _TASK, _ADDRESS, _COMMON = (UUID(f"0006200{digit}-0000-0000-c000-000000000046") for digit in "2348")

_CLASS, _SUBJECT, _TOPIC, _TRANSPORT_HEADERS, _MESSAGE_ID = 0x001A, 0x0037, 0x0070, 0x007D, 0x1035
_BODY, _REPORT, _RTF, _HTML = 0x1000, 0x1001, 0x1009, 0x1013
_SUBMITTED, _DELIVERED, _CREATED = 0x0039, 0x0E06, 0x3007
_DISPLAY_NAME, _RECIPIENT_TYPE = 0x3001, 0x0C15
_ATTACHED_DATA, _SHORT_NAME, _LONG_NAME = 0x3701, 0x3704, 0x3707

# A person is a name and the places where an address may be.
_REPRESENTED, _SENDER, _RECIPIENT = (0x0042, 0x5D02, 0x0065), (0x0C1A, 0x5D01, 0x0C1F), (_DISPLAY_NAME, 0x39FE, 0x3003)
_RECIPIENT_LINES = (("To", 1, 0x0E04), ("Cc", 2, 0x0E03), ("Bcc", 3, 0x0E02))

_TEXTS: dict[str, tuple[Key, ...]] = {
    "Location": ((_APPOINTMENT, 0x8208),),
    "Recurrence": ((_APPOINTMENT, 0x8232),),
    "Owner": ((_TASK, 0x811F),),
    "Companies": ((_COMMON, 0x8539),),
    "Categories": ((PUBLIC_STRINGS, "Keywords"),),
}
_CONTACT_TEXTS: dict[str, tuple[Key, ...]] = {
    "Name": (_DISPLAY_NAME,),
    "Nickname": (0x3A4F,),
    "Job title": (0x3A17,),
    "Profession": (0x3A46,),
    "Department": (0x3A18,),
    "Company": (0x3A16,),
    "Office": (0x3A19,),
    "Manager": (0x3A4E,),
    "Assistant": (0x3A30,),
    "Partner": (0x3A48,),
    "E-mail": ((_ADDRESS, 0x8083), (_ADDRESS, 0x8093), (_ADDRESS, 0x80A3)),
    "Chat": ((_ADDRESS, 0x8062),),
    "Phone": (0x3A08, 0x3A1B, 0x3A09, 0x3A2F, 0x3A1C, 0x3A1A, 0x3A1F, 0x3A57, 0x3A1E, 0x3A21, 0x3A2E),
    "Fax": (0x3A23, 0x3A24, 0x3A25),
    "Address": ((_ADDRESS, 0x801B), (_ADDRESS, 0x801A), (_ADDRESS, 0x801C), 0x3A15),
    "Web page": ((_ADDRESS, 0x802B), 0x3A51, 0x3A50),
}
_TIMES: dict[str, Key] = {"Start": (_APPOINTMENT, 0x820D), "End": (_APPOINTMENT, 0x820E)}
_DAYS: dict[str, Key] = {"Start date": (_TASK, 0x8104), "Due date": (_TASK, 0x8105), "Birthday": (_ADDRESS, 0x80DE)}


def read_msg(source: Input) -> Message:
    with source.path.open("rb") as file:
        is_tnef = file.read(len(tnef.SIGNATURE)) == tnef.SIGNATURE
    storage, whole = tnef.read_tnef(source.path.read_bytes()) if is_tnef else _read_compound(source.path)
    if PROPERTIES not in storage and not any(name.startswith("__substg1.0_") for name in storage):
        raise ParseError("the file holds no Outlook item", "restore it, or save it again")
    message = _read_item(Item.root(storage), source.limits)
    message.error = message.error if whole else incomplete()
    return message


def _read_compound(path: Path) -> tuple[Storage, bool]:
    """All the streams, and whether each has its stated length."""
    short: list[list[str]] = []

    def read(entry: Any, place: list[str]) -> Any:
        if entry.entry_type != STGTY_STREAM:
            return {kid.name: read(kid, [*place, kid.name]) for kid in entry.kids}
        if len(data := ole.openstream(place).read()) < entry.size:
            short.append(place)
        return data

    with path.open("rb") as file:
        try:
            with OleFileIO(file) as ole:
                return read(ole.root, []), not short
        except (OSError, ValueError, IndexError, OverflowError, struct.error) as error:
            if getattr(error, "errno", None):
                raise
            raise incomplete() from error


def _read_item(item: Item, limits: Limits) -> Message:
    transport = parse_headers(item.text(_TRANSPORT_HEADERS).encode())
    sent = item.time(_SUBMITTED) or sent_date(transport) or item.time(_DELIVERED)
    message = Message(
        subject=item.text(_SUBJECT, _TOPIC),
        sender=_person(item, *_REPRESENTED) or _person(item, *_SENDER) or transport.header("from"),
        sent=sent or item.time(_CREATED),
        headers=[("Class", item.text(_CLASS)), ("Message-ID", item.text(_MESSAGE_ID)), *all_headers(transport)],
    )
    sender = _person(item, *_SENDER)
    message.shown = [
        ("From", message.sender),
        ("Sender", "" if sender.partition(" <")[0] in message.sender else sender),
        *_recipients(item),
        ("Date", format_datetime(sent) if isinstance(sent, datetime) else sent or ""),
        ("Subject", message.subject),
        *_fields(item),
    ]
    message.body = joined([plain(item.text(_REPORT)), _body(item, message)])
    for child in item.children("attach"):
        _attach(item, child, message, limits)
    return message


def _person(item: Item, name_key: int, *address_keys: int) -> str:
    """Exchange's own addresses, which start with "/o=", are never shown."""
    name = item.text(name_key).strip("'")
    address = next((text for text in map(item.text, address_keys) if "@" in text and not text.startswith("/")), "")
    return f"{name} <{address}>" if name and address and address not in name else name or address


def _recipients(item: Item) -> Iterator[tuple[str, str]]:
    people = [((one.integer(_RECIPIENT_TYPE) or 1) & 3 or 1, one) for one in item.children("recip")]
    for label, wanted, summary in _RECIPIENT_LINES:
        listed = ", ".join(_person(one, *_RECIPIENT) for kind, one in people if kind == wanted)
        yield label, listed or item.text(summary)


def _fields(item: Item) -> Iterator[tuple[str, str]]:
    is_contact = item.text(_CLASS).lower().startswith(("ipm.contact", "ipm.distlist"))
    for label, keys in ((_CONTACT_TEXTS if is_contact else {}) | _TEXTS).items():
        yield label, "; ".join(dict.fromkeys(filter(None, map(item.text, keys))))
    for label, key in _TIMES.items():
        if moment := item.time(key):
            yield label, format_datetime(moment)
    for label, key in _DAYS.items():
        if moment := item.time(key):
            yield label, moment.date().isoformat()


def _body(item: Item, message: Message) -> list[Block]:
    """Outlook derives the plain text from the rich text, so the costly RTF is read only when it is all there is."""
    html = decode(data, known_codec(item.integer(INTERNET_CODE_PAGE))) if (data := item.binary(_HTML)) else ""
    if body := once([html_blocks(html or item.text(_HTML)), plain(item.text(_BODY))]):
        return body
    if not (packed := item.binary(_RTF)):
        return []
    try:
        return rtf_blocks(compressed_rtf.decompress(packed))
    except Exception as error:  # compressed_rtf raises nothing narrower
        message.error = ParseError(f"the message's body is damaged: {error}", "restore it, or save it again")
        return []


def _attach(item: Item, attachment: Item, message: Message, limits: Limits) -> None:
    name = file_name(attachment.text(_LONG_NAME, _SHORT_NAME, _DISPLAY_NAME))
    data, folder = attachment.binary(_ATTACHED_DATA), attachment.folder(_ATTACHED_DATA)
    if folder and PROPERTIES in folder:
        embedded = item.as_file(folder)
        title = attachment.text(_DISPLAY_NAME) or Item.root(embedded).text(_SUBJECT)
        message.attachments.append(Attachment(message_name(title, ".msg"), compound_file(embedded)))
    elif folder:
        message.attachments.append(Attachment(name or "object", compound_file(folder), is_object=True))
    elif data and ".smime" in item.text(_CLASS).lower():  # the one attachment is the signed or encrypted content
        if HEADER_LINE.match(data):
            message.body = once([read_content(parse_mime(data, limits), message, limits), message.body])
        else:
            message.body = once([read_smime(data, message, limits), message.body])
    elif data:
        message.attachments.append(Attachment(name or "attachment", data))
    else:
        message.shown.append(("Linked file", name))
