import bz2
import gzip
import lzma
import random
import tarfile
from io import BytesIO

import pytest

from connector.model import MB, Limits
from connector.parsers.archive import CompressedParser, TarParser, streams
from connector.parsers.archive.streams import zstd
from tests.support.containers import members, parse_bytes

FILES = [(f"dir/{letter}.txt", random.Random(letter).randbytes(5120)) for letter in "abc"]
STEP = 512 + 5120


def tarred(files=FILES, **options):
    with tarfile.open(fileobj=(buffer := BytesIO()), mode="w", **options) as archive:
        for name, data in files:
            entry = tarfile.TarInfo(name)
            entry.size = len(data) if isinstance(data, bytes) else 0
            entry.type = tarfile.REGTYPE if isinstance(data, bytes) else data.encode()
            archive.addfile(entry, BytesIO(data) if entry.size else None)
    return buffer.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zstd.compress])
def test_a_compressed_tar_shows_its_files_directly(tmp_path, pack):
    result = parse_bytes(CompressedParser(), tmp_path, pack(tarred()), "a.tar.gz")
    assert (members(result), result.pages, result.failure) == (FILES, (), None)


@pytest.mark.parametrize(("name", "inner"), [("log.txt.GZ", "log.txt"), ("a.svgz", "a.svg"), ("a.log", "a.log")])
def test_a_compressed_file_is_one_member_without_the_suffix(tmp_path, name, inner):
    result = parse_bytes(CompressedParser(), tmp_path, gzip.compress(b"one ") + gzip.compress(b"two") + b"junk", name)
    assert (members(result), result.failure) == ([(inner, b"one two")], None)


def test_links_devices_and_system_files_are_skipped(tmp_path):
    others = [(f"entry{kind}", kind) for kind in "123456"]
    result = parse_bytes(TarParser(), tmp_path, tarred([*others, ("./._a", b"x"), ("./a", b"x"), ("empty", b"")]))
    assert (members(result), result.failure) == ([("a", b"x"), ("empty", b"")], None)


@pytest.mark.parametrize("charset", ["utf-8", "cp1251"])
def test_long_and_legacy_names_are_read(tmp_path, charset):
    files = [("договоры аренды/" * 9 + "счёт на оплату.txt", b"x")]
    data = tarred(files, format=tarfile.GNU_FORMAT, encoding=charset)
    assert members(parse_bytes(TarParser(), tmp_path, data)) == files


def test_an_empty_tar_is_no_failure(tmp_path):
    assert parse_bytes(TarParser(), tmp_path, tarred([])).failure is None


@pytest.mark.parametrize("length", [2 * STEP, 2 * STEP + 100, 2 * STEP + 2000])
def test_a_truncated_tar_gives_its_whole_members_and_then_fails(tmp_path, length):
    result = parse_bytes(TarParser(), tmp_path, tarred()[:length])
    assert members(result) == FILES[:2]
    assert "incomplete" in result.failure.message


def test_a_truncated_gzip_gives_what_it_has_and_then_fails(tmp_path):
    result = parse_bytes(CompressedParser(), tmp_path, gzip.compress(tarred())[:-2000])
    assert (members(result), result.failure.status) == (FILES[:2], "failed")
    result = parse_bytes(CompressedParser(), tmp_path, gzip.compress(FILES[0][1], 0)[:3015])
    assert (members(result), result.failure.status) == ([("file", FILES[0][1][:3000])], "failed")


def test_a_wrong_checksum_after_the_last_member_is_reported(tmp_path):
    data = bytearray(gzip.compress(tarred()))
    data[-6] ^= 1
    assert "CRC" in parse_bytes(CompressedParser(), tmp_path, data).failure.message


def test_a_damaged_header_is_reported_and_does_not_lose_the_later_members(tmp_path):
    data = bytearray(tarred())
    data[STEP] ^= 1
    result = parse_bytes(TarParser(), tmp_path, data)
    assert members(result) == [FILES[0], FILES[2]]
    assert f"byte {STEP:,}" in result.failure.message


@pytest.mark.parametrize(
    "make",
    [
        lambda: bytes(2 * MB),
        lambda: tarred([("big", bytes(2 * MB))]),
        lambda: tarred([(".DS_Store", bytes(2 * MB))]),
        lambda: tarred([("a", b"x")] * 11),
        lambda: tarred([("folder", "5")] * 21),
        lambda: tarred([("n" * 17 * MB, b"")]),
    ],
)
def test_an_archive_past_a_limit_is_refused(tmp_path, make):
    limits = Limits(max_members=10, max_expanded_bytes=MB)
    assert (
        parse_bytes(CompressedParser(), tmp_path, gzip.compress(make(), 1), limits=limits).failure.status == "too_large"
    )


def test_zstd_frames_follow_each_other_and_may_start_with_one_to_skip(tmp_path):
    data = b"\x50\x2a\x4d\x18\4\0\0\0size" + zstd.compress(b"one ") + zstd.compress(b"two")
    result = parse_bytes(CompressedParser(), tmp_path, data, "log.txt.zst")
    assert (members(result), result.failure) == ([("log.txt", b"one two")], None)


def test_zstd_with_a_long_window_is_read(tmp_path):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 28})
    data = packer.compress(b"words") + packer.flush()
    assert members(parse_bytes(CompressedParser(), tmp_path, data, "a.zst")) == [("a", b"words")]


def test_a_truncated_zstd_file_fails(tmp_path):
    assert "incomplete" in parse_bytes(CompressedParser(), tmp_path, zstd.compress(tarred())[:-100]).failure.message


@pytest.mark.parametrize(("parser", "pack"), [(TarParser(), bytes), (CompressedParser(), gzip.compress)])
@pytest.mark.parametrize(("count", "unpacked", "status"), [(50, 50, None), (51, 4, "too_large")])
def test_a_tar_with_many_members_is_counted_first(tmp_path, monkeypatch, parser, pack, count, unpacked, status):
    monkeypatch.setattr(streams, "_COUNT_FROM", 5)
    data = pack(tarred([(str(number), b"x") for number in range(count)]))
    result = parse_bytes(parser, tmp_path, data, limits=Limits(max_members=50))
    assert (len(result.members), result.failure and result.failure.status) == (unpacked, status)
