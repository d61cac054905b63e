import struct

import pytest

from connector.parsers.office.documents import RtfParser
from connector.parsers.office.documents.rtf_tokens import MOST_NESTING
from tests.support.office import emf, members, packager_data, picture, texts
from tests.support.parsing import run


def parse(tmp_path, body):
    (path := tmp_path / "text.rtf").write_bytes(rf"{{\rtf1\ansi {body}}}".encode("latin-1"))
    return run(RtfParser(), path)


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        (r"caf\'e9 \{a\\b\} non\_stop op\-tion\emdash x", "café {a\\b} non-stop option—x"),
        (r"\ansicpg1251 \'c4\'e0", "Да"),
        (r"{\fonttbl{\f0\fcharset238 A;}{\f1\fcharset128 B;}}{\f1 \'93\'fa\'95\\}\f0 \'e8", "日表č"),
        (r"{\fonttbl{\f3\fcharset161 A;}}\deff3 \'e1", "α"),
        (r"{\uc2\u26085\'93\'fa}\u26412?!\uc0\u955 x", "日本!λx"),
        ("one\r\ntwo\\\nthree", "onetwo\nthree"),
        (r"a{\*\unknown b{c}}d{\*\bkmkstart e}{\i\*\cs7 f}", "adf"),
        (r"a{\pict\bin3 }}{}b", "ab"),
        (r"{\upr{?}{\*\ud{\u955?}}}", "λ"),
        (r"a{\v b\v0 c}{\deleted d{\footnote e}}", "ac"),
        (r"{\listtext 1.\tab}first", "1.\tfirst"),
    ],
)
def test_text_is_what_a_reader_shows(tmp_path, body, shown):
    assert texts(parse(tmp_path, body)) == [shown]


@pytest.mark.parametrize(
    ("body", "pages"),
    [
        (r"{\info{\nofpages2}}a\page b", [("page", "saved")] * 2),
        (r"a\page\page b", [("page", "estimated")] * 3),
        (r"a\sect\sectd b", [("page", "estimated")] * 2),
        (r"a\sect\sectd\sbknone b", [("section", "synthetic")]),
        (r"{\info{\nofpages9}}a\page b", [("section", "synthetic")] * 2),
        (r"{\info{\nofpages1}}" + r"line\par " * 200, [("section", "synthetic")]),
    ],
)
def test_breaks_make_pages_only_if_they_can_be_all_there_are(tmp_path, body, pages):
    assert [(page.kind, page.basis) for page in parse(tmp_path, body).pages] == pages


def test_a_letterhead_without_a_body_is_still_found(tmp_path):
    assert [page.full_text for page in parse(tmp_path, r"{\header Acme\par}\par").pages] == ["Acme"]


def test_properties_are_metadata(tmp_path):
    body = (
        r"{\info{\upr{\title ?}{\*\ud{\title \u955?}}}{\author Ann}{\creatim\yr2020\mo2\dy3\hr4\min5}"
        r"{\revtim\yr0\mo0\dy0}{\printim\yr1601\mo1\dy1}}{\*\userprops{\propname Client}\proptype30{\staticval Acme}}x"
    )
    assert parse(tmp_path, body).metadata.as_dict() == {
        "title": ["λ"],
        "author": ["Ann"],
        "created": ["2020-02-03T04:05:00"],
        "custom:Client": ["Acme"],
    }


def test_an_inserted_file_and_a_pasted_scan_are_members(tmp_path):
    strings = (b"Package\0", b"", b"", packager_data("a.txt", b"inside"))
    data = struct.pack("<II", 0x501, 2) + b"".join(struct.pack("<I", len(string)) + string for string in strings)
    scan = rf"{{\pict\pngblip {picture(900).hex()}}}"
    body = rf"{{\object\objemb{{\*\objdata {data.hex()}}}}}{{\*\shppict{scan}}}{{\nonshppict{scan}}}"
    assert members(parse(tmp_path, body)) == {"a.txt": b"inside", "image1.png": picture(900)}


def test_a_file_that_is_cut_short_keeps_its_text_and_says_so(tmp_path):
    result = parse(tmp_path, r"kept\par{\b{\i also")
    assert [page.text for page in result.pages] == ["kept\nalso"]
    assert "incomplete" in result.failure.message


def test_nesting_past_the_limit_is_refused(tmp_path):
    assert parse(tmp_path, "{" * (MOST_NESTING + 1)).failure.status == "too_large"


def test_the_text_that_a_metafile_draws_follows_its_paragraph(tmp_path):
    assert texts(parse(tmp_path, rf"see{{\pict\emfblip {emf((0, 0, 'drawn')).hex()}}}\par next")) == [
        "see\ndrawn\nnext"
    ]
