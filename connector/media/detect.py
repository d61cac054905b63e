"""Finding a file's media type. Content decides; the name chooses among types that content cannot tell apart."""

import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from connector.errors import PagedexError
from connector.media.known import BINARY, OLE, OOXML, PACKAGES, PDF, POSTSCRIPT, PROTECTED_OOXML, PST, RTF, TEXT, ZIP
from connector.media.textual import as_text, as_text_with_controls, text_type
from connector.media.tree import MediaTypes

if TYPE_CHECKING:
    from magic import Magic

HEAD_BYTES = 16384

_ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08PK", b"PK00PK")
_OLE_MARK = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_PST_MARK = re.compile(rb"!BDN.{4}S[MO]", re.DOTALL)
_NEVER_BY_NAME = frozenset(entry.name for entry in PACKAGES)
_SURE_STARTS = {"application/x-msdownload": b"MZ", "audio/mpeg": b"ID3"}

# Formats that are not text, though they may start with nothing else.
_PRINTABLE_MARK = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:(%PDF-)|(\{\\rtf)|(%!PS))|(P[1-6]\s++(?:#.*\s++)*+\d+\s+\d+\s+\d+\s[\d\s]{16})"
)
_PRINTABLE_TYPES = (PDF, RTF, POSTSCRIPT, "image/x-portable-anymap")
# Readers accept a PDF whose header comes within the first kilobyte.
_LATE_PDF = re.compile(rb"%PDF-\d\.\d[ \t]*[\r\n].{0,200}?\d+ \d+ obj", re.DOTALL)


def detect(path: Path, name: str, types: MediaTypes) -> str:
    """The canonical type of the bytes at `path`, which belong to a file called `name`."""
    with open(path, "rb", buffering=0) as stream:
        return detect_from(stream.read(HEAD_BYTES), path, name, types)


def detect_from(head: bytes, path: Path, name: str, types: MediaTypes) -> str:
    """The same, for a caller that has read the first `HEAD_BYTES`."""
    named = types.for_name(name)
    if not head:
        return named or TEXT
    found = types.for_magic(head) or _by_content(path, head, named, types)
    if named is None or named == found or found == BINARY:
        return found
    if types.is_a(named, found):
        return named if types.is_own(named) or (found != TEXT and named not in _NEVER_BY_NAME) else found
    # The user's type also takes a file that passes for one of its siblings.
    if types.is_own(named) and not types.is_own(found) and types.is_a(found, types.parent(named) or BINARY):
        return named
    return found


def _by_content(path: Path, head: bytes, named: str | None, types: MediaTypes) -> str:
    if mark := _PRINTABLE_MARK.match(head):
        return _PRINTABLE_TYPES[(mark.lastindex or 1) - 1]
    if _PST_MARK.match(head):  # libmagic gives it the type of a single message
        return PST
    if head.startswith((*_ZIP_MARKS, _OLE_MARK)):
        return _package_type(path, head, named, types)
    named_text = named if named and types.is_a(named, TEXT) else None
    named_binary = None if named_text else named
    text, unknown = as_text(head), BINARY
    if text is None:
        found = _ask_libmagic(path, head, types)
        if found in types and found != BINARY:
            return _package_type(path, head, named, types) if types.is_a(found, ZIP) else found
        text, unknown = None if named_binary else as_text_with_controls(head), found
    if not (text and named_text) and _LATE_PDF.search(head, 0, 1300):
        return PDF
    if text is None or not (named_text or _passes_for_text(text, despite_name=bool(named_binary))):
        return named_binary or unknown
    return text_type(text, named_text, types)


def _passes_for_text(text: str, *, despite_name: bool) -> bool:
    """A few arbitrary bytes may hold no control character by chance, but then they lack the gaps between words."""
    words = len(text.split(maxsplit=8))
    return text.startswith("<") or words > (8 if "\ufffd" in text[:-1] else 1 if despite_name else -1)


def _ask_libmagic(path: Path, head: bytes, types: MediaTypes) -> str:
    """libmagic's binary type, unless that rests on a byte or two, as it does for DOS programs and bare MP3 frames."""
    library = _libmagic()
    from magic import MagicException

    try:
        with open(path, "rb") as stream:
            found = types.canonical(library.from_descriptor(stream.fileno()))
    except MagicException:  # past its own limits on nested tests
        return BINARY
    doubtful = not head.startswith(_SURE_STARTS.get(found, b""))
    return BINARY if doubtful or found == PDF or types.is_a(found, TEXT) else found


def _package_type(path: Path, head: bytes, named: str | None, types: MediaTypes) -> str:
    from connector.media.packages import ole_type, zip_type

    family, found = (OLE, ole_type(path)) if head.startswith(_OLE_MARK) else (ZIP, zip_type(path))
    if found == PROTECTED_OOXML and named and types.is_a(named, OOXML):
        return named
    if found is None and named and (types.is_a(named, family) or types.is_a(named, OOXML)):
        return named  # damaged, which its own parser will say
    return found or family


@cache
def _libmagic() -> "Magic":
    try:
        import magic
    except ImportError as error:
        raise PagedexError("libmagic is not installed", "apt install libmagic1, or brew install libmagic") from error
    return magic.Magic(mime=True)
