from io import BytesIO

import olefile
import pytest

from connector.parsers.office.ole.writer import compound_file


@pytest.mark.parametrize("size", [0, 1, 4095, 4096, 70_000, 8_000_000])
def test_a_strict_reader_finds_every_stream(size):
    data = bytes(range(251)) * (size // 251) + bytes(size % 251)
    file = compound_file({"Data": data, "Folder": {"b": b"inner", "a": b"other"}, "z": b"last"})
    with olefile.OleFileIO(BytesIO(file), raise_defects=olefile.DEFECT_UNSURE) as ole:
        found = {"/".join(path): ole.openstream(path).read() for path in ole.listdir()}
    assert found == {"Data": data, "Folder/a": b"other", "Folder/b": b"inner", "z": b"last"}
