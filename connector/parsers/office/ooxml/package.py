"""What DOCX, XLSX and PPTX share: the package, its relationships, its properties and its embedded files."""

import posixpath
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.parsers.base import Input
from connector.parsers.markup.zipped import open_zip_as, parse_xml
from connector.parsers.office.damage import damaged, reporting_damage
from connector.parsers.office.encryption import decrypted
from connector.parsers.office.ole.objects import embed_object, embed_scan
from connector.parsers.office.ole.writer import is_compound
from connector.parsers.office.properties import add_property

_CORE = {
    "title": "title",
    "creator": "author",
    "keywords": "keywords",
    "language": "language",
    "created": "created",
    "modified": "date",
    "subject": "subject",
    "description": "description",
    "category": "category",
    "lastModifiedBy": "last_author",
    "lastPrinted": "printed",
    "contentStatus": "status",
    "identifier": "identifier",
    "version": "version",
}
_APP = {"Application": "creator_tool", "Company": "company", "Manager": "manager", "Template": "template"}


@dataclass(frozen=True)
class Relationship:
    """`kind` is the last word of the type, which Strict and Transitional files share. `target` is a part or a URL."""

    kind: str
    target: str
    external: bool


class OoxmlPackage(ZipFile):
    was_encrypted = False

    def find(self, part: str) -> str:
        """The member that holds a part, or "". Part names ignore case, and some writers use backslashes."""
        return part if part in self.NameToInfo else self._spellings.get(part.lower(), "")

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {name.lower().replace("\\", "/"): name for name in self.NameToInfo}


@contextmanager
def open_package(source: Input) -> Iterator[OoxmlPackage]:
    """The package, within the limits, and decrypted if it has a password."""
    encrypted = is_compound(source.path)
    with reporting_damage(), ExitStack() as stack:
        path = stack.enter_context(decrypted(source)) if encrypted else source.path
        package = stack.enter_context(open_zip_as(OoxmlPackage, path, source.limits))
        package.was_encrypted = encrypted
        yield package


def main_part(package: OoxmlPackage, usual: str) -> str:
    """The part that the package's relationships name as its document, else the one at the usual place."""
    part = next(iter(targets(relationships(package, ""), "officeDocument")), "") or package.find(usual)
    if not part:
        raise damaged(f"it has no {usual}")
    return part


def relationships(package: OoxmlPackage, part: str) -> dict[str, Relationship]:
    """A part's relationships by id, without those to parts that are missing. The package's own are those of ""."""
    folder, name = posixpath.split(part)
    listing = package.find(posixpath.join(folder, "_rels", f"{name}.rels"))
    found = {}
    for entry in parse_xml(package.read(listing)) if listing else ():
        target, external = entry.get("Target", ""), entry.get("TargetMode") == "External"
        if not external:
            path = posixpath.normpath(posixpath.join("/", folder, target.replace("\\", "/"))).lstrip("/")
            target = package.find(path) or package.find(unquote(path))
        if target:
            found[entry.get("Id", "")] = Relationship(entry.get("Type", "").rpartition("/")[2], target, external)
    return found


def targets(related: dict[str, Relationship], *kinds: str) -> list[str]:
    """The parts that relationships of these kinds lead to, each once."""
    return list(dict.fromkeys(link.target for link in related.values() if link.kind in kinds and not link.external))


def read_links(related: dict[str, Relationship], metadata: Metadata) -> None:
    """Record where a part's hyperlinks lead."""
    for link in related.values():
        if link.kind == "hyperlink" and link.external:
            metadata.add("links", link.target)


def read_properties(package: OoxmlPackage, metadata: Metadata) -> None:
    """Record the core, application and custom properties, and whether `open_package` needed a password."""
    if package.was_encrypted:
        metadata.add("encrypted", "true")
    related = relationships(package, "")
    for keys, kinds in ((_CORE, ["core-properties"]), (_APP, ["extended-properties", "extendedProperties"])):
        for element in _properties(package, targets(related, *kinds)):
            if key := keys.get(etree.QName(element).localname):
                add_property(metadata, key, element.text)
    for element in _properties(package, targets(related, "custom-properties", "customProperties")):
        metadata.add(f"custom:{element.get('name', '')}", element.findtext("*"))


def embed_objects(package: OoxmlPackage, out: XhtmlWriter) -> None:
    """Embed the files that were inserted as objects. A chart's own workbook is not one: the chart shows its values."""
    names = dict.fromkeys(package.namelist())
    charts = (name for name in names if "/charts/" in name and name.endswith(".xml"))
    behind_charts = {link.target for chart in charts for link in relationships(package, chart).values()}
    for name in names:
        if "/embeddings/" in name and not name.endswith(("/", ".rels")) and name not in behind_charts:
            embed_object(posixpath.basename(name), package.read(name), out)


def embed_scans(package: OoxmlPackage, pictures: Iterable[str], out: XhtmlWriter) -> None:
    """Embed, once each, those of these parts that are large enough to be scanned pages."""
    for name in dict.fromkeys(pictures):
        embed_scan(posixpath.basename(name), package.read(name), out)


def _properties(package: OoxmlPackage, parts: list[str]) -> Iterator[etree._Element]:
    for part in parts:
        try:
            root = parse_xml(package.read(part))
        except etree.XMLSyntaxError:  # Office too opens a document whose properties are damaged
            continue
        yield from root.iterchildren("{*}*")
