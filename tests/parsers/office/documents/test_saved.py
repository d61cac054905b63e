"""One document, in each format as LibreOffice saves it."""

import re

import pymupdf
import pytest

from connector.parsers.office.documents import DocParser, LibreOfficeParser, OdtParser, RtfParser
from tests.support.office import texts
from tests.support.parsing import run

PARSERS = {"doc": DocParser(), "odt": OdtParser(), "rtf": RtfParser()}


def markers(text):
    return re.findall(r"(?:Item|end)\d+", text)


@pytest.mark.parametrize("suffix", PARSERS)
def test_everything_that_is_shown_is_on_its_page(saved, suffix):
    result = run(PARSERS[suffix], saved / f"rich.{suffix}")
    assert [" ".join(text.split()) for text in texts(result)] == [
        "Chapter First 𝐀 end link before noted Ann: remark",
        "after a b c d",
        "third last boxed",
        "fourth",
    ]
    assert "a\tb\nc\td" in result.pages[1].text
    assert [(page.header, page.footer) for page in result.pages] == [("Head", "Foot")] * 3 + [("Other", "Foot")]
    assert result.pages[0].heading == "Chapter"
    assert (result.metadata.get("title"), result.metadata.get("links")) == ("Plan", "https://example.org/x")


@pytest.mark.parametrize("suffix", ["doc", "rtf"])
def test_without_a_layout_a_long_text_is_whole_and_in_sections(saved, suffix):
    result = run(PARSERS[suffix], saved / f"long.{suffix}")
    assert {(page.kind, page.basis) for page in result.pages} == {("section", "synthetic")}
    assert len(markers(" ".join(texts(result)))) == 300


@pytest.mark.parametrize(
    ("name", "basis"), [("long.odt", "saved"), ("long.rtf", "rendered"), ("long-locked.doc", "rendered")]
)
def test_pages_are_those_that_libreoffice_prints(saved, name, basis):
    result = run(LibreOfficeParser(), saved / name, passwords=("sesame",))
    with pymupdf.open(saved / "long.pdf") as printed:
        assert len(printed) > 5
        assert list(map(markers, texts(result))) == [markers(page.get_text()) for page in printed]
    assert {(page.kind, page.basis, page.footer) for page in result.pages} == {("page", basis, "Page")}


@pytest.mark.parametrize("suffix", ["doc", "odt"])
def test_an_encrypted_document_needs_its_password(saved, suffix):
    parser, locked = PARSERS[suffix], saved / f"rich-locked.{suffix}"
    assert run(parser, locked, passwords=("wrong",)).failure.status == "encrypted"
    result = run(parser, locked, passwords=("wrong", "sesame"))
    assert texts(result) == texts(run(parser, saved / f"rich.{suffix}"))
    assert result.metadata.get("encrypted") == "true"
