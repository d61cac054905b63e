import pymupdf
import pytest

from connector.parsers.pdf import PdfiumParser, PyMuPdfParser
from tests.support.parsing import run


@pytest.fixture(params=[PyMuPdfParser(), PdfiumParser()], ids=lambda parser: parser.name)
def engine(request):
    return request.param


@pytest.fixture
def parse(engine, tmp_path):
    """Save a document, and parse it with each engine."""

    def parse(document, **fields):
        document.save(tmp_path / "saved.pdf", deflate=True)
        return run(engine, tmp_path / "saved.pdf", **fields)

    return parse


@pytest.fixture
def page():
    with pymupdf.open() as document:
        yield document.new_page()


@pytest.fixture
def read(tmp_path):
    """Save the document of a page that was drawn, and give its first page as the default engine reads it."""

    def read(page):
        page.parent.save(tmp_path / "drawn.pdf")
        return run(PyMuPdfParser(), tmp_path / "drawn.pdf").pages[0]

    return read
