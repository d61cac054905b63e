import struct
from datetime import UTC, datetime
from uuid import UUID

import compressed_rtf
import pytest

from connector.parsers.mail import MsgParser
from connector.parsers.office.ole.writer import compound_file
from tests.support.containers import members, parse_bytes, text_of

CLASS, SUBJECT, BODY, RTF, HTML = 0x001A, 0x0037, 0x1000, 0x1009, 0x1013
NOON = datetime(2026, 3, 3, 12, tzinfo=UTC)


class Ansi(bytes):
    """An 8-bit string."""


def item(properties, header=32, recipients=(), attachments=()):
    storage, rows = {}, bytes(header)
    for number, value in properties.items():
        if isinstance(value, datetime):
            ticks = int((value - datetime(1601, 1, 1, tzinfo=UTC)).total_seconds()) * 10**7
            rows += struct.pack("<HH4xQ", 0x40, number, ticks)
        elif isinstance(value, int):
            rows += struct.pack("<HH4xQ", 3, number, value)
        elif isinstance(value, list):
            storage |= {f"__substg1.0_{number:04X}101F-{n:08X}": v.encode("utf-16-le") for n, v in enumerate(value)}
        else:
            kind = {str: "001F", Ansi: "001E", bytes: "0102", dict: "000D"}[type(value)]
            storage[f"__substg1.0_{number:04X}{kind}"] = value.encode("utf-16-le") if kind == "001F" else value
    for kind, children in (("recip", recipients), ("attach", attachments)):
        storage |= {f"__{kind}_version1.0_#{n:08X}": item(child, 8) for n, child in enumerate(children)}
    return storage | {"__properties_version1.0": rows}


def names(digit, *numbers):
    """These properties of one set get the numbers from 0x8000, and Keywords the one after them."""
    entries = b"".join(struct.pack("<IHH", number, 3 << 1, index) for index, number in enumerate(numbers))
    table = {
        2: UUID(f"0006200{digit}-0000-0000-c000-000000000046").bytes_le,
        3: entries + struct.pack("<IHH", 0, 2 << 1 | 1, len(numbers)),
        4: struct.pack("<I", 16) + "Keywords".encode("utf-16-le"),
    }
    return {"__nameid_version1.0": item(table)}


@pytest.fixture
def parse(tmp_path):
    return lambda storage: parse_bytes(MsgParser(), tmp_path, compound_file(storage))


def test_a_message_shows_its_people_by_their_internet_addresses(parse):
    sender = {0x0C1A: "Zoë", 0x0C1F: "/O=CORP/CN=ZOE", 0x5D01: "zoe@example.org", 0x0039: NOON}
    people = [{0x3001: "Bob", 0x3003: "bob@example.org", 0x0C15: 1}, {0x3001: "Cy", 0x3003: "/O=CORP", 0x0C15: 2}]
    result = parse(item({SUBJECT: "Budget", BODY: "Hello\r\n\0"} | sender, recipients=people))
    assert text_of(result) == (
        "From: Zoë <zoe@example.org>\nTo: Bob <bob@example.org>\nCc: Cy\nDate: Tue, 03 Mar 2026 12:00:00 +0000\n"
        "Subject: Budget\n\nHello"
    )
    assert result.metadata.get("created") == NOON.isoformat()


def rtf(source):
    return {RTF: compressed_rtf.compress(source, compressed=True)}


@pytest.mark.parametrize(
    "properties",
    [
        {HTML: "<p>Счёт</p>".encode("koi8-r"), 0x3FDE: 20866},
        {HTML: "<p>Счёт</p>", BODY: "Счёт"},
        rtf(rb"{\rtf1\ansi\ansicpg1251 \'d1\'f7\'b8\'f2}"),
        rtf(rb"{\rtf1\ansi\ansicpg1251\fromhtml1{\*\htmltag64 <p>}\htmlrtf{\htmlrtf0 \'d1\'f7\'b8\'f2}}"),
        {BODY: Ansi("Счёт".encode("cp1251")), 0x3FFD: 1251},
        {BODY: Ansi("Счёт".encode("cp1251")), 0x3FF1: 0x0419, 0x3FDE: 1252},
        {BODY: Ansi("Счёт".encode("cp1251")), 0x3FDE: 20866},
    ],
)
def test_a_body_is_read_once_in_any_form_and_code_page(parse, properties):
    assert text_of(parse(item(properties))) == "Счёт"


def test_a_damaged_body_costs_neither_headers_nor_attachments(parse):
    result = parse(item({SUBJECT: "Budget", RTF: b"x" * 40}, attachments=[{0x3707: "a.txt", 0x3701: b"a"}]))
    assert (result.pages[0].heading, members(result)) == ("Budget", [("a.txt", b"a")])
    assert "damaged" in result.failure.message


def test_an_embedded_message_is_a_whole_file_with_its_own_attachments(parse, tmp_path):
    files = [{0x3707: "long name.bin", 0x3704: "LONGNA~1.BIN", 0x3701: bytes(9000)}]
    inner = item({SUBJECT: "Inner", 0x0039: NOON, 0x8000: "Room 4"}, 24, attachments=files)
    [(name, data)] = members(parse(item({SUBJECT: "Outer"}, attachments=[{0x3701: inner}]) | names(2, 0x8208)))
    result = parse_bytes(MsgParser(), tmp_path, data)
    assert (name, members(result)) == ("Inner.msg", [("long name.bin", bytes(9000))])
    assert "12:00:00 +0000\nSubject: Inner\nLocation: Room 4" in text_of(result)


def test_an_appointment_shows_its_place_time_and_categories(parse):
    result = parse(item({0x8000: "Room 4", 0x8001: NOON, 0x8002: ["Red", "Travel"]}) | names(2, 0x8208, 0x820D))
    assert text_of(result) == "Location: Room 4\nCategories: Red, Travel\nStart: Tue, 03 Mar 2026 12:00:00 +0000"
    assert result.metadata.get_all("keywords") == ["Red", "Travel"]


def test_a_task_shows_only_the_dates_that_are_set(parse):
    task = item({0x8000: datetime(4501, 1, 1, tzinfo=UTC), 0x8001: NOON}) | names(3, 0x8104, 0x8105)
    assert text_of(parse(task)) == "Due date: 2026-03-03"


def test_a_contact_shows_its_card(parse):
    card = {CLASS: "IPM.Contact", 0x3001: "Zoë", 0x3A16: "Acme", 0x3A08: "111", 0x3A1C: "222", 0x8000: "z@example.org"}
    assert (
        text_of(parse(item(card) | names(4, 0x8083)))
        == "Name: Zoë\nCompany: Acme\nE-mail: z@example.org\nPhone: 111; 222"
    )


def test_a_signed_message_shows_what_was_signed(parse):
    signed = b"Content-Type: multipart/signed; boundary=b\r\n\r\n--b\r\n\r\nsigned words\r\n--b--\r\n"
    result = parse(item({CLASS: "IPM.Note.SMIME.MultipartSigned"}, attachments=[{0x3701: signed}]))
    assert (text_of(result), result.members) == ("signed words", ())


@pytest.mark.parametrize("data", [b"not a compound file" * 100, compound_file({"WordDocument": b"x"})])
def test_what_is_no_outlook_item_fails_with_a_remedy(tmp_path, data):
    assert "restore it" in parse_bytes(MsgParser(), tmp_path, data).failure.remedy


def test_a_message_that_is_cut_short_is_not_taken_for_whole(tmp_path):
    data = compound_file(item({SUBJECT: "Budget"}, attachments=[{0x3701: bytes(50_000)}]))
    for length in (600, len(data) // 2, len(data) - 1500):
        assert parse_bytes(MsgParser(), tmp_path, data[:length]).failure


def test_a_document_placed_in_the_body_is_a_member(parse):
    result = parse(item({}, attachments=[{0x3001: "Plan", 0x3701: {"CONTENTS": b"%PDF-1.7"}}]))
    assert members(result) == [("Plan.pdf", b"%PDF-1.7")]


def test_winmail_dat_gives_its_body_and_attachments_even_when_cut_short(tmp_path):
    def attribute(level, number, value):
        return struct.pack("<BHHI", level, number, 6, len(value)) + value + struct.pack("<H", sum(value) & 0xFFFF)

    def text(number, value):
        return struct.pack("<IHHII", 1, 0x1E, number, 1, len(value)) + value + bytes(-len(value) % 4)

    data = b"\x78\x9f\x3e\x22\0\0" + attribute(1, 0x9007, struct.pack("<Q", 1251))
    data += attribute(1, 0x9003, text(BODY, "Счёт".encode("cp1251")))
    for name in (b"first.txt", b"second.txt"):
        data += attribute(2, 0x9002, bytes(14)) + attribute(2, 0x9005, text(0x3707, name)) + attribute(2, 0x800F, name)
    result = parse_bytes(MsgParser(), tmp_path, data)
    assert text_of(result) == "Attachments: first.txt, second.txt\n\nСчёт"
    result = parse_bytes(MsgParser(), tmp_path, data[:-5])
    assert members(result) == [("first.txt", b"first.txt")]
    assert "incomplete" in result.failure.message
