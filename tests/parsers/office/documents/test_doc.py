import struct

import olefile

from connector.parsers.office.documents import DocParser
from connector.parsers.office.ole.writer import compound_file
from tests.support.office import members, packager_storage, picture, texts
from tests.support.parsing import run

START = 0x400


def word_6(text):
    header = struct.pack("<HH20xII20xI", 0xA5DC, 101, START, START + len(text), len(text))
    return header.ljust(START, b"\0") + text


def word_97(stored, pieces):
    """`pieces` are (offset in `stored`, characters, whether each is one byte), in reading order."""
    bounds, items = [0], b""
    for offset, length, narrow in pieces:
        bounds.append(bounds[-1] + length)
        items += struct.pack("<2xI2x", (START + offset) * 2 | 1 << 30 if narrow else START + offset)
    plex = struct.pack(f"<{len(bounds)}I", *bounds) + items
    table = b"\2" + struct.pack("<I", len(plex)) + plex
    header = bytearray(struct.pack("<HH72xI", 0xA5EC, 193, bounds[-1]).ljust(START, b"\0"))
    struct.pack_into("<II", header, 0x1A2, 0, len(table))
    return {"WordDocument": bytes(header) + stored, "0Table": table}


def parse(tmp_path, streams):
    (path := tmp_path / "letter.doc").write_bytes(compound_file(streams))
    return run(DocParser(), path)


def test_a_word_6_file_is_read_without_its_field_instructions(tmp_path):
    text = b"Caf\xe9 \x13 IF \x13 REF a \x14b\x15 \x14open\x15 non\x1estop op\x1ftion\r"
    assert texts(parse(tmp_path, {"WordDocument": word_6(text)})) == ["Café open non-stop option"]


def test_a_fast_saved_file_shows_its_pieces_in_order_and_not_what_was_removed(tmp_path):
    stored = b"Dear REMOVED friend\r" + "добрый ".encode("utf-16-le")
    streams = word_97(stored, [(0, 5, True), (20, 7, False), (13, 7, True)])
    assert texts(parse(tmp_path, streams)) == ["Dear добрый friend"]


def test_inserted_files_and_a_pasted_scan_are_members(tmp_path):
    pool = {"_1": packager_storage("a.txt", b"inside"), "_2": {"WordDocument": b"inner"}, "_3": {"\x01Ole": b"control"}}
    blip = struct.pack("<HHI17x", 0x6E00, 0xF01E, 17 + len(picture(900))) + picture(900)
    found = members(parse(tmp_path, {"WordDocument": word_6(b"\x01\r"), "ObjectPool": pool, "Data": blip}))
    with olefile.OleFileIO(found.pop("oleObject2.doc")) as inner:
        assert inner.openstream("WordDocument").read() == b"inner"
    assert found == {"a.txt": b"inside", "image1.png": picture(900)}


def test_text_that_is_cut_short_is_reported(tmp_path):
    assert "damaged" in parse(tmp_path, word_97(b"short", [(0, 500, True)])).failure.message
