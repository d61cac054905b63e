"""An EPUB's package document: its properties and its chapters."""

import posixpath
import unicodedata
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from connector.content.metadata import Metadata
from connector.errors import EncryptedError, ParseError
from connector.parsers.markup.html_text import html_text
from connector.parsers.markup.properties import add_property
from connector.parsers.markup.zipped import parse_xml

_PAGE_TYPES = frozenset({"application/xhtml+xml", "text/html"})
_NOT_TEXT = ("image/jpeg", "image/png", "image/gif", "image/webp", "audio/", "video/", "application/pdf")


def read_package(book: ZipFile, metadata: Metadata) -> tuple[list[str], list[str]]:
    """Fill `metadata`, and name the members to read, in order, and those that the book lists but lacks.

    Pages outside the reading order, such as notes, come last.
    """
    members = {_key(name): name for name in book.namelist()}
    location = _package_location(book, members)
    package = _part(book, location)
    _read_properties(package, metadata)
    items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
    spine = [items[key] for ref in package.iterfind("{*}spine/{*}itemref") if (key := ref.get("idref")) in items]
    others = [i for i in items.values() if i.get("media-type") in _PAGE_TYPES and "nav" not in i.get("properties", "")]

    def paths(listed: list[etree._Element]) -> list[str]:
        texts = (item for item in listed if not item.get("media-type", "").startswith(_NOT_TEXT))
        return [posixpath.join(posixpath.dirname(location), unquote(item.get("href", ""))) for item in texts]

    chapters = dict.fromkeys(members[_key(path)] for path in paths(spine + others) if _key(path) in members)
    if not _encrypted(book, members).isdisjoint(map(_key, chapters)):
        raise EncryptedError("the book is protected by DRM", "index a copy without DRM")
    return list(chapters), [path for path in paths(spine) if _key(path) not in members]


def _key(path: str) -> str:
    """A path as the file systems that books are made on compare it."""
    return unicodedata.normalize("NFC", posixpath.normpath(path)).lower().lstrip("/")


def _part(book: ZipFile, name: str) -> etree._Element:
    try:
        return parse_xml(book.read(name).lstrip())
    except etree.XMLSyntaxError as error:
        raise ParseError(f"{name} in the book is damaged: {error.msg}", "export the book again") from error


def _package_location(book: ZipFile, members: dict[str, str]) -> str:
    container = members.get("meta-inf/container.xml")
    stated = [root.get("full-path", "") for root in _part(book, container).iter("{*}rootfile")] if container else []
    for path in (*map(_key, stated), *(key for key in members if key.endswith(".opf"))):
        if path in members:
            return members[path]
    raise ParseError("the book has no package document", "export the book again")


def _encrypted(book: ZipFile, members: dict[str, str]) -> set[str]:
    """The encrypted members. Books without DRM list their obfuscated fonts here too."""
    if not (listing := members.get("meta-inf/encryption.xml")):
        return set()
    return {_key(unquote(cipher.get("URI", ""))) for cipher in _part(book, listing).iter("{*}CipherReference")}


def _read_properties(package: etree._Element, metadata: Metadata) -> None:
    for element in package.iter("{http://purl.org/dc/elements/1.1/}*"):
        name, value = etree.QName(element).localname.lower(), element.text or ""
        if name == "date":  # of publication, unless EPUB 2 names another event
            name = "modified" if "modification" in element.attrib.values() else "created"
        add_property(metadata, f"dc:{name}", html_text(value) if name == "description" else value)
    for element in package.iterfind("{*}metadata/{*}meta"):
        if not element.get("refines"):
            name = element.get("property") or element.get("name", "")
            add_property(metadata, name, element.get("content") or element.text or "")
