from dataclasses import dataclass

import pymupdf
import pytest

from connector.model import Page
from connector.parsers.base import Parser
from connector.strategies.builtin.fallback import Fallback
from connector.strategies.builtin.ocr import WithOcr
from connector.strategies.builtin.supplement import Supplement
from connector.strategies.routing.composite import CompositeParser
from connector.strategies.routing.rules import Rule
from tests.support import needs, pdfs
from tests.support.faulty import JUNK, Missing, Raises
from tests.support.strategies import Finds, pdf_of, picture_of, steps, texts


@pytest.fixture
def tesseract():
    needs.program("tesseract", "tesseract-ocr")


@dataclass(frozen=True)
class NamesItsPages(Parser):
    name = "ocr"

    def parse(self, source, out, metadata):
        for number in source.pages:
            with out.page():
                out.paragraph(f"read {number}")

    def page_count(self, source):
        return 5


@pytest.mark.usefixtures("tesseract")
def test_only_scanned_pages_are_read(on_file):
    result = on_file(CompositeParser(), "a.pdf", pdf_of("Typed on the first page", ("", "Scanned warehouse receipt")))
    assert [(page.text, page.ocr) for page in result.pages] == [
        ("Typed on the first page", False),
        ("Scanned warehouse receipt", True),
    ]
    assert (result.step.name, result.parsers, result.failure) == ("fallback", ("pymupdf", "ocr"), None)
    assert steps(result) == [("pymupdf", "ok", True), ("ocr", "ok (page 2)", True)]


@pytest.mark.usefixtures("tesseract")
def test_always_reads_every_page_and_doubles_nothing(on_file):
    data = pdf_of("Typed on the first page", ("A typed caption", "Scanned warehouse receipt"))
    result = on_file(CompositeParser(ocr="always"), "a.pdf", data)
    assert texts(result) == ["Typed on the first page", "A typed caption\nScanned warehouse receipt"]
    assert all(page.ocr for page in result.pages)


@pytest.mark.usefixtures("tesseract")
def test_a_line_that_a_bookmark_repeats_is_there_once_after_ocr(on_file):
    with pdfs.new_pdf(["Harbour dues are payable monthly"]) as document:
        document.set_toc([[1, "Harbour dues are payable monthly", 1]])
        result = on_file(CompositeParser(ocr="always"), "a.pdf", document.tobytes())
    assert [(page.text, page.ocr) for page in result.pages] == [("Harbour dues are payable monthly", True)]


@pytest.mark.usefixtures("tesseract")
def test_each_page_of_a_scan_may_be_turned_its_own_way(on_file):
    with pymupdf.open() as document:
        for angle in (0, 90, 180, 270):
            picture = pdfs.picture_of("Scanned warehouse receipt").rotate(angle, expand=True)
            page = document.new_page(width=picture.width * 72 / 150, height=picture.height * 72 / 150)
            page.insert_image(page.rect, stream=pdfs.png(picture))
        result = on_file(CompositeParser(), "a.pdf", document.tobytes(deflate=True))
    assert texts(result) == ["Scanned warehouse receipt"] * 4


@pytest.mark.usefixtures("tesseract")
@pytest.mark.parametrize("parser", ["default", Supplement(["ocr", "image", "exif", "geo"]), "best"], ids=str)
def test_a_picture_is_read_once(on_file, parser):
    result = on_file(CompositeParser(rules=[Rule(parser)]), "a.png", picture_of("Scanned warehouse receipt"))
    assert (texts(result), result.failure) == (["Scanned warehouse receipt"], None)
    assert [parser.name for parser in result.consulted].count("ocr") == 1


@pytest.mark.usefixtures("tesseract")
def test_a_fallback_to_ocr_is_taken_for_a_scan_even_with_the_mode_never(on_file):
    composite = CompositeParser(rules=[Rule(Fallback(["pymupdf", "ocr"]))], ocr="never")
    assert texts(on_file(composite, "a.pdf", pdf_of(("", "Scanned receipt")))) == ["Scanned receipt"]


@pytest.mark.usefixtures("tesseract")
def test_a_fallback_to_ocr_does_not_stop_at_a_partly_scanned_file(on_file):
    result = on_file(Fallback(["pymupdf", "ocr"]), "a.pdf", pdf_of("Typed on the first page", ("", "Scanned receipt")))
    assert texts(result) == ["Typed on the first page", "Scanned receipt"]


def test_a_file_that_needs_no_ocr_does_not_consult_it(on_file):
    result = on_file(CompositeParser(), "a.pdf", pdf_of("Typed on the first page"))
    assert [parser.name for parser in result.consulted] == ["pymupdf"]


def test_without_ocr_the_text_is_kept_and_the_remedy_given(on_note):
    result = on_note(WithOcr(Finds(pages=("typed", Page(2, needs_ocr=True))), Missing()))
    assert (texts(result), result.parsers, result.consulted[-1]) == (["typed", ""], ("finds",), Missing())
    assert (result.failure.status, result.failure.remedy) == ("needs_ocr", "install the missing program")


def test_runs_of_flagged_pages_keep_their_places_labels_and_headings(on_note):
    scan = Page(0, label="iv", heading="Scope", needs_ocr=True)
    result = on_note(WithOcr(Finds(pages=(scan, scan, "typed", "typed", scan)), NamesItsPages()))
    assert texts(result) == ["read 1", "read 2", "typed", "typed", "read 5"]
    assert result.pages[4] == Page(5, "read 5", label="iv", heading="Scope", ocr=True)
    assert [step.outcome for step in result.step.steps[1].steps] == ["ok (pages 1-2)", "ok (page 5)"]


@pytest.mark.parametrize(("garbled", "kept"), [(JUNK, ""), ("sound line\n\ufffd\ufffd\ufffd x\ufffd", "sound line\n")])
def test_ocr_takes_the_place_of_garbled_text(on_note, garbled, kept):
    result = on_note(WithOcr(Finds(pages=(Page(1, garbled, needs_ocr=True),)), NamesItsPages()))
    assert texts(result) == [f"{kept}read 1"]


def test_pages_that_are_junk_to_every_engine_are_read(on_note):
    engines = Fallback([Finds(pages=(JUNK, "Sound.", JUNK)), Missing(), Finds(pages=(JUNK,))])
    result = on_note(WithOcr(engines, NamesItsPages()))
    assert (texts(result), result.failure) == (["read 1", "Sound.", "read 3"], None)


def test_if_ocr_fails_the_text_is_kept_as_partial(on_note):
    result = on_note(WithOcr(Finds(pages=(Page(1, "typed", needs_ocr=True),)), Raises()))
    assert (texts(result), result.pages[0].ocr) == (["typed"], False)
    assert "the parser broke" in result.failure.message


def scrambled_pdf(lines, sound):
    """Its glyphs show the lines, and its font says that each letter is the third after it."""
    with pdfs.new_pdf([sound]) as document:
        for at, line in enumerate(lines):
            meanings = {ord(letter): chr(ord(letter) + 3) for letter in line if letter.isalpha()}
            widths = {ord(letter): round(pymupdf.get_text_length(letter, fontsize=1000)) for letter in line}
            pdfs.write_in_made_font(document[0], line.encode(), meanings, widths, 200 + 16 * at, "Helvetica")
        return document.tobytes()


@pytest.mark.usefixtures("tesseract")
def test_ocr_takes_the_place_of_scrambled_letters(on_file):
    lines = [
        "Your mortgage statement is enclosed with this letter, and the",
        "first payment falls due before the end of March.",
    ]
    (text,) = texts(on_file(CompositeParser(), "a.pdf", scrambled_pdf(lines, "A sound line")))
    assert text.split() == " ".join(["A sound line", *lines]).split()


@pytest.mark.usefixtures("tesseract")
def test_a_page_that_really_shows_a_cipher_keeps_it(on_file):
    cipher = "Wkh frpplwwhh phw lq wkh rog kdoo dqg zhqw wkurxjk wkh dffrxqwv\n"
    cipher += "iru wkh bhdu. Qrergb remhfwhg wr wkh iljxuhv, dqg wkh phhwlqj forvhg."
    (page,) = on_file(CompositeParser(), "a.pdf", pdfs.new_pdf([cipher]).tobytes()).pages
    assert (page.ocr, page.text.startswith(cipher)) == (True, True)
