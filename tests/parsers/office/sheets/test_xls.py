import struct
from datetime import date

import xlwt

from connector.parsers.office.ole.writer import compound_file
from connector.parsers.office.sheets import XlsParser
from tests.support.office import biff, members, packager_storage, texts
from tests.support.parsing import run

EOF_RECORD = biff(0x0A)


def parse(tmp_path, data):
    (path := tmp_path / "book.xls").write_bytes(data)
    return run(XlsParser(), path)


def one_sheet(extra=b""):
    """A workbook stream with more records at the end of its only sheet."""
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    sheet.header_str, sheet.footer_str = b"&CQuarterly", b"&LDraft &P"
    for row, text in enumerate(["one", "two", "three"]):
        sheet.write(row, 0, text)
    return book.get_biff_data().removesuffix(EOF_RECORD) + extra + EOF_RECORD


def shape(key, *parts):
    length = sum(map(len, parts))
    records = biff(0x5D, struct.pack("<4H14x", 0x15, 18, 6, key)) + biff(0x1B6, struct.pack("<10xHH4x", length, 16))
    return records + b"".join(biff(0x3C, b"\1" + part.encode("utf-16-le")) for part in parts) + biff(0x3C, bytes(16))


def test_sheets_are_pages_of_displayed_values(tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Größen")
    cells = [(0.256, "0.0%"), (501, "00000"), (date(2024, 3, 5), "DD.MM.YYYY"), (False, "General"), ("日本", "@")]
    for column, (value, code) in enumerate(cells):
        sheet.write(0, column, value, xlwt.easyxf(num_format_str=code))
    book.add_sheet("Corner").write(65535, 255, "far")
    result = parse(tmp_path, compound_file({"WORKBOOK": book.get_biff_data()}))
    assert texts(result) == ["25.6%\t00501\t05.03.2024\tFALSE\t日本", "far"]
    assert [page.label for page in result.pages] == ["Größen", "Corner"]


def test_comments_boxes_chart_titles_and_margins_are_read(tmp_path):
    note = shape(1, "look ", "here") + biff(0x1C, struct.pack("<5H", 0, 0, 0, 1, 3) + b"\0Ann\0")
    anchor = biff(0xEC, struct.pack("<HHI9H", 0, 0xF010, 18, 0, 0, 0, 1, 0, 0, 0, 0, 0))
    chart = biff(0x809, struct.pack("<HH12x", 0x600, 0x20)) + biff(0x100D, b"\0\0\5\0Trend") + EOF_RECORD
    (page,) = parse(tmp_path, compound_file({"Workbook": one_sheet(note + anchor + shape(2, "boxed") + chart)})).pages
    assert page.text == "one\nAnn: look here\ntwo\nboxed\nTrend\nthree"
    assert (page.header, page.footer) == ("Quarterly", "Draft")


def test_an_inserted_file_is_a_member(tmp_path):
    data = compound_file({"Workbook": one_sheet(), "MBD0001": packager_storage("notes.txt", b"inside")})
    assert members(parse(tmp_path, data)) == {"notes.txt": b"inside"}


def test_an_excel_4_sheet_is_read_in_its_code_page(tmp_path):
    records = [
        biff(0x409, struct.pack("<3H", 0, 0x10, 0)),
        biff(0x42, struct.pack("<H", 1251)),
        biff(0x14, b"\3" + "Акт".encode("cp1251")),
        biff(0x204, struct.pack("<4H", 0, 0, 0, 4) + "Итог".encode("cp1251")),
        biff(0x203, struct.pack("<3Hd", 0, 1, 0, 2.5)),
    ]
    result = parse(tmp_path, b"".join(records) + EOF_RECORD)
    assert (texts(result), result.pages[0].header) == (["Итог\t2.5"], "Акт")


def test_an_encrypted_workbook_is_reported_as_such(tmp_path):
    stream = one_sheet()
    locked = stream[:20] + biff(0x2F, struct.pack("<3H", 1, 1, 1) + bytes(48)) + stream[20:]
    assert parse(tmp_path, compound_file({"Workbook": locked})).failure.status == "encrypted"


def test_a_workbook_that_is_cut_short_is_reported_as_damaged(tmp_path):
    assert "damaged" in parse(tmp_path, compound_file({"Workbook": one_sheet()[:-60]})).failure.message
