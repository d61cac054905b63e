import io

import docx as python_docx
import pytest
from msoffcrypto.format.ooxml import OOXMLFile
from PIL import Image

from connector.model import Limits
from connector.parsers.external import libreoffice
from connector.parsers.office.word import DocxParser
from tests.support import needs
from tests.support.parsing import run
from tests.support.word import DOCUMENT_TYPE, LINE, R, W, docx, lines, p, picture, row, section, table

CHART = "http://schemas.openxmlformats.org/drawingml/2006/chart"
MHT = b"Content-Type: text/html; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n<p>caf=C3=A9"


@pytest.fixture
def installed():
    needs.program("soffice", "libreoffice-writer")


def strict(xml):
    xml = xml.replace(W, "http://purl.oclc.org/ooxml/wordprocessingml/main")
    return xml.replace(R, "http://purl.oclc.org/ooxml/officeDocument/relationships").replace('"15840"', '"6.5in"')


def test_a_file_that_python_docx_wrote_has_its_text_and_properties(tmp_path):
    document = python_docx.Document()
    document.core_properties.title = "Plan"
    document.add_heading("Scope")
    document.add_page_break()
    document.add_paragraph("first", style="List Number")
    document.save(path := tmp_path / "plan.docx")
    result = run(DocxParser(), path)
    assert [(page.text, page.heading) for page in result.pages] == [("Scope", "Scope"), ("1.\tfirst", "Scope")]
    assert result.metadata.get("title") == "Plan"


def test_a_strict_file_is_read_with_its_units(pages):
    found = pages(lines(1, 20) + section('<w:footerReference r:id="footer1"/>'), edit=strict, footer1=p("foot"))
    assert [(page.text.split()[0], page.footer) for page in found] == [("line1", "foot"), ("line14", "foot")]


@pytest.mark.parametrize(
    "main_type",
    ["application/vnd.ms-word.document.macroEnabled.main+xml", DOCUMENT_TYPE.replace("document.main", "template.main")],
)
def test_macro_documents_and_templates_open(texts, main_type):
    assert texts(p("text"), main_type=main_type) == ["text"]


def test_invalid_values_and_missing_or_broken_parts_cost_no_text(texts):
    setup = '<w:sectPr><w:headerReference r:id="none"/><w:pgSz w:w="wide" w:h="0"/><w:cols w:num="x"/></w:sectPr>'
    looped = '<w:style w:styleId="a"><w:basedOn w:val="a"/></w:style><unclosed>'
    body = p("text", props='<w:pStyle w:val="a"/><w:spacing w:line="NaN"/><w:numPr><w:numId w:val="5"/></w:numPr>')
    assert texts(body + setup, styles=looped) == ["text"]


def test_a_body_that_is_cut_short_gives_its_text_and_says_so(parse):
    result = parse(p("kept") + p("lost"), edit=lambda xml: xml.partition("lost")[0])
    assert [page.text for page in result.pages] == ["kept"]
    assert "word/document.xml is damaged" in result.failure.message


def test_a_package_without_a_document_is_refused(parse):
    assert (
        "no readable Word document" in parse("", edit=lambda xml: xml.replace("w:document", "w:other")).failure.message
    )


def test_tables_nested_past_the_limit_are_refused(parse):
    body = p("deep")
    for _ in range(100):
        body = table(row(body))
    assert parse(body).failure.status == "too_large"


def test_an_outside_entity_is_not_loaded(texts, tmp_path):
    (private := tmp_path / "private.txt").write_text("private")
    doctype = f'<!DOCTYPE d [<!ENTITY e SYSTEM "{private.as_uri()}">]><w:document'
    assert texts(p("text &e;"), edit=lambda xml: xml.replace("<w:document", doctype)) == ["text"]


def test_a_password_opens_an_encrypted_file(tmp_path):
    document = python_docx.Document()
    document.add_paragraph("secret")
    document.save(plain := io.BytesIO())
    with (path := tmp_path / "locked.docx").open("wb") as locked:
        OOXMLFile(plain).encrypt("open", locked)
    assert run(DocxParser(), path).failure.status == "encrypted"
    result = run(DocxParser(), path, passwords=("open",))
    assert (result.pages[0].text, result.metadata.get("encrypted")) == ("secret", "true")


@pytest.mark.parametrize(("name", "data"), [("a.html", "<meta charset=utf-8><p>café".encode()), ("a.mht", MHT)])
def test_merged_in_html_is_read_in_its_place(texts, name, data):
    body = p("before") + '<w:altChunk r:id="chunk"/>' + p("after")
    assert texts(body, files=[("chunk", "aFChunk", name, data)]) == ["before\ncafé\nafter"]


def test_a_merged_in_document_and_an_inserted_file_are_members(parse):
    files = [("chunk", "aFChunk", "a.rtf", rb"{\rtf1 merged}"), ("file", "package", "embeddings/b.txt", b"inserted")]
    assert {member.name for member in parse('<w:altChunk r:id="chunk"/>', files=files).members} == {"a.rtf", "b.txt"}


def test_the_text_of_a_chart_is_on_its_page(texts):
    chart = f'<chartSpace xmlns="{CHART}"><strCache><pt><v>Sales</v></pt></strCache></chartSpace>'.encode()
    drawing = f'<w:r><w:drawing><wp:inline><c:chart xmlns:c="{CHART}" r:id="chart"/></wp:inline></w:drawing></w:r>'
    assert texts(p("Figure", drawing), files=[("chart", "chart", "charts/chart1.xml", chart)]) == ["Figure\nSales"]


@pytest.mark.parametrize(("text", "members"), [("", 1), ("A report with a picture in it. " * 10, 0)])
def test_a_picture_is_a_member_only_if_it_stands_in_for_the_text(parse, text, members):
    Image.linear_gradient("L").resize((1700, 2200)).save(scan := io.BytesIO(), "PNG")
    files = [("scan", "image", "media/scan.png", scan.getvalue())]
    assert len(parse(p(text, picture('r:embed="scan"', 460, 600)), files=files).members) == members


def test_render_takes_its_pages_from_libreoffice(installed, pages):
    found = pages(lines(1, 30, marked={20}) + section(), "render")
    assert [(page.text.split()[0], page.basis) for page in found] == [("line1", "rendered"), ("line28", "rendered")]


def test_accurate_follows_the_rendering_where_the_estimate_is_a_guess(installed, pages):
    # The estimate packs columns without the gaps that unsplit paragraphs leave at their feet.
    tall = '<w:spacing w:line="2400" w:lineRule="exact"/>'
    body = "".join(p(f"line{n} of {n} in {n}", props=tall) for n in range(1, 21)) + section('<w:cols w:num="3"/>')
    assert pages(body)[1].text.startswith("line17")
    assert [(page.text.split()[0], page.basis) for page in pages(body, "accurate")] == [
        ("line1", "rendered"),
        ("line16", "rendered"),
    ]


def test_accurate_keeps_the_other_evidence_when_the_rendering_fails(installed, tmp_path):
    path = docx(tmp_path / "a.docx", p("text", props=LINE))
    result = run(DocxParser("accurate"), path, limits=Limits(parse_seconds=0.04))
    assert (result.failure, result.pages[0].text) == (None, "text")
    assert "did not finish" in result.metadata.get("rendering_error")


@pytest.mark.parametrize("method", ["accurate", "render"])
def test_a_method_that_renders_needs_libreoffice_and_has_a_cheap_stand_in(monkeypatch, tmp_path, method):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(libreoffice, "_MAC_PROGRAM", "absent")
    parser = DocxParser(method)
    assert "apt install libreoffice-writer" in parser.unavailable()
    assert parser.without_rendering() == DocxParser("auto")
    assert parser.without_rendering().unavailable() is None
    assert parser.without_rendering().cost < parser.cost


def test_an_unknown_method_is_refused():
    with pytest.raises(ValueError, match="one of auto, accurate"):
        DocxParser("exact")
