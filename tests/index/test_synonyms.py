import pytest

from connector.errors import ConfigError
from connector.index.synonyms import load_synonyms


@pytest.mark.parametrize(
    "data",
    [
        "# drinks\n\ncafé, coffee shop\n".encode(),
        "\ufeffCafé;coffee shop;;\r\n".encode(),
        '"café"\tcoffee shop'.encode("utf-16"),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, data):
    (path := tmp_path / "synonyms.txt").write_bytes(data)
    assert [each.lower() for each in load_synonyms(path).of(["Coffee", "shops"])] == ["café", "coffee shop"]


def test_a_change_applies_at_once_and_a_fault_names_its_line(tmp_path):
    path = tmp_path / "synonyms.txt"
    with pytest.raises(ConfigError, match=r"search\.synonyms: .*No such file"):
        load_synonyms(path)
    path.write_text("tv => television\n")
    assert (load_synonyms(path).of(["TV"]), load_synonyms(path).of(["television"])) == (("television",), ())
    path.write_text("a, b\ntv =>\n")
    with pytest.raises(ConfigError, match="line 2"):
        load_synonyms(path)
