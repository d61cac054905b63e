import struct

import pytest

from connector.content.metadata import Metadata
from connector.errors import ParseError
from connector.parsers.base import Input
from connector.parsers.office.ole.compound import open_ole
from connector.parsers.office.ole.writer import compound_file


def section(values):
    places, data = b"", b""
    for number, value in values.items():
        places += struct.pack("<II", number, 8 + 8 * len(values) + len(data))
        data += value + bytes(-len(value) % 4)
    return struct.pack("<II", 8 + len(places + data), len(values)) + places + data


def property_sets(*sections):
    header, start = struct.pack("<H22xI", 0xFFFE, len(sections)), 28 + 20 * len(sections)
    for each in sections:
        header += struct.pack("<16xI", start)
        start += len(each)
    return header + b"".join(sections)


def code_page(number):
    return struct.pack("<II", 2, number)


def string(text, encoding):
    data = f"{text}\0".encode(encoding)
    return struct.pack("<II", 30, len(data)) + data


def properties(tmp_path, streams):
    (path := tmp_path / "file.doc").write_bytes(compound_file(streams))
    metadata = Metadata()
    with open_ole(Input(path), metadata, lambda ole: False):
        return metadata.as_dict()


@pytest.mark.parametrize(("page", "encoding"), [(1251, "cp1251"), (65001, "utf-8"), (1200, "utf-16-le")])
def test_properties_are_read_in_their_code_page(tmp_path, page, encoding):
    values = {
        1: code_page(page),
        2: string("Отчёт", encoding),
        4: string("Ann; Bo", encoding),
        11: struct.pack("<IQ", 64, 0),
        12: struct.pack("<IQ", 64, 132223104000000000),
    }
    assert properties(tmp_path, {"\x05SummaryInformation": property_sets(section(values))}) == {
        "title": ["Отчёт"],
        "author": ["Ann", "Bo"],
        "created": ["2020-01-01T00:00:00+00:00"],
    }


def test_custom_properties_keep_their_names(tmp_path):
    names = struct.pack("<III", 1, 2, 7) + b"Client\0"
    custom = section({0: names, 1: code_page(1252), 2: string("Acme", "ascii")})
    stream = property_sets(section({15: string("Firm", "ascii")}), custom)
    found = properties(tmp_path, {"\x05DocumentSummaryInformation": stream})
    assert found == {"company": ["Firm"], "custom:Client": ["Acme"]}


def test_damaged_properties_do_not_stop_the_file(tmp_path):
    assert properties(tmp_path, {"\x05SummaryInformation": b"\xff" * 60}) == {}


def test_a_file_that_is_not_compound_is_called_damaged(tmp_path):
    (path := tmp_path / "file.doc").write_bytes(b"nothing of the kind")
    with pytest.raises(ParseError, match="damaged"), open_ole(Input(path), Metadata(), lambda ole: False):
        pass
