import locale
import random

import pytest

from connector.model import MB, Limits
from connector.parsers.archive import LibarchiveParser
from tests.support.archives import rar4, rar5, seven_zip
from tests.support.containers import members, parse_bytes

FILES = [(f"dir/{letter}.txt", random.Random(letter).randbytes(100_000)) for letter in "abc"]

every_format = pytest.mark.parametrize("pack", [seven_zip, rar4, rar5])


def stored_seven_zip(files):
    return seven_zip(files, "compression=store")


@pytest.fixture
def parse(tmp_path):
    return lambda data, **fields: parse_bytes(LibarchiveParser(), tmp_path, data, **fields)


@every_format
def test_files_are_members_and_folders_and_system_files_are_not(parse, pack):
    result = parse(pack([("dir", None), *FILES, ("dir/.DS_Store", b"x"), ("../up.txt", b"up"), ("empty", b"")]))
    assert (members(result), result.pages, result.failure) == ([*FILES, ("up.txt", b"up"), ("empty", b"")], (), None)


@every_format
def test_names_in_any_script_are_read_whatever_the_locale(parse, pack):
    files = [("Größe/договор 見積.txt", b"x")]
    data, before = pack(files), locale.setlocale(locale.LC_CTYPE)
    locale.setlocale(locale.LC_CTYPE, "C")
    try:
        assert members(parse(data)) == files
    finally:
        locale.setlocale(locale.LC_CTYPE, before)


@pytest.mark.parametrize("pack", [stored_seven_zip, rar4, rar5])
def test_a_member_with_a_wrong_checksum_is_reported_and_not_handed_over(parse, pack):
    data = bytearray(pack(FILES))
    data[len(data) // 2] ^= 0xFF
    result = parse(data)
    assert members(result) == [FILES[0], FILES[2]]
    assert result.failure.message == "1 of its 3 files cannot be read: dir/b.txt (damaged or incomplete)"


@pytest.mark.parametrize(("pack", "whole"), [(seven_zip, 0), (rar4, 2), (rar5, 2)])
def test_a_truncated_archive_gives_its_whole_members_and_then_fails(parse, pack, whole):
    result = parse(pack(FILES)[:-1000])
    assert (members(result), result.failure.status) == (FILES[:whole], "failed")
    assert "incomplete" in result.failure.message


@pytest.mark.parametrize("pack", [rar4, rar5])
def test_an_encrypted_archive_says_that_no_password_opens_it(parse, pack):
    result = parse(pack(FILES, encrypted=True), passwords=("secret",))
    assert (result.members, result.failure.status) == ((), "encrypted")
    assert "pack it again as ZIP" in result.failure.remedy


@every_format
@pytest.mark.parametrize("limits", [Limits(max_members=2), Limits(max_expanded_bytes=250_000)])
def test_an_archive_past_a_limit_is_refused_before_anything_is_unpacked(parse, pack, limits):
    result = parse(pack(FILES), limits=limits)
    assert (result.members, result.failure.status) == ((), "too_large")


@every_format
def test_a_member_past_the_limit_costs_only_that_member(parse, pack):
    result = parse(pack([FILES[0], ("zeros", bytes(2 * MB)), FILES[1]]), limits=Limits(max_expanded_bytes=MB))
    assert members(result) == FILES[:2]
    assert result.failure.message == "1 of its 3 files cannot be read: zeros (unpacks to over 1,048,576 bytes)"
    assert "max_expanded_bytes" in result.failure.limits


def test_an_archive_whose_list_breaks_off_says_so_beside_its_unread_members(parse):
    data = rar4(FILES, encrypted=True)
    failure = parse(data[: data.index(b"dir/c.txt")]).failure
    assert failure.message.startswith("2 of its 2 files")
    assert failure.message.endswith("any further files cannot be listed")
