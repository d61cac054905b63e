"""Opening a PDF with either engine, with the configured passwords."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from connector.errors import EncryptedError, ParseError
from connector.parsers.base import Input

if TYPE_CHECKING:
    import pymupdf
    import pypdfium2

PDF = "application/pdf"
RESTORE = "restore it, or save it again"


@contextmanager
def open_pymupdf(source: Input) -> Iterator["pymupdf.Document"]:
    import pymupdf

    class Document(pymupdf.Document):
        def init_doc(self) -> None:
            """PyMuPDF would load the whole outline here, which takes as long as reading a hundred pages."""

    opener: type[pymupdf.Document] = Document
    pymupdf.TOOLS.mupdf_display_errors(False)  # they would go to stdout
    with source.path.open("rb") as stream:
        try:
            document = opener(f"/dev/fd/{stream.fileno()}", filetype="pdf")  # it takes only UTF-8 names
        except (pymupdf.FileDataError, pymupdf.mupdf.FzErrorBase) as error:
            raise ParseError("the PDF is damaged or incomplete", RESTORE) from error
    try:
        if not document.is_pdf:  # MuPDF goes by content, and opens other formats too
            raise ParseError("the file is not a PDF", RESTORE)
        if document.needs_pass and not any(document.authenticate(password) for password in source.passwords):
            raise EncryptedError
        if not document.page_count:
            raise ParseError("the PDF is damaged or incomplete: it has no pages", RESTORE)
        yield document
    finally:
        document.close()
        pymupdf.TOOLS.reset_mupdf_warnings()  # PyMuPDF keeps them all in a list


@contextmanager
def open_pdfium(source: Input) -> Iterator["pypdfium2.PdfDocument"]:
    import pypdfium2

    for password in (None, *source.passwords):
        try:
            document = pypdfium2.PdfDocument(source.path, password)
        except pypdfium2.PdfiumError as error:
            if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
                continue
            if error.err_code == pypdfium2.raw.FPDF_ERR_SECURITY:
                raise EncryptedError("the PDF is locked by a certificate or DRM", "save an unlocked copy") from error
            raise ParseError("the PDF is damaged or incomplete", RESTORE) from error
        try:
            yield document
        finally:
            document.close()
        return
    raise EncryptedError


def wanted_pages(source: Input, count: int) -> range:
    """The indexes, from 0, of the pages to write."""
    return range(count) if source.pages is None else range(source.pages.start - 1, min(source.pages.stop - 1, count))


def is_pdf(source: Input) -> bool:
    """By the declared type, or by the first bytes if that is not a picture's either."""
    if source.media_type == PDF or source.media_type.startswith("image/"):
        return source.media_type == PDF
    with source.path.open("rb") as stream:
        return b"%PDF-" in stream.read(1024)
