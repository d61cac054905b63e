"""`w:altChunk`: HTML, MHT or plain text that Word merges into the document when it opens it."""

import re
from email import message_from_bytes

from connector.content.decoding import decode
from connector.parsers.markup.html_text import html_text

_FOREIGN = (b"PK\x03\x04", b"{\\rtf", b"\xd0\xcf\x11\xe0")


def chunk_text(name: str, data: bytes) -> str | None:
    """`None` for a chunk that is a document in its own right, such as RTF."""
    if data.startswith(_FOREIGN):
        return None
    if name.lower().endswith((".mht", ".mhtml")) or re.match(rb"\s*(MIME-Version|Content-Type):", data, re.I):
        pages = (part for part in message_from_bytes(data.lstrip()).walk() if part.get_content_type() == "text/html")
        bodies = ((page.get_payload(decode=True), page.get_content_charset()) for page in pages)
        return "\n".join(html_text(decode(body, charset)) for body, charset in bodies if isinstance(body, bytes))
    return decode(data) if name.lower().endswith(".txt") else html_text(decode(data))
