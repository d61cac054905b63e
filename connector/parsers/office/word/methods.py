"""The ways from a Word file to its pages."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from connector.content.handler import PageContentHandler
from connector.content.metadata import Metadata
from connector.content.writer import XhtmlWriter
from connector.errors import ParseError
from connector.parsers.base import Input
from connector.parsers.external import libreoffice
from connector.parsers.office.ooxml import package as ooxml
from connector.parsers.office.word.model import Document
from connector.parsers.office.word.output import shows_text, write_pages, write_sections
from connector.parsers.office.word.package import Package
from connector.parsers.office.word.pages import Pagination, saved_pages, weighed_pages
from connector.parsers.office.word.reader import Reader
from connector.parsers.office.word.rendering import page_texts
from connector.parsers.pdf import PyMuPdfParser

_HARDLY_ANY_TEXT = 100


def parse(method: str, source: Input, out: XhtmlWriter, metadata: Metadata) -> None:
    with ooxml.open_package(source) as archive:
        package = Package(archive)
        reader = Reader(package)
        document = reader.read()
        ooxml.read_properties(archive, metadata)
        ooxml.read_links(package.related(package.main), metadata)
        if method == "sections":
            write_sections(document, out)
        elif method == "render":
            _write_rendering(source, package, out)
        else:
            pagination = _pagination(method, document, source, package, metadata)
            write_pages(document, pagination, out, footers=method == "footers")
        ooxml.embed_objects(archive, out)
        for part in reader.foreign:
            with archive.open(part) as stream:
                out.embed(part.rpartition("/")[2], stream)
        if reader.pictures and not shows_text(document, _HARDLY_ANY_TEXT * len(set(reader.pictures))):
            ooxml.embed_scans(archive, reader.pictures, out)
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
        if libreoffice.unavailable():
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
