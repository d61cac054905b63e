import pytest

from connector.errors import StoreError
from connector.index.opening import open_index
from connector.index.settings import ServerSettings
from connector.index.vectors import PageVectors, VectorKey
from connector.model import Page
from tests.support import indexed

ONE, TWO, OTHER = VectorKey("aa", "1"), VectorKey("aa", "2"), VectorKey("bb", "1")
STORED = [PageVectors(ONE, "m", b"\x00\xff"), PageVectors(TWO, "m", b"two"), PageVectors(OTHER, "m", b"other")]


def test_until_vectors_are_stored_there_are_none(index):
    index.vectors.put([])
    index.vectors.delete(["aa"])
    assert (index.vectors.get("m", [ONE]), list(index.vectors.checksums()), list(index.vectors.export())) == (
        {},
        [],
        [],
    )


def test_vectors_are_seen_at_once_by_another_searcher_and_outlive_a_rebuild(index, open_again):
    index.vectors.put(STORED)
    assert open_again().vectors.get("m", [ONE, VectorKey("aa", "3")]) == {ONE: b"\x00\xff"}
    index.finish_rebuild(index.start_rebuild())
    assert sorted(open_again().vectors.export()) == STORED


def test_another_model_finds_none_of_them_and_replaces_them(index):
    index.vectors.put(STORED)
    assert index.vectors.get("new", [ONE, TWO]) == {}
    index.vectors.put([PageVectors(ONE, "new", b"new")])
    assert index.vectors.get("new", [ONE, TWO]) == {ONE: b"new"}
    assert index.vectors.get("m", [ONE, TWO]) == {TWO: b"two"}


def test_vectors_are_deleted_by_the_bytes_of_their_file(index):
    index.vectors.put(STORED)
    assert list(index.vectors.checksums()) == ["aa", "bb"]
    index.vectors.delete(["aa", "cc"])
    assert list(index.vectors.export()) == STORED[2:]


def test_many_vectors_are_copied_whole_between_back_ends(server, tmp_path):
    many = sorted(PageVectors(VectorKey(f"{number:04}", "1"), "m", b"%d" % number) for number in range(1100))
    with open_index(ServerSettings(), tmp_path) as embedded, open_index(server.settings, tmp_path) as remote:
        embedded.prepare()
        embedded.vectors.put(many)
        remote.vectors.put(embedded.vectors.export())
        assert sorted(remote.vectors.export()) == many
        assert len(remote.vectors.get("m", [each.key for each in many])) == len(list(embedded.vectors.checksums()))


def test_a_key_follows_the_words_of_a_page_and_not_its_number_or_spacing():
    assert VectorKey.of("aa", Page(1, "a b")) == VectorKey.of("aa", Page(2, "a\tb\n"))
    assert VectorKey.of("aa", Page(1, "a b")) != VectorKey.of("aa", Page(1, "a b c"))


def test_a_foreign_index_of_the_same_name_is_left_alone(server, tmp_path):
    server.request("PUT", f"/{server.settings.index}-vectors")
    with open_index(server.settings, tmp_path) as index, pytest.raises(StoreError, match="left alone"):
        index.vectors.put(STORED)


def test_the_index_tells_which_bytes_some_file_still_has(index):
    pages = indexed.make_file("a.txt", "text")
    index.write([pages])
    checksum = pages[0].content.info.checksum
    assert index.checksums_among([checksum, "aa"]) == {checksum}
