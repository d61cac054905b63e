import pytest

from connector.errors import SourceError
from connector.sources.remote.s3 import S3Source
from tests.support.stores import SECRET

KEYS = ["p//lead.txt", "p/a", "p/a//b.txt", "p/a/c.txt"]


@pytest.mark.parametrize("ordered", [False, True])
def test_keys_are_taken_as_they_are_and_folder_markers_are_not_files(s3, tmp_path, ordered):
    for key in [*KEYS, "p/", "p/a/", "p/empty/", "p/a_$folder$", "p2/other.txt"]:
        s3.put(key, key.encode())
    source = s3.source("p", {"ordered": ordered})
    entries = list(source.walk())
    assert ["p/" + entry.path.decode() for entry in entries] == KEYS
    for entry in entries:
        assert source.stat(entry.path) == entry
        with source.fetch(entry, tmp_path) as copy:
            assert copy.read_bytes() == b"p/" + entry.path


def test_the_etag_tells_versions_of_one_size_apart(s3):
    source = s3.source()
    assert list(source.walk()) == []
    s3.put("a", b"one")
    first = source.stat(b"a")
    s3.put("a", b"two")
    assert source.stat(b"a").fingerprint.split(":")[-1] != first.fingerprint.split(":")[-1]
    assert first.stamped_ns == 0


def test_a_store_that_lists_out_of_order_is_sorted_unless_it_is_said_to_keep_order(s3, monkeypatch):
    for key in "abc":
        s3.put(key)
    ask = S3Source._page

    def backwards(*arguments, **request):
        page = ask(*arguments, **request)
        return page | {"Contents": page["Contents"][::-1]}

    monkeypatch.setattr(S3Source, "_page", backwards)
    with pytest.raises(SourceError, match="out of order"):
        list(s3.source(options={"ordered": True}).walk())
    assert [entry.path for entry in s3.source().walk()] == [b"a", b"b", b"c"]


def test_keys_come_from_the_url_or_the_environment(s3, monkeypatch):
    s3.put("a")
    none = {"key": None, "secret": None}
    with pytest.raises(SourceError, match="AWS_ACCESS_KEY_ID"):
        list(s3.source(options=none).walk())
    typed = s3.source(options=none, url=f"s3://dummy-key:{SECRET}@{s3.name}")
    assert [typed.url(entry.path) for entry in typed.walk()] == [f"s3://{s3.name}/a"]
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy-key")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    assert len(list(s3.source(options=none).walk())) == 1
