"""Opening ZIP-based documents, and the XML inside them, within the limits."""

from pathlib import Path
from typing import TypeVar
from zipfile import BadZipFile, ZipFile

from lxml import etree

from connector.errors import ParseError, TooLargeError
from connector.model import EXPANSION, Limits

_Package = TypeVar("_Package", bound=ZipFile)


def open_zip(path: Path, limits: Limits) -> ZipFile:
    return open_zip_as(ZipFile, path, limits)


def open_zip_as(kind: type[_Package], path: Path, limits: Limits) -> _Package:
    """Open a document's package. `ZipFile` never yields more than a member's declared size, so that is checked."""
    try:
        package = kind(path)
    except BadZipFile as error:
        cause = "the file is damaged or incomplete, or is not what its name says"
        raise ParseError(cause, "restore it, or save it again") from error
    expanded, budget = sum(part.file_size for part in package.infolist()), limits.expansion_budget(path.stat().st_size)
    if expanded > budget:
        package.close()
        raise TooLargeError(f"it unpacks to {expanded:,} bytes, past the limit of {budget:,}", limits=EXPANSION)
    return package


def parse_xml(data: bytes) -> etree._Element:
    """Parse a part, loading nothing from outside it."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    return etree.fromstring(data, parser)
