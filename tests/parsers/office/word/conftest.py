import pytest

from connector.parsers.office.word import DocxParser
from tests.support.parsing import run
from tests.support.word import docx


@pytest.fixture
def parse(tmp_path):
    """The result of parsing a document with this body."""

    def parse(body, method="auto", **parts):
        return run(DocxParser(method), docx(tmp_path / "document.docx", body, **parts))

    return parse


@pytest.fixture
def pages(parse):
    def pages(*args, **kwargs):
        result = parse(*args, **kwargs)
        assert result.failure is None
        return result.pages

    return pages


@pytest.fixture
def texts(pages):
    return lambda *args, **kwargs: [page.text for page in pages(*args, **kwargs)]


@pytest.fixture
def first_words(texts):
    """The first word of each page."""
    return lambda *args, **kwargs: [(text.split() or [""])[0] for text in texts(*args, **kwargs)]
