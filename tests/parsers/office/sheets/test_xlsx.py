import tracemalloc
from datetime import date
from io import BytesIO

import pytest
from xlsxwriter import Workbook

from connector.model import MB, Limits
from connector.parsers.office.sheets import XlsxParser
from connector.parsers.office.sheets.sheet import PAGE_CHARACTERS
from tests.support.office import (
    edit_package,
    encrypt_package,
    members,
    packager_object,
    picture,
    relationship,
    texts,
)
from tests.support.parsing import run

SHEET = "xl/worksheets/sheet1.xml"
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "book.xlsx"


@pytest.fixture
def small(path):
    with Workbook(path) as book:
        book.add_worksheet().write_column(0, 0, ["first", "second"])
    return path


def test_each_sheet_is_a_page_with_its_name_even_if_blank_or_hidden(path):
    with Workbook(path) as book:
        book.add_worksheet("Costs & fees").write_row(0, 0, ["tea", None, 3])
        book.add_worksheet("Blank")
        (hidden := book.add_worksheet("Rates")).write(4, 4, "secret")
        hidden.hide()
    pages = [(page.label, page.kind, page.basis, page.text) for page in run(XlsxParser(), path).pages]
    assert pages == [
        ("Costs & fees", "sheet", "native", "tea\t3"),
        ("Blank", "sheet", "native", ""),
        ("Rates", "sheet", "native", "secret"),
    ]


@pytest.mark.parametrize("options", [{}, {"date_1904": True}, {"constant_memory": True}])
def test_values_are_shown_as_displayed(path, options):
    with Workbook(path, options) as book:
        sheet = book.add_worksheet()
        cells = [(0.256, "0.0%"), (501, "00000"), (date(2024, 3, 5), "d mmm yyyy"), (date(2024, 3, 5), 14), (True, 0)]
        for column, (value, code) in enumerate(cells):
            sheet.write(0, column, value, book.add_format({"num_format": code}))
        sheet.write_formula(1, 0, "=1+1", None, 2)
        sheet.write_rich_string(1, 1, "ri", book.add_format({"bold": True, "font_family": 34}), "ch")
        sheet.write(1, 2, "two\r\nlines")
    assert texts(run(XlsxParser(), path)) == ["25.6%\t00501\t5 Mar 2024\t2024-03-05\tTRUE\n2\trich\ttwo lines"]


def test_far_corners_cost_no_more_than_near_ones(path):
    with Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "near")
        sheet.write("XFD1048575", "far")
    run(XlsxParser(), path)
    tracemalloc.start()
    result = run(XlsxParser(), path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert texts(result) == ["near\n\tfar"]
    assert peak < 4 * MB


@pytest.mark.parametrize(
    "changes",
    [
        {SHEET: ('ref="A1:A2"', 'ref="A1"')},
        {SHEET: ('ref="A1:A2"', 'ref="A1:XFD1048576"')},
        {SHEET: (' r="A2"', "")},
        {"xl/styles.xml": None, "docProps/core.xml": "<broken"},
        {"xl/_rels/workbook.xml.rels": ("worksheets/sheet1", "/XL/Worksheets/Sheet1")},
        {"xl/sharedStrings.xml": ("<t>first</t>", '<t>first</t><rPh sb="0" eb="1"><t>guide</t></rPh>')},
        dict.fromkeys([SHEET, "xl/sharedStrings.xml"], (MAIN, "http://purl.oclc.org/ooxml/spreadsheetml/main")),
    ],
)
def test_the_habits_of_other_programs_change_nothing(small, changes):
    assert texts(run(XlsxParser(), edit_package(small, changes))) == ["first\nsecond"]


def test_a_long_sheet_has_each_comment_and_box_beside_its_row_and_its_margins_on_every_page(path):
    with Workbook(path) as book:
        sheet = book.add_worksheet("Log")
        sheet.write_column(0, 0, [f"entry {number} {'x' * 50}" for number in range(1, 401)])
        sheet.write_comment("A200", "check this", {"author": "Ann"})
        sheet.insert_textbox("C300", "boxed")
        sheet.set_header('&L&"Arial,Bold"&12R&&D&RPlan')
        sheet.set_footer("&CInternal &P")
    result = run(XlsxParser(), path)
    assert any("x\nAnn: check this\nentry 201" in text for text in texts(result))
    assert any("x\nboxed\nentry 301" in text for text in texts(result))
    assert {(page.header, page.footer) for page in result.pages} == {("R&D\nPlan", "Internal")}
    assert result.pages[0].label.startswith("Log, rows 1-")
    assert result.pages[-1].label.endswith("-400")


def test_a_number_that_is_none_is_shown_as_saved(small):
    edit_package(small, {SHEET: (' t="s"><v>0</v>', "><v>NaN</v>")})
    assert texts(run(XlsxParser(), small)) == ["NaN\nsecond"]


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        ('t="d"><v>2024-03-05</v>', "2024-03-05"),
        ('t="d" s="1"><v>2024-03-05T14:30:00.000Z</v>', "5 Mar 2024 14:30"),
        ('t="d" s="1"><v>1900-01-31</v>', "31 Jan 1900 0:00"),
        ('t="d" s="2"><v>14:30:00</v>', "14:30"),
        ('t="d" s="2"><v>PT36H15M</v>', "36:15"),
        ('t="d"><v>soon</v>', "soon"),
        ('t="b"><v>true</v>', "TRUE"),
        ('t="b"><v> 0 </v>', "FALSE"),
        ('t="e"><f>1/0</f><v>#DIV/0!</v>', "#DIV/0!"),
        ('t="inlineStr"><is><t>a_x0026_b</t></is>', "a&b"),
    ],
)
def test_each_type_of_cell_is_shown_in_its_column(path, cell, shown):
    with Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["first"], book.add_format({"num_format": "d mmm yyyy h:mm"}))
        sheet.write_column(1, 0, ["second"], book.add_format({"num_format": "[h]:mm"}))
    rows = f'<row><c r="Z1"><v>1</v></c><c {cell}</c></row><row><c r="z2"><v>2</v></c><c r="AA2"><v>3</v></c></row>'
    changes = {SHEET: f'<worksheet xmlns="{MAIN}"><sheetData>{rows}</sheetData></worksheet>'}
    assert texts(run(XlsxParser(), edit_package(path, changes))) == [f"1\t{shown}\n2\t3"]


def test_a_very_wide_row_is_cut_into_bounded_pages(path):
    cells = [f"c{number}" for number in range(16384)]
    with Workbook(path) as book:
        book.add_worksheet().write_row(6, 0, cells)
    result = run(XlsxParser(), path)
    assert " ".join(texts(result)).split() == cells
    assert max(map(len, texts(result))) <= PAGE_CHARACTERS
    assert {page.label for page in result.pages} == {"Sheet1, row 7"}


def test_a_chart_sheet_shows_its_title_and_values(path):
    with Workbook(path) as book:
        book.add_worksheet().write_column(0, 0, [3, 4])
        chart = book.add_chart({"type": "pie"})
        chart.add_series({"values": "=Sheet1!$A$1:$A$2", "name": "Share"})
        chart.set_title({"name": "Market"})
        book.add_chartsheet("Pie").set_chart(chart)
    assert texts(run(XlsxParser(), path)) == ["3\n4", "Market\nShare\n3\t4"]


def test_a_threaded_comment_is_shown_once(path):
    with Workbook(path) as book:
        book.add_worksheet().write_comment("A1", "[Threaded comment] Is it due?", {"author": "tc={1}"})
    changes = {
        "xl/_rels/workbook.xml.rels": relationship("p", "person", "people.xml"),
        "xl/people.xml": '<personList><person id="{9}" displayName="Bo"/></personList>',
        "xl/worksheets/_rels/sheet1.xml.rels": relationship("t", "threadedComment", "threads.xml"),
        "xl/worksheets/threads.xml": '<all><threadedComment ref="A1" personId="{9}"><text>Is it due?</text>'
        "</threadedComment></all>",
    }
    assert texts(run(XlsxParser(), edit_package(path, changes))) == ["Bo: Is it due?"]


def test_properties_and_links_are_metadata(path):
    with Workbook(path) as book:
        book.add_worksheet().write_url(0, 0, "https://example.org/a", string="site")
        book.set_properties({"title": "Budget", "author": "Ann; Bo", "keywords": "tax, 2024"})
        book.set_custom_property("Client", "Acme")
    expected = {
        "title": ["Budget"],
        "author": ["Ann", "Bo"],
        "keywords": ["tax", "2024"],
        "custom:Client": ["Acme"],
        "links": ["https://example.org/a"],
    }
    assert expected.items() <= run(XlsxParser(), path).metadata.as_dict().items()


def test_an_inserted_file_is_a_member_under_its_own_name(small):
    edit_package(small, {"xl/embeddings/oleObject1.bin": packager_object("Счёт.txt", b"invoice")})
    assert members(run(XlsxParser(), small)) == {"Счёт.txt": b"invoice"}


@pytest.mark.parametrize(("words", "side", "count"), [(0, 900, 1), (0, 200, 0), (50, 900, 0)])
def test_only_a_large_picture_on_a_bare_sheet_is_a_member(path, words, side, count):
    with Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "word " * words)
        sheet.insert_image("B2", "scan.png", {"image_data": BytesIO(picture(side))})
    assert len(run(XlsxParser(), path).members) == count


def test_an_encrypted_workbook_needs_its_password(small):
    encrypt_package(small, "open sesame")
    assert run(XlsxParser(), small, passwords=("wrong",)).failure.status == "encrypted"
    result = run(XlsxParser(), small, passwords=("wrong", "open sesame"))
    assert (texts(result), result.metadata.get("encrypted")) == (["first\nsecond"], "true")


def test_a_workbook_that_excel_opens_without_asking_needs_none(small):
    assert texts(run(XlsxParser(), encrypt_package(small, "VelvetSweatshop"))) == ["first\nsecond"]


def test_an_outside_entity_is_not_loaded(small, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("classified")
    strings = (
        f'<!DOCTYPE sst [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'
        f'<sst xmlns="{MAIN}"><si><t>a&x;</t></si><si><t>b</t></si></sst>'
    )
    assert texts(run(XlsxParser(), edit_package(small, {"xl/sharedStrings.xml": strings}))) == ["a\nb"]


@pytest.mark.parametrize("changes", [{SHEET: None}, {"xl/sharedStrings.xml": None}, {SHEET: ("</sheetData>", "")}])
def test_a_missing_or_broken_part_is_reported_as_damage(small, changes):
    assert "damaged" in run(XlsxParser(), edit_package(small, changes)).failure.message


def test_a_workbook_that_unpacks_past_the_limit_is_refused(small):
    assert run(XlsxParser(), small, limits=Limits(max_expanded_bytes=1000)).failure.status == "too_large"
