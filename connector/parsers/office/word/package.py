"""The parts of a Word file."""

import re
import zlib
from zipfile import BadZipFile

from lxml import etree

from connector.errors import ParseError, TooLargeError
from connector.parsers.office.ooxml.package import OoxmlPackage, Relationship, relationships, targets
from connector.parsers.office.word.wordml import Element, W, child, integer

_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_MAX_DEPTH = 256


class Package:
    """Only the main part must be readable. `damage` names a part whose text could not all be read."""

    def __init__(self, archive: OoxmlPackage) -> None:
        self.archive = archive
        self.damage: str | None = None
        self._related: dict[str, dict[str, Relationship]] = {}
        usual = (name for name in archive.namelist() if re.fullmatch(r"word[/\\]document\d*\.xml", name, re.I))
        self.main = next(iter(targets(self.related(""), "officeDocument")), None) or next(usual, "")

    def body(self) -> Element:
        root = self.part(self.main, holds_text=True) if self.main else None
        if root is None or root.tag != W + "document":
            raise ParseError("it holds no readable Word document", "restore it, or save it again")
        body = child(root, "body")
        return root if body is None else body

    def related(self, part: str) -> dict[str, Relationship]:
        if part not in self._related:
            try:
                self._related[part] = relationships(self.archive, part)
            except etree.XMLSyntaxError:
                self._related[part] = {}
        return self._related[part]

    def target(self, part: str, key: str | None) -> str | None:
        """The part that a relationship leads to. A link out of the package leads nowhere."""
        link = self.related(part).get(key or "")
        return link.target if link and not link.external else None

    def name_of(self, kind: str) -> str:
        """The name of the main part's `styles`, `footnotes` or the like; "" if it has none."""
        return next(iter(targets(self.related(self.main), kind)), "")

    def part(self, name: str | None, holds_text: bool = False) -> Element | None:
        """A part's XML, with Strict namespaces as Transitional ones, and as much of a damaged part as can be read."""
        if not name:
            return None
        try:
            data = self.archive.read(name)
        except (BadZipFile, zlib.error, EOFError):
            self.damage = name if holds_text else self.damage
            return None
        if b"purl.oclc.org/ooxml" in data[:8192]:
            data = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", data)
        parser = etree.XMLParser(
            resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True, recover=True
        )
        root = etree.fromstring(data.lstrip() or b" ", parser)
        failures = [entry.message for entry in parser.error_log if entry.level_name == "FATAL"]
        if any("depth" in failure for failure in failures):
            raise TooLargeError(f"its elements nest over {_MAX_DEPTH} deep", "flatten its tables, and save it again")
        if failures and holds_text:
            self.damage = name
        return root

    def saved_pages(self) -> int | None:
        """The page count in the document's properties."""
        names = targets(self.related(""), "extended-properties", "extendedProperties")
        root = self.part(names[0]) if names else None
        return None if root is None else integer(root.findtext("{*}Pages")) or None
