import bz2
import gzip
import io
import lzma
import random
import sqlite3
import sys
import tarfile
import zipfile
from pathlib import Path

import docx
import openpyxl
import pytest
from msoffcrypto.format.ooxml import OOXMLFile
from PIL import Image

from connector.media.detect import detect
from connector.media.known import BINARY, DOCX, PROTECTED_OOXML, XLSX
from connector.media.settings import TypeSettings
from connector.media.tree import MediaTypes
from tests.support.texts import PARAGRAPHS

TYPES = MediaTypes()
PDF = b"%PDF-1.7\n1 0 obj\n<<>>\nendobj\n"
MAIL = "Received: by mail.example.org\nFrom: a@example.org\nSubject: Hello\n\nBody\n"
MEMO = "From: Sales <sales@example.org>\nTo: Everyone\nSubject: Lunch\n\nIt is at noon.\n"
ODT = "application/vnd.oasis.opendocument.text"


@pytest.fixture
def type_of(tmp_path):
    def find(content, name="file", types=TYPES):
        (tmp_path / "bytes").write_bytes(content.encode() if isinstance(content, str) else content)
        return detect(tmp_path / "bytes", name, types)

    return find


def saved(save, **options):
    buffer = io.BytesIO()
    save(buffer, **options)
    return buffer.getvalue()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def package(main_type):
    return zipped({"[Content_Types].xml": f'<Types><Override ContentType="{main_type}"/></Types>'})


def protected_workbook():
    locked = io.BytesIO()
    OOXMLFile(io.BytesIO(saved(openpyxl.Workbook().save))).encrypt("secret", locked)
    return locked.getvalue()


PROTECTED = protected_workbook()


def compound(stream):
    """An OLE file with this stream at its root. A directory entry starts with 64 bytes of name, then their count."""
    at, name = PROTECTED.index("EncryptedPackage".encode("utf-16-le")), f"{stream}\0".encode("utf-16-le")
    return PROTECTED[:at] + name.ljust(64, b"\0") + len(name).to_bytes(2, "little") + PROTECTED[at + 66 :]


BY_CONTENT = [
    (compound("WordDocument"), "application/msword"),
    (compound("WORKBOOK"), "application/vnd.ms-excel"),
    (compound("PowerPoint Document"), "application/vnd.ms-powerpoint"),
    (compound("__properties_version1.0"), "application/vnd.ms-outlook"),
    (compound("VisioDocument"), "application/vnd.visio"),
    (PDF, "application/pdf"),
    (r"{\rtf1 words}", "application/rtf"),
    (saved(docx.Document().save), DOCX),
    (saved(openpyxl.Workbook().save), XLSX),
    (package("application/vnd.ms-excel.sheet.macroEnabled.main+xml"), "application/vnd.ms-excel.sheet.macroenabled.12"),
    (package("application/vnd.ms-visio.drawing.main+xml"), "application/vnd.ms-visio.drawing"),
    (
        package("application/vnd.ms-excel.sheet.binary.macroEnabled.main"),
        "application/vnd.ms-excel.sheet.binary.macroenabled.12",
    ),
    (zipped({"content.xml": "", "mimetype": ODT}), ODT),
    (zipped({"mimetype": "application/epub+zip\n"}), "application/epub+zip"),
    (zipped({"notes.txt": "words"}), "application/zip"),
    (gzip.compress(b"words"), "application/gzip"),
    (bz2.compress(b"words"), "application/x-bzip2"),
    (lzma.compress(b"words"), "application/x-xz"),
    (tarfile.TarInfo("notes.txt").tobuf() + bytes(1024), "application/x-tar"),
    *((saved(Image.new("RGB", (9, 9)).save, format=kind), f"image/{kind}") for kind in ("png", "jpeg", "tiff", "bmp")),
    (MAIL, "message/rfc822"),
    (f"{len(MAIL):<10}\n{MAIL}<plist/>", "message/x-emlx"),
    (f"From a@example.org Mon Jan  5 10:00:00 2026\n{MAIL}", "application/mbox"),
    ("From: <Saved by Blink>\nMIME-Version: 1.0\nContent-Type: multipart/related;\n\n", "multipart/related"),
    ("<!-- saved -->\n<!DOCTYPE html><p>words", "text/html"),
    ("<HTML><table><tr><td>1".encode("utf-16"), "text/html"),
    ('<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"/>', "application/xhtml+xml"),
    ('\n<?xml version="1.0"?><a>broken', "application/xml"),
    (
        '<?xml version="1.0"?><!DOCTYPE concept [<!ENTITY a ">">]><concept id="a"/>',
        "application/dita+xml;format=concept",
    ),
    ('<?xml version="1.0"?><a:feed xmlns:a="http://www.w3.org/2005/Atom"/>', "application/atom+xml"),
    (f'<?xml version="1.0"?><office:document office:mimetype="{ODT}"/>', ODT.replace("text", "flat.text")),
]


@pytest.mark.parametrize(("content", "expected"), BY_CONTENT, ids=[expected for _, expected in BY_CONTENT])
def test_content_decides_whatever_the_name(type_of, content, expected):
    assert {type_of(content, name) for name in ("file", "file.txt", "file.pdf", "file.xls", "file.docx")} == {expected}


@pytest.mark.parametrize(
    ("content", "name", "expected"),
    [
        ("a,b\n1,2\n", "Table.CSV", "text/csv"),
        ('<p align="center">Logo</p>\n\n# Title\n', "README.md", "text/markdown"),
        ("// settings\n{}", "a.json", "application/json"),
        ('{"a": 1}', "export", "application/json"),
        ("only words", "a.html", "text/html"),
        ("only words", "a.xml", "text/plain"),
        ("only words", "a.doc", "text/plain"),
        ("<a><b>1</b></a>", "a.xml", "application/xml"),
        ("<anna> hello\n<ben> hi\n", "chat", "text/plain"),
        (MEMO, "a.eml", "message/rfc822"),
        (MEMO, "a.txt", "text/plain"),
        (f"2026\n{MEMO}", "a.txt", "text/plain"),
        (f"From - Mon Jan  5 10:00:00 2026\n{MAIL}", "a.eml", "message/rfc822"),
        (zipped({"doc.kml": ""}), "a.kmz", "application/vnd.google-earth.kmz"),
        (b"", "a.pdf", "application/pdf"),
        (b"HTTP/1.1 200 OK\r\n\r\n" + PDF, "download", "application/pdf"),
    ],
)
def test_the_name_chooses_where_content_cannot(type_of, content, name, expected):
    assert type_of(content, name) == expected


@pytest.mark.parametrize(
    "start",
    [
        "import duties rose\nclass sizes fell",
        "From here on",
        "BM",
        "MZ",
        "ID3",
        "GIF89a",
        "P1 2 3",
        "#include",
        "Article",
    ],
)
def test_prose_is_text_whatever_its_first_word(type_of, start):
    assert type_of(f"{start} is how this note begins.\nIt goes on.\n") == "text/plain"


@pytest.mark.parametrize("language", ["French", "Russian", "Japanese", "Thai"])
def test_text_is_text_in_any_charset(type_of, language):
    charsets, paragraph = PARAGRAPHS[language]
    for charset in (*charsets, "utf-8", "utf-8-sig", "utf-16", "utf-32"):
        assert type_of(paragraph.encode(charset), "a.txt") == "text/plain", charset


@pytest.mark.parametrize("charset", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_a_byte_order_mark_is_text(type_of, charset):
    assert type_of(PARAGRAPHS["Russian"][1].encode(charset), "a.txt") == "text/plain"


def test_a_log_with_stray_control_characters_and_padding_is_text(type_of):
    assert type_of(b"started the job\x00 and \x1b[1mfinished\x1b[0m it\n" * 9 + bytes(500)) == "text/plain"


@pytest.mark.parametrize(("name", "expected"), [("a.pdf", "application/pdf"), ("a.docx", DOCX)])
def test_arbitrary_bytes_go_to_the_parser_that_their_name_asks_for(type_of, name, expected):
    chance = random.Random(3)
    contents = [chance.randbytes(size) for size in (12, 40, 165, 5000) for _ in range(25)]
    assert {type_of(content, name) for content in (*contents, b"\xff" * 900, bytes(900), b"\xeb\x3c\x00\x01")} == {
        expected
    }


def test_arbitrary_bytes_named_as_text_are_not_text(type_of):
    assert type_of(b"\0\1" + random.Random(3).randbytes(5000), "a.txt") == BINARY


def test_a_truncated_package_keeps_the_type_of_its_name(type_of):
    assert type_of(saved(docx.Document().save)[:3000], "a.docx") == DOCX


def test_a_protected_package_has_the_type_of_its_name(type_of):
    assert [type_of(PROTECTED, name) for name in ("a.xlsx", "a")] == [XLSX, PROTECTED_OOXML]


def test_a_database_is_found_through_a_link(tmp_path):
    database = sqlite3.connect(tmp_path / "data")
    database.execute("create table t (a)")
    database.close()
    (tmp_path / "link").symlink_to(tmp_path / "data")
    assert detect(tmp_path / "link", "link", TYPES) == "application/x-sqlite3"


def test_a_program_is_an_executable():
    assert {"application/x-elf", "application/x-mach-o"} & {*TYPES.lineage(detect(Path(sys.executable), "a", TYPES))}


def test_the_users_types_are_found_by_magic_root_or_name(type_of):
    types = MediaTypes(
        [
            TypeSettings(name="application/x-scan", magic=("0xCAFE01", "SCAN"), magic_offset=2),
            TypeSettings(name="application/x-order+xml", xml_roots=("{urn:acme}order",)),
            TypeSettings(name="text/x-minutes", patterns=("minutes-*",)),
            TypeSettings(name="application/x-acme", extensions=("acme",)),
        ]
    )
    assert type_of(b"\0\0\xca\xfe\x01", types=types) == type_of("..SCAN", types=types) == "application/x-scan"
    assert type_of('<order xmlns="urn:acme"/>', "a.xml", types) == "application/x-order+xml"
    assert type_of('<order xmlns="urn:other"/>', "a.xml", types) == "application/xml"
    assert type_of("some words", "minutes-1.txt", types) == "text/x-minutes"
    assert type_of(PDF, "minutes-1.txt", types) == "application/pdf"
    assert type_of("words", "a.acme", types) == type_of(b"\0\1\2", "a.acme", types) == "application/x-acme"
