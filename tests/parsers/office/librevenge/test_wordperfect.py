import struct

import pytest

from connector.blocks.types import Note, Paragraph, Table
from connector.parsers.office import WordPerfectParser
from tests.support.containers import parse_bytes
from tests.support.needs import program

HARD_PAGE, SOFT_RETURN, E_ACUTE = b"\x0c", b"\x0d", b"\xc0\x29\x01\xc0"


def wpd(body, password_checksum=0):
    """A WordPerfect 5.1 document."""
    return struct.pack("<4sI4BH2x", b"\xffWPC", 16, 1, 10, 0, 1, password_checksum) + body


def function(group, kind, data):
    length = struct.pack("<H", len(data) + 4)
    return bytes([group, kind]) + length + data + length + bytes([kind, group])


def footnote(text):
    return function(0xD6, 0, struct.pack("<BHB11x", 0, 1, 0) + text)


def header(text):
    return function(0xD5, 0, bytes(7) + b"\x01" + bytes(10) + text)


def table(*rows):
    count = len(rows[0])
    settings = struct.pack("<2BH20x", 0, 0, count) + struct.pack(f"<{count}H", *[2000] * count) + bytes(3 * count)
    parts = [function(0xD2, 0x0B, settings * 2)]
    for row in rows:
        parts.append(function(0xDC, 1, bytes(8)))
        parts += [function(0xDC, 0, bytes([0, at, 1, 1]) + bytes(7)) + cell for at, cell in enumerate(row)]
    return b"".join([*parts, function(0xDC, 2, bytes(4))])


@pytest.fixture
def parse(tmp_path):
    program("wpd2raw", "libwpd-tools")
    return lambda data: parse_bytes(WordPerfectParser(), tmp_path, data)


def test_a_typed_page_break_starts_a_section_and_each_has_the_header(parse):
    body = header(b"Smith v. Jones") + b"Caf" + E_ACUTE + SOFT_RETURN + b"(open)\ntext: two" + HARD_PAGE + b"three"
    result = parse(wpd(body))
    assert result.failure is None
    assert [(page.text, page.header, page.basis) for page in result.pages] == [
        ("Café (open)\ntext: two", "Smith v. Jones", "synthetic"),
        ("three", "Smith v. Jones", "synthetic"),
    ]


def test_a_footnote_follows_its_paragraph(parse):
    [page] = parse(wpd(b"As held" + footnote(b"See Smith") + b" before.\nNext")).pages
    assert list(page.blocks) == [Paragraph("As held before."), Note("See Smith", "footnote"), Paragraph("Next")]


def test_a_table_keeps_its_columns(parse):
    [page] = parse(wpd(table([b"Name", b"Debit", b"Credit"], [b"Acme", b"", b"500"]))).pages
    assert list(page.blocks) == [Table((("Name", "Debit", "Credit"), ("Acme", "", "500")))]


def test_a_document_with_a_password_is_encrypted(parse):
    assert parse(wpd(b"scrambled", password_checksum=0x1234)).failure.status == "encrypted"


def test_a_file_that_ends_before_its_text_is_not_called_empty(parse):
    assert parse(struct.pack("<4sI4BH2x", b"\xffWPC", 600, 1, 10, 0, 1, 0) + bytes(200)).failure is not None
