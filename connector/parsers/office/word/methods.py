"""The ways from a Word file to its pages."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from connector.content.handler import PageContentHandler
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.errors import ParseError
from connector.parsers.base import Input
from connector.parsers.external import libreoffice
from connector.parsers.office.ole.objects import is_scan
from connector.parsers.office.ooxml import package as ooxml
from connector.parsers.office.word.model import Document, Picture
from connector.parsers.office.word.output import shows_text, write_pages, write_sections
from connector.parsers.office.word.package import Package
from connector.parsers.office.word.pages import Pagination, saved_pages, weighed_pages
from connector.parsers.office.word.reader import Reader
from connector.parsers.office.word.rendering import page_texts
from connector.parsers.pdf import PyMuPdfParser

_HARDLY_ANY_TEXT = 100
_SCAN_SHARE = 1 / 3  # of the page's area; smaller pictures are mostly figures


class _Scans:
    """The pictures that may be scanned pages in a typed document. In one without text they are members."""

    def __init__(self, archive: ooxml.OoxmlPackage, document: Document) -> None:
        self.claimed: set[str] = set()
        self._archive = archive
        self._document = document
        self._least_area = _SCAN_SHARE * min(section.width * section.height for section in document.sections)

    @cached_property
    def _is_typed(self) -> bool:
        return shows_text(self._document, _HARDLY_ANY_TEXT)

    def claim(self, picture: Picture) -> bool:
        """Whether OCR is to read it as a part of its page."""
        if picture.area >= self._least_area and picture.part not in self.claimed and self._is_typed:
            with self._archive.open(picture.part) as stream:
                if is_scan(stream):
                    self.claimed.add(picture.part)
        return picture.part in self.claimed


def parse(method: str, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
    with ooxml.open_package(source) as archive:
        package = Package(archive)
        reader = Reader(package)
        document = reader.read()
        ooxml.read_properties(archive, metadata)
        ooxml.read_links(package.related(package.main), metadata)
        scans = _Scans(archive, document)
        if method == "sections":
            write_sections(document, out)
        elif method == "render":
            _write_rendering(source, package, out)
        else:
            pagination = _pagination(method, document, source, package, metadata)
            write_pages(document, pagination, out, scans.claim, footers=method == "footers")
        ooxml.embed_objects(archive, out)
        for part in reader.foreign:
            with archive.open(part) as stream:
                out.embed(part.rpartition("/")[2], stream)
        if reader.pictures and not shows_text(document, _HARDLY_ANY_TEXT * len(set(reader.pictures))):
            ooxml.embed_scans(archive, (part for part in reader.pictures if part not in scans.claimed), out)
    if package.damage:
        raise ParseError(f"its part {package.damage} is damaged, so text may be missing", "repair it in Word")


def _pagination(method: str, document: Document, source: Input, package: Package, metadata: Metadata) -> Pagination:
    if method == "markers":
        return saved_pages(document)
    if method != "accurate":
        return weighed_pages(document)
    try:
        with _rendering(source, package) as pdf:
            rendering = page_texts(pdf)
    except ParseError as error:  # the other evidence remains, unless the user has yet to install the program
        if error.transient or libreoffice.unavailable():
            raise
        metadata.add("rendering_error", error.message)
        rendering = []
    return weighed_pages(document, rendering)


@contextmanager
def _rendering(source: Input, package: Package) -> Iterator[Path]:
    """LibreOffice gets the package's own file, which is the decrypted one if it has a password."""
    with libreoffice.to_pdf(replace(source, path=Path(package.archive.filename or source.path)), ".docx") as pdf:
        yield pdf


def _write_rendering(source: Input, package: Package, out: XhtmlWriter) -> None:
    splitter = PageContentHandler(on_page=lambda page: out.copy_page(replace(page, basis="rendered", needs_ocr=False)))
    inner = XhtmlWriter(splitter)
    with _rendering(source, package) as pdf, inner.document():
        PyMuPdfParser().parse(Input(pdf, source.name, "application/pdf", limits=source.limits), inner, Metadata())
