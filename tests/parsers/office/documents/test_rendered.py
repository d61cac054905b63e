from zipfile import ZipFile

from connector.blocks.types import Note
from connector.parsers.office.documents import LibreOfficeParser, OdtParser
from connector.parsers.office.documents.flow import Block, Flow
from connector.parsers.office.documents.rendered import paginate
from tests.support import needs
from tests.support.office import odf
from tests.support.parsing import run

ODT = "application/vnd.oasis.opendocument.text"
MANIFEST = (
    '<manifest:manifest xmlns:manifest="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">'
    f'<manifest:file-entry manifest:full-path="/" manifest:media-type="{ODT}"/>'
    '<manifest:file-entry manifest:full-path="content.xml" manifest:media-type="text/xml"/></manifest:manifest>'
)


def cut(blocks, rendering):
    pages = paginate(Flow([blocks]), rendering)
    return [[(block.text.strip(), *(note.text for _, note in block.asides)) for block in page] for page in pages]


def test_a_paragraph_is_split_and_each_note_stays_with_its_anchor():
    block = Block("one two three four five six seven", asides=((3, Note("early")), (33, Note("late"))))
    rendering = ["Report one two three four early 1", "Report five six seven late 2"]
    assert cut([block], rendering) == [[("one two three four", "early")], [("five six seven", "late")]]


def test_a_blank_page_keeps_its_number():
    assert cut([Block("front"), Block("back")], ["front", "", "back"]) == [[("front",)], [], [("back",)]]


def test_pages_that_are_all_alike_are_still_told_apart():
    line = "all work and no play"
    assert cut([Block(line)] * 7, [f"{line} " * count for count in (3, 3, 1)]) == [[(line,)] * n for n in (3, 3, 1)]


def test_a_rendering_of_other_text_is_not_believed():
    assert cut([Block("what the file says")], ["something", "else"]) == []


def test_the_parser_says_how_to_get_libreoffice(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "apt install libreoffice-writer" in LibreOfficeParser().unavailable()


def test_saved_breaks_that_leave_pages_out_give_way_to_the_rendering(tmp_path):
    needs.program("soffice", "libreoffice-writer")
    lines = "".join(f"<text:p>line number {number} of the text</text:p>" for number in range(120))
    with ZipFile(
        path := odf(tmp_path / "text.odt", f'<office:text text:use-soft-page-breaks="true">{lines}</office:text>'), "a"
    ) as package:
        package.writestr("mimetype", ODT)
        package.writestr("META-INF/manifest.xml", MANIFEST)
    assert [page.basis for page in run(OdtParser(), path).pages] == ["saved"]
    assert [page.basis for page in run(LibreOfficeParser(), path).pages] == ["rendered"] * 3
