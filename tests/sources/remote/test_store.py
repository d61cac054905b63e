"""What every store guarantees, against real servers."""

import logging
import random
import traceback
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import pytest

from connector.errors import ConfigError, FileGoneError, SourceError
from tests.support.stores import SECRET, S3Store, SmbStore

AWKWARD = ["a b.txt", "a.txt", "a/b.txt", "a0.txt", "[x]{y}.txt", "100%25 #1 + &.txt", "Ünï/日本語 😀.txt", "a-/z.txt"]
NOT_ON_WINDOWS = ["what?.txt", "star*.txt", "x?versionId=1", "back\\slash.txt", "a:b/c.txt", "end "]
LARGE = random.Random(1).randbytes(4_500_000)


def paths(source, *arguments):
    return [item.path.decode() for item in source.walk(*arguments)]


def fetched(source, entry, scratch):
    with source.fetch(entry, scratch) as copy:
        return copy.read_bytes()


def test_awkward_names_are_listed_in_byte_order_and_read_back(store, tmp_path):
    names = AWKWARD + ([] if isinstance(store, SmbStore) else NOT_ON_WINDOWS)
    for name in names:
        store.put(name, name.encode())
    source = store.source()
    entries = list(source.walk())
    assert [entry.path for entry in entries] == sorted(name.encode() for name in names)
    for entry in entries:
        assert source.stat(entry.path) == entry
        assert fetched(source, entry, tmp_path) == entry.path
        with source.open(entry.path) as stream:
            assert stream.read() == entry.path
        assert unquote(source.url(entry.path)) == source.real_path(entry.path)
        assert source.real_path(entry.path).endswith(f"/{store.name}/{entry.path.decode()}")
    assert not list(tmp_path.iterdir())


def test_a_listing_of_many_pages_is_whole_or_an_error(store):
    names = [f"many/{number:04}.txt" for number in range(1050)] + ["z.txt"]
    for name in names:
        store.put(name)
    source = store.source()
    store.relay.inject("cut", after=40_000)
    assert paths(source) == names
    assert store.relay.faults == 1
    if isinstance(store, S3Store):
        assert paths(store.source(options={"ordered": True})) == names
        assert paths(store.source(options={"ordered": True}, exclude="many")) == ["z.txt"]
    store.relay.inject("down", after=40_000)
    with pytest.raises(SourceError):
        paths(store.source(options={"retries": 0}))


def test_patterns_and_parts_select_as_in_a_local_folder(store):
    for name in ["a/1.txt", "a/2.log", "a/b/3.txt", "ab.txt", "drafts/4.txt", ".git/5.txt", "a/~$6.txt"]:
        store.put(name)
    source = store.source(include="*.txt", exclude="drafts/**")
    assert paths(source) == ["a/1.txt", "a/b/3.txt", "ab.txt"]
    assert paths(source, b"a") == ["a/1.txt", "a/b/3.txt"]
    assert paths(source, b"a/b/3.txt") == ["a/b/3.txt"]
    assert paths(source, b"", [b"a/b", b"ab.txt"]) == ["a/1.txt"]
    assert paths(source, b"drafts") == paths(source, b"gone") == paths(source, b"a/2.log") == []
    assert paths(store.source("a")) == ["1.txt", "2.log", "b/3.txt"]


def test_changes_show_at_once(store, tmp_path):
    store.put("a.txt", b"one")
    store.put("b.txt")
    source = store.source()
    first, second = source.walk()
    assert list(source.walk()) == [first, second]
    fetched(source, first, tmp_path)
    store.put("a.txt", b"three")
    store.delete("b.txt")
    (changed,) = source.walk()
    assert changed.fingerprint != first.fingerprint
    assert fetched(source, changed, tmp_path) == b"three"
    with pytest.raises(SourceError, match="changed while"):
        fetched(source, first, tmp_path)
    with pytest.raises(FileGoneError):
        source.stat(b"b.txt")
    with pytest.raises(FileGoneError):
        fetched(source, second, tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_source_may_be_one_file(store, tmp_path):
    store.put("a/one.txt", b"")
    store.put("a/one.txt.bak")
    (entry,) = store.source("a/one.txt").walk()
    source = store.source("a/one.txt")
    assert (entry.path, fetched(source, entry, tmp_path)) == (b"one.txt", b"")
    assert source.real_path(entry.path).endswith(f"{store.name}/a/one.txt")
    with pytest.raises(FileGoneError):
        source.stat(b"one.txt.bak")


def test_a_missing_source_is_neither_empty_nor_a_lost_file(store):
    store.put("a.txt")
    with pytest.raises(SourceError, match="check the"):
        paths(store.source("typo"))
    source = store.source()
    assert paths(source) == ["a.txt"]
    store.vanish()
    for action in (lambda: paths(source), lambda: source.stat(b"a.txt")):
        with pytest.raises(SourceError) as raised:
            action()
        assert not isinstance(raised.value, FileGoneError)


def test_broken_connections_are_replaced(store, tmp_path):
    store.put("large.bin", LARGE)
    source = store.source()
    (entry,) = source.walk()
    store.relay.hang_up()
    assert source.stat(entry.path) == entry
    store.relay.inject("cut", after=1_000_000)
    assert fetched(source, entry, tmp_path) == LARGE
    assert store.relay.faults == 1
    store.relay.hang_up()
    with source.open(entry.path) as stream:
        assert stream.read(100) == LARGE[:100]


def test_a_silent_server_times_out(store):
    store.put("a.txt")
    source = store.source(options={"timeout": 2, "retries": 0})
    assert paths(source) == ["a.txt"]
    store.relay.inject("stall")
    with pytest.raises(SourceError, match="server is up"):
        paths(source)


def test_threads_share_a_source(store, tmp_path):
    contents = [bytes([number]) * 50_000 for number in range(12)]
    for number, data in enumerate(contents):
        store.put(f"{number:02}", data)
    source = store.source()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda entry: fetched(source, entry, tmp_path), source.walk())) == contents


def test_a_file_larger_than_the_free_space_is_refused(store, tmp_path):
    store.put("a.txt")
    source = store.source()
    with pytest.raises(SourceError, match="no room"):
        fetched(source, source.stat(b"a.txt")._replace(size=2**60), tmp_path)


def test_no_path_leaves_the_source(store):
    store.put("public/a.txt")
    store.put("private.txt")
    source = store.source("public")
    for path in (b"../private.txt", b"..\\private.txt"):
        with pytest.raises(FileGoneError), source.open(path):
            pass


def test_wrong_credentials_get_one_line_with_the_remedy(store, caplog):
    caplog.set_level(logging.INFO)
    with store.wrong_login() as options, pytest.raises(SourceError) as raised:
        paths(source := store.source(options=options))
    assert "options.key" in str(raised.value) or "options.password" in str(raised.value)
    assert "\n" not in str(raised.value)
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]
    shown = [*traceback.format_exception(raised.value), caplog.text, repr(vars(source))]
    assert SECRET not in "".join(shown)


def test_opening_contacts_nothing_and_names_a_wrong_option(store):
    store.source()
    assert not store.relay.sockets
    right = "secret" if isinstance(store, S3Store) else "password"
    with pytest.raises(ConfigError, match=f"did you mean {right}"):
        store.source(options={f"{right}s": "x"})
