from uuid import UUID

import pytest

from connector.model import Limits
from connector.parsers.mail import MsgParser, PstParser
from connector.parsers.mail.mapi import PUBLIC_STRINGS
from tests.support.containers import members, parse_bytes, text_of
from tests.support.pst import ATTACHED_DATA, pst

SUBJECT, BODY, NAME, FILE_NAME = 0x0037, 0x1000, 0x3001, 0x3707
LOCATION, CATEGORIES = (UUID("00062002-0000-0000-c000-000000000046"), 0x8208), (PUBLIC_STRINGS, "Keywords")


def mail(subject, body="", **more):
    return {SUBJECT: subject, BODY: body, **more}


@pytest.fixture
def parse(tmp_path):
    return lambda data, **fields: parse_bytes(PstParser(), tmp_path, data, **fields)


@pytest.fixture
def read(tmp_path):
    return lambda data: parse_bytes(MsgParser(), tmp_path, data)


@pytest.mark.parametrize("offline", [False, True])
def test_each_item_is_a_member_under_the_path_of_its_folder(parse, offline):
    inbox = ("Inbox", [mail("\x01\x05Re: Budget"), ("2024/25", [mail("Счёт")]), ("Empty", [])])
    result = parse(pst([inbox, ("Sent", [mail(""), mail("View settings", node_type=0x08)])], offline=offline))
    assert result.failure is None
    assert [each.name for each in result.members] == [
        "Inbox/Re: Budget.msg",
        "Inbox/2024 25/Счёт.msg",
        "Sent/message.msg",
    ]


def test_a_message_keeps_its_people_its_body_and_its_attachments(parse, read):
    people = [{0x0C15: 1, NAME: "Ann", 0x39FE: "ann@example.org"}, {0x0C15: 2, NAME: "Bo", 0x39FE: "bo@example.org"}]
    files = [{FILE_NAME: "small.txt", ATTACHED_DATA: b"pears"}, {FILE_NAME: "large.txt", ATTACHED_DATA: b"figs " * 900}]
    item = mail("Budget", "word " * 400, recipients=people, attachments=files) | {0x0C1A: "Cy"}
    [(_, data)] = members(parse(pst([item])))
    assert text_of(read(data)).split("\n") == [
        *("From: Cy", "To: Ann <ann@example.org>", "Cc: Bo <bo@example.org>", "Subject: Budget"),
        *("Attachments: small.txt, large.txt", "", ("word " * 400).strip()),
    ]
    assert members(read(data)) == [("small.txt", b"pears"), ("large.txt", b"figs " * 900)]


def test_a_message_that_is_attached_to_another_keeps_its_own_attachment(parse, read):
    inner = mail("First", "apples", attachments=[{FILE_NAME: "a.txt", ATTACHED_DATA: b"plums"}])
    [(_, outer)] = members(parse(pst([mail("Fw: First", attachments=[{ATTACHED_DATA: inner}])])))
    [(name, data)] = members(read(outer))
    assert (name, members(read(data))) == ("First.msg", [("a.txt", b"plums")])
    assert text_of(read(data)).endswith("apples")


def test_named_properties_are_read_and_a_growing_file_leaves_an_item_the_same(parse, read):
    before = pst([mail("Meeting") | {0x8000: "Room 4", 0x8001: ["Red", "Blue"]}], [LOCATION, CATEGORIES])
    names = [(PUBLIC_STRINGS, "Other"), LOCATION, CATEGORIES]
    after = pst([mail("New") | {0x8000: "x"}, mail("Meeting") | {0x8001: "Room 4", 0x8002: ["Red", "Blue"]}], names)
    [(_, data)] = members(parse(before))
    assert text_of(read(data)) == "Subject: Meeting\nLocation: Room 4\nCategories: Red, Blue"
    assert members(parse(after))[1] == ("Meeting.msg", data)


def damaged_at(data, text):
    """With the heap that holds this text no longer marked as one."""
    at = data.rindex(b"\xec\xbc", 0, data.index(text.encode("utf-16-le")))
    return data[:at] + b"\0\0" + data[at + 2 :]


def test_a_damaged_item_is_reported_and_does_not_lose_the_others(parse):
    result = parse(damaged_at(pst([("Inbox", [mail("one"), mail("two"), mail("three")])]), "two"))
    assert [each.name for each in result.members] == ["Inbox/one.msg", "Inbox/three.msg"]
    assert result.failure.message.startswith("1 of its 3 files cannot be read: Inbox/item")


def test_a_damaged_attachment_is_reported_and_does_not_lose_its_message(parse, read):
    files = [{FILE_NAME: name, ATTACHED_DATA: b"x"} for name in ("bad.txt", "good.txt")]
    result = parse(damaged_at(pst([mail("Budget", attachments=files)]), "bad.txt"))
    assert "an attachment of Budget.msg (damaged)" in result.failure.message
    assert members(read(members(result)[0][1])) == [("good.txt", b"x")]


def test_a_file_that_is_cut_short_fails_with_a_remedy(parse):
    failure = parse(pst([mail("one")])[:1000]).failure
    assert (failure.status, failure.message) == ("failed", "the Outlook data file is damaged or incomplete")
    assert "ScanPST" in failure.remedy


def test_too_many_items_are_refused_before_any_is_unpacked(parse):
    result = parse(pst([mail(str(number)) for number in range(40)]), limits=Limits(max_members=39))
    assert (result.members, result.failure.status, result.failure.limits) == ((), "too_large", ("max_members",))
