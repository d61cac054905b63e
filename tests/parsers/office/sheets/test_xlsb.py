import struct
from io import BytesIO
from zipfile import ZipFile

import pytest

from connector.parsers.office import XlsbParser
from tests.support.containers import parse_bytes

R = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PERCENT, DATE, ZIP_CODE = 1, 2, 3


def record(kind, *fields):
    """An `int` takes four bytes, and a `str` has its length before it."""

    def packed(field):
        if isinstance(field, str):
            return struct.pack("<I", len(field)) + field.encode("utf-16-le")
        return struct.pack("<I", field) if isinstance(field, int) else field

    def number(value):
        return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + number(value >> 7)

    data = b"".join(map(packed, fields))
    return number(kind) + number(len(data)) + data


def real(column, value, style=0):
    return record(5, column, style, struct.pack("<d", value))


def text(column, value):
    return record(6, column, 0, value)


def sheet(rows, after=b""):
    return b"".join([*(record(0, at, bytes(13)) + b"".join(cells) for at, cells in rows.items()), record(146), after])


def relationships(**targets):
    listed = "".join(
        f'<Relationship Id="{key}" Type="{R}/{key.rstrip("0123456789")}" Target="{to}"/>' for key, to in targets.items()
    )
    return (
        f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{listed}</Relationships>'
    )


def xlsb(sheets, comments=b"", date1904=False, beta=False):
    links = {f"worksheet{at}": f"{at}.bin" for at in range(len(sheets))}
    entries = (record(156, *[0] * beta, 0, 1, link, name) for link, name in zip(links, sheets, strict=True))
    styles = [record(44, b"\xa4\0", "00000"), record(47, b"\0\0\x09\0"), record(617, 4)]
    styles += [record(47, struct.pack("<HH", 0, code)) for code in (0, 10, 14, 0xA4)]
    with ZipFile(buffer := BytesIO(), "w") as package:
        package.writestr("xl/workbook.bin", record(153, int(date1904)) + b"".join(entries))
        package.writestr("xl/_rels/workbook.bin.rels", relationships(styles="s.bin", sharedStrings="t.bin", **links))
        package.writestr("xl/s.bin", b"".join(styles))
        package.writestr("xl/t.bin", record(19, b"\0", 8, "Größe 😀".encode("utf-16-le")))
        package.writestr("xl/_rels/0.bin.rels", relationships(comments="c.bin"))
        package.writestr("xl/c.bin", comments)
        for part, data in zip(links.values(), sheets.values(), strict=True):
            package.writestr(f"xl/{part}", data)
    return buffer.getvalue()


@pytest.fixture
def parse(tmp_path):
    return lambda data: parse_bytes(XlsbParser(), tmp_path, data)


@pytest.mark.parametrize("beta", [False, True])
def test_each_sheet_is_a_page_and_values_stay_under_their_columns(parse, beta):
    rows = {0: [text(0, "Name"), text(1, "Debit"), text(2, "Credit")], 1: [text(0, "Acme"), real(2, 500)]}
    result = parse(xlsb({"Ledger": sheet(rows), "Blank": sheet({})}, beta=beta))
    assert result.failure is None
    assert [(page.label, page.kind, page.text) for page in result.pages] == [
        ("Ledger", "sheet", "Name\tDebit\tCredit\nAcme\t\t500"),
        ("Blank", "sheet", ""),
    ]


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        (real(0, 0.256, PERCENT), "25.60%"),
        (real(0, 45356, DATE), "2024-03-05"),
        (real(0, 501, ZIP_CODE), "00501"),
        (record(2, 0, 0, 1250 << 2 | 3), "12.5"),
        (record(3, 0, 0, b"\x07"), "#DIV/0!"),
        (record(4, 0, 0, b"\x01"), "TRUE"),
        (record(7, 0, 0, 0), "Größe 😀"),
        (record(8, 0, 0, "late", bytes(10)), "late"),
        (record(62, 0, 0, b"\0", "rich"), "rich"),
    ],
)
def test_values_are_shown_as_displayed(parse, cell, shown):
    assert parse(xlsb({"S": sheet({0: [cell]})})).pages[0].text == shown


def test_dates_may_count_from_1904(parse):
    assert parse(xlsb({"S": sheet({0: [real(0, 43894, DATE)]})}, date1904=True)).pages[0].text == "2024-03-05"


def test_values_in_far_corners_make_a_short_page(parse):
    [page] = parse(xlsb({"S": sheet({0: [text(0, "near")], 1_048_575: [text(16_383, "far")]})})).pages
    assert page.text.split() == ["near", "far"]
    assert len(page.text) < 20


def test_a_comment_follows_its_row_and_the_margins_are_kept(parse):
    comments = record(632, "Ann") + record(635, 0, 0, 0, 0, 0) + record(637, b"\0", "check this")
    margins = record(479, b"\0\0", "&CDraft", "&LAcme&RPage &P", *[0xFFFFFFFF] * 4)
    [page] = parse(xlsb({"S": sheet({0: [text(0, "one")], 1: [text(0, "two")]}, margins)}, comments)).pages
    assert (page.text, page.header, page.footer) == ("one\nAnn: check this\ntwo", "Draft", "Acme\nPage")


@pytest.mark.parametrize("data", [sheet({0: [text(0, "one")]})[:-3], sheet({0: [record(7, 0, 0, 9)]})])
def test_a_sheet_that_is_cut_short_or_refers_to_no_string_is_reported_as_damage(parse, data):
    assert "damaged" in parse(xlsb({"S": data})).failure.message
