import random
import stat
import struct
import zlib
from io import BytesIO
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_LZMA, ZIP_STORED, ZipFile, ZipInfo

import pytest
import pyzipper

from connector.model import MB, Limits
from connector.parsers.archive import ZipParser
from tests.support.containers import members, parse_bytes

FILES = [(f"dir/{letter}.txt", random.Random(letter).randbytes(2000).hex().encode()) for letter in "abc"]


class Pipe(BytesIO):
    """Written to this, an archive has each member's sizes after its data."""

    def seek(self, *_):
        raise OSError


def zipped(files=FILES, method=ZIP_DEFLATED, target=BytesIO):
    with ZipFile(buffer := target(), "w", method) as archive:
        for name, data in files:
            archive.writestr(name, data)
    return buffer.getvalue()


@pytest.fixture
def parse(tmp_path):
    return lambda data, charset=None, **fields: parse_bytes(ZipParser(charset), tmp_path, data, **fields)


@pytest.mark.parametrize("method", [ZIP_STORED, ZIP_DEFLATED, ZIP_BZIP2, ZIP_LZMA])
def test_an_archive_has_members_and_no_pages(parse, method):
    result = parse(zipped(method=method))
    assert (members(result), result.pages, result.failure) == (FILES, (), None)


def test_folders_links_and_litter_are_skipped_and_paths_stay_inside(parse):
    link = ZipInfo("link")
    link.create_system, link.external_attr = 3, stat.S_IFLNK << 16
    names = ["dir/", link, "__MACOSX/dir/._a", "dir/.DS_Store", "Thumbs.db", "../../up.txt", "/abs.txt", "a\\b.txt"]
    assert [m.name for m in parse(zipped((name, b"") for name in names)).members] == ["up.txt", "abs.txt", "a/b.txt"]


def named(stored, extra=b""):
    entry = ZipInfo("#" * len(stored))
    entry.extra = extra
    return zipped([(entry, b"")]).replace(entry.filename.encode(), stored)


@pytest.mark.parametrize(
    ("name", "charset"),
    [
        ("Größe.txt", "utf-8"),
        ("Präsentation März.ppt", "cp850"),
        ("договор аренды.doc", "cp866"),
        ("見積表.xls", "cp932"),
        ("合同文件.doc", "gbk"),
    ],
)
def test_a_name_in_an_unstated_charset_is_read(parse, name, charset):
    assert parse(named(name.encode(charset))).members[0].name == name


def test_the_charset_of_names_can_be_given_or_come_with_the_name(parse):
    assert parse(named("Ωμέγα.txt".encode("cp737")), "cp737").members[0].name == "Ωμέγα.txt"
    field = b"\1" + struct.pack("<I", zlib.crc32(b"___.txt")) + "Ωμέγα.txt".encode()
    assert parse(named(b"___.txt", struct.pack("<HH", 0x7075, len(field)) + field)).members[0].name == "Ωμέγα.txt"
    with pytest.raises(ValueError, match="unknown charset"):
        ZipParser("klingon")


@pytest.mark.parametrize("method", [ZIP_STORED, ZIP_DEFLATED, ZIP_BZIP2, ZIP_LZMA])
def test_one_bad_member_is_reported_and_does_not_lose_the_others(parse, method):
    data = bytearray(zipped(method=method))
    data[len(data) // 2] ^= 0xFF
    result = parse(data)
    assert members(result) == [FILES[0], FILES[2]]
    assert result.failure.message == "1 of its 3 files cannot be read: dir/b.txt (damaged)"


@pytest.mark.parametrize(("method", "target"), [(ZIP_STORED, BytesIO), (ZIP_DEFLATED, BytesIO), (ZIP_DEFLATED, Pipe)])
def test_a_truncated_archive_gives_its_whole_members_and_then_fails(parse, method, target):
    result = parse(zipped([("dir/", b""), *FILES], method, target)[:-1000])
    assert members(result) == FILES[:2]
    assert "incomplete" in result.failure.message


def with_aes(password):
    with pyzipper.AESZipFile(buffer := BytesIO(), "w", ZIP_DEFLATED, encryption=pyzipper.WZ_AES) as archive:
        archive.setpassword(password)
        archive.writestr(*FILES[0])
    return buffer.getvalue()


def with_zipcrypto(password):
    keys, (name, plain) = [0x12345678, 0x23456789, 0x34567890], FILES[0]

    def update(byte):
        keys[0] = zlib.crc32(bytes([byte]), keys[0] ^ 0xFFFFFFFF) ^ 0xFFFFFFFF
        keys[1] = ((keys[1] + (keys[0] & 0xFF)) * 134775813 + 1) & 0xFFFFFFFF
        keys[2] = zlib.crc32(bytes([keys[1] >> 24]), keys[2] ^ 0xFFFFFFFF) ^ 0xFFFFFFFF

    for byte in password:
        update(byte)
    cipher = bytearray()
    for byte in bytes(11) + bytes([zlib.crc32(plain) >> 24]) + plain:
        cipher.append(byte ^ ((keys[2] | 2) * ((keys[2] | 2) ^ 1) >> 8) & 0xFF)
        update(byte)
    with ZipFile(buffer := BytesIO(), "w") as archive:
        archive.writestr(name, cipher)
        entry = archive.getinfo(name)
        entry.flag_bits, entry.CRC, entry.file_size = 1, zlib.crc32(plain), len(plain)
    return buffer.getvalue()


@pytest.mark.parametrize(("encrypt", "wrong"), [(with_aes, 2), (with_zipcrypto, 1500)])
def test_an_encrypted_archive_is_tried_with_each_password(parse, encrypt, wrong):
    data, others = encrypt("sésame".encode("cp850")), tuple(map(str, range(wrong)))
    result = parse(data, passwords=(*others, "sésame"))
    assert (members(result), result.failure, result.metadata.get("encrypted")) == (FILES[:1], None, "true")
    result = parse(data, passwords=others)
    assert (result.members, result.failure.status) == ((), "encrypted")
    assert "parsing.passwords" in result.failure.remedy


@pytest.mark.parametrize("limits", [Limits(max_members=2), Limits(max_expanded_bytes=10_000)])
def test_an_archive_past_a_limit_is_refused_before_anything_is_unpacked(parse, limits):
    result = parse(zipped(), limits=limits)
    assert (result.members, result.failure.status) == ((), "too_large")


def test_a_count_of_millions_is_refused_before_the_directory_is_read(parse):
    end64 = struct.pack("<4sQ2H2I4Q", b"PK\6\6", 44, 45, 45, 0, 0, 10**7, 10**7, 0, 0)
    data = end64 + struct.pack("<4sIQI", b"PK\6\7", 0, 0, 1) + b"PK\5\6" + bytes(18)
    assert parse(data).failure.status == "too_large"


def test_skipped_members_of_a_truncated_archive_count_against_the_limit(parse):
    data = zipped([("__MACOSX/x", bytes(2 * MB))])[:-30]
    assert parse(data, limits=Limits(max_expanded_bytes=MB)).failure.status == "too_large"


def test_a_partly_encrypted_archive_gives_its_open_files_and_names_the_others(parse):
    with ZipFile(buffer := BytesIO(with_zipcrypto(b"secret")), "a") as archive:
        archive.writestr(*FILES[1])
    result = parse(buffer.getvalue())
    assert (members(result), result.failure.status) == (FILES[1:2], "encrypted")
    assert result.failure.message == "1 of its 2 files cannot be read: dir/a.txt (encrypted)"


def test_a_member_past_the_limit_costs_only_that_member(parse):
    limits, large = Limits(max_expanded_bytes=MB), ("zeros", bytes(2 * MB))
    result = parse(zipped([large, *FILES]), limits=limits)
    assert (members(result), result.failure.status) == (FILES, "failed")
    assert result.failure.message == "1 of its 4 files cannot be read: zeros (unpacks to over 1,048,576 bytes)"
    assert parse(zipped([large]), limits=limits).failure.status == "too_large"
