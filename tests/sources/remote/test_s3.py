import pytest

from connector.errors import FileGoneError, SourceError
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


def test_a_key_is_found_although_a_longer_one_is_listed_first(s3, monkeypatch):
    for key in ("report.txt", "report.txt.bak"):
        s3.put(key)
    source, ask = s3.source(), S3Source._page
    entries = list(source.walk())

    def backwards(*arguments, MaxKeys=1000, **request):  # noqa: N803
        page = ask(*arguments, **request)
        return page | {"Contents": page.get("Contents", [])[::-1][:MaxKeys]}

    monkeypatch.setattr(S3Source, "_page", backwards)
    assert [source.stat(entry.path) for entry in entries] == entries
    with pytest.raises(FileGoneError):
        source.stat(b"report")


def test_a_directory_bucket_is_listed_only_by_folder(s3, monkeypatch, tmp_path):
    for key in ("p/a/b.txt", "p/ab.txt"):
        s3.put(key)
    source, ask = s3.source("p"), S3Source._page
    source._is_directory_bucket = True  # under a name that ends in --x-s3, the client would ask Amazon for a session

    def by_folder(*arguments, **request):
        assert request["Prefix"].endswith("/")
        assert request.keys().isdisjoint({"StartAfter", "OptionalObjectAttributes"})
        return ask(*arguments, **request)

    monkeypatch.setattr(S3Source, "_page", by_folder)
    (entry,) = source.walk(b"a")
    assert source.stat(b"a/b.txt") == entry
    with source.fetch(entry, tmp_path) as copy:
        assert copy.read_bytes() == b"text"


@pytest.mark.parametrize("listing_shows_it", [True, False])
def test_an_archived_object_is_left_until_it_is_restored(s3, workspace, monkeypatch, listing_shows_it):
    s3.client.put_object(Bucket=s3.name, Key="deed.txt", Body=b"easement", StorageClass="GLACIER")
    workspace.source.update(url=s3.url(), options=s3.options)
    (problem,) = workspace.index().problems
    assert (problem.error, problem.remedy[:18]) == ("it is in archive storage", "restore the object")
    assert workspace.find("deed") == [("/deed.txt", 0)]
    with monkeypatch.context() as patch:
        patch.setattr(S3Source, "_stream", None)
        report = workspace.index()
    assert (report.unchanged, report.planned) == (1, 0)
    with workspace.open() as opened:
        assert [each.error for each in opened.failures()] == [problem.error]

    s3.client.restore_object(Bucket=s3.name, Key="deed.txt", RestoreRequest={"Days": 1})
    ask = S3Source._page

    def as_amazon(*arguments, **request):
        page = ask(*arguments, **request)
        for item in page["Contents"] if "OptionalObjectAttributes" in request else ():
            item["RestoreStatus"] = {"IsRestoreInProgress": False, "RestoreExpiryDate": item["LastModified"]}
        return page

    if listing_shows_it:
        monkeypatch.setattr(S3Source, "_page", as_amazon)
    workspace.index(retry_failed=not listing_shows_it)
    assert workspace.find("easement") == [("/deed.txt", 1)]
    monkeypatch.undo()
    assert (workspace.index().planned, workspace.find("easement")) == (0, [("/deed.txt", 1)])
