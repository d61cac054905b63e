"""What can befall the SQLite file."""

import os
import signal
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from connector.errors import BusyError, IndexMissingError, StoreError, StoreUnavailableError
from connector.index import page_text
from connector.index.cancellation import Cancellation
from connector.index.embedded import EmbeddedIndex, database, fulltext, rows, search, store
from connector.index.results import Search
from tests.support.indexed import make_file, ranked, span

BULKY = [make_file(f"{number}.txt", " ".join(f"w{number}x{word}" for word in range(5000))) for number in range(6)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "odd ?#% name" / "index.sqlite"


@pytest.fixture
def index(path):
    with EmbeddedIndex(path) as opened:
        opened.prepare()
        opened.write([make_file("kept.pdf", "word")])
        yield opened


def python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[2])


def test_a_full_disk_loses_nothing_and_the_write_succeeds_later(index, path):
    with index._database.connection() as db:  # SQLite reports its limit on size exactly as it does a full disk
        db.execute("PRAGMA max_page_count = 60")
    with pytest.raises(StoreUnavailableError, match=r"disk is full.*free some disk space"):
        index.write(BULKY)
    assert ranked(index, "word") == ["kept.pdf:1"]
    index.close()
    index.write(BULKY)
    assert index.sources() == {"docs": 7}


def test_a_write_that_the_system_cuts_short_loses_nothing(index, path):
    code = """
import resource, sys, pathlib
from connector.index.embedded import EmbeddedIndex
from tests.support.indexed import make_file
resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
try:
    EmbeddedIndex(pathlib.Path(sys.argv[1])).write([make_file("big.txt", "filler " * 500_000)])
except Exception as error:
    print(type(error).__name__, error)
"""
    said = python(code, path).communicate()[0]
    assert said.startswith("StoreUnavailableError")
    assert "space" in said
    assert index.sources() == {"docs": 1}


def test_a_reader_sees_whole_files_while_another_process_writes_and_is_killed(index, path):
    code = """
import itertools, sys, pathlib
from connector.index.embedded import EmbeddedIndex
from tests.support.indexed import make_file
index = EmbeddedIndex(pathlib.Path(sys.argv[1]))
for number in itertools.count():
    index.write([make_file("busy.txt", *[f"churn v{number}"] * 50)])
    print(flush=True)
"""
    with python(code, path) as writer:
        try:
            for _ in range(20):
                assert writer.stdout.readline()
                (file,) = index.search(Search("churn", pages_per_file=50)).files
                assert (file.pages, len({hit.snippet for hit in file.hits})) == (50, 1)
        finally:
            os.kill(writer.pid, signal.SIGKILL)
    index.delete([span(make_file("busy.txt"))])
    assert (index.sources(), ranked(index, 'churn OR "churn"')) == ({"docs": 1}, [])


def test_deleting_every_page_leaves_nothing_behind(index, path):
    files = [make_file("kept.pdf", "Füße 東京", {"content": "b", "header": "c"}, meta={"title": "d"})]
    index.write(files)
    index.delete([span(files[0])])
    with closing(sqlite3.connect(path)) as db:
        for table in ("words", "stems", "bridges"):
            db.execute(f"CREATE VIRTUAL TABLE temp.{table}_left USING fts5vocab(main, {table}, row)")
        for table in ("files", "contents", "pages", "indexed", "words_left", "stems_left", "bridges_left"):
            assert db.execute(f"SELECT * FROM {table}").fetchall() == []


@pytest.mark.parametrize("remove", ["delete", "write"])
def test_no_word_is_left_behind_by_a_python_that_reads_words_otherwise(index, path, monkeypatch, remove):
    old, analyze = make_file("a.pdf", "alpha\U00011f04beta", "gamma"), page_text.analyze
    monkeypatch.setattr(page_text, "analyze", lambda text, language: analyze(text.replace("\U00011f04", " "), language))
    index.write([old])
    assert ranked(index, "beta") == ["a.pdf:1"]
    monkeypatch.setattr(page_text, "analyze", lambda text, language: analyze(text.replace("\U00011f04", "k"), language))
    if remove == "delete":
        index.delete([span(old)])
    index.write([make_file("a.pdf", "delta", "gamma")])
    assert ranked(index, 'alpha OR beta OR "beta" OR alphakbeta') == []
    assert sorted(ranked(index, "word OR delta OR gamma")) == ["a.pdf:1", "a.pdf:2", "kept.pdf:1"]


def test_pages_are_indexed_again_once_the_stemmer_has_changed(index, monkeypatch):
    index.write([make_file("a.pdf", "walking over", "the hills")])
    analyze = page_text.analyze
    monkeypatch.setattr(page_text, "analyze", lambda text, language: analyze(text.replace("walk", "hik"), language))
    monkeypatch.setattr(fulltext, "fingerprint", lambda: "newer")
    index.prepare()
    assert [ranked(index, query) for query in ("walking", '"hiking over the hills"')] == [[], ["a.pdf:1"]]


def test_a_new_placement_changes_one_row(index):
    file = make_file("a.pdf", *["text"] * 50)
    index.write([file])
    with index._database.connection() as db:
        before = db.total_changes
    index.place([(replace(file[0].placement, tags=("a=b",)), range(1, 51))])
    assert db.total_changes - before == 1


def test_only_the_pages_that_differ_are_indexed_again(index, monkeypatch):
    pages = [f"page{number} " + "filler " * 40 for number in range(100)]
    index.write([make_file("a.log", *pages)])
    indexed, insert = [], fulltext.insert
    monkeypatch.setattr(fulltext, "insert", lambda db, new: insert(db, (indexed.append(each) or each for each in new)))
    longer = make_file("a.log", *pages, "appended")
    index.write([longer])
    assert [text.body for _, text in indexed] == [pages[-1], "appended"]
    assert index.read(span(longer, range(200))) == longer


def test_a_large_file_has_no_checksum_until_the_last_of_its_transactions(index, monkeypatch):
    monkeypatch.setattr(rows, "_WRITTEN_AT_ONCE", 1000)
    monkeypatch.setattr(rows, "DELETED_AT_ONCE", 10)
    seen, write = [], rows.write

    def watched(db, batch):
        seen.append(next((file.checksum for file in index.files("logs")), None))
        return write(db, batch)

    monkeypatch.setattr(rows, "write", watched)
    for count in (80, 20):
        file = make_file("a.log", *[f"version{count} " * 20] * count, source="logs")
        seen.clear()
        index.write([file])
        assert len(seen) > 5
        assert set(seen[1:]) == {None}
        assert index.read(span(file)) == file
        assert [each.checksum for each in index.files("logs")] == [file[0].content.info.checksum]


def test_a_file_deleted_while_it_is_open_is_missed_and_made_anew(index, path):
    before = index.stamp()
    path.unlink()
    with pytest.raises(IndexMissingError):
        index.write(BULKY[:1])
    assert index.prepare().identity != before.identity
    assert index.sources() == {}


def test_a_search_that_is_abandoned_does_not_hold_up_the_next(index):
    index.write(BULKY[:3])
    for stream in (index.search_all(Search("type:txt")), index.export()):
        next(stream)
        stream.close()
        assert ranked(index, "word") == ["kept.pdf:1"]


def test_a_newer_format_is_refused(index, path):
    with closing(sqlite3.connect(path)) as db:
        db.execute(f"PRAGMA user_version = {database.FORMAT + 1}")
    with pytest.raises(StoreError, match=r"newer Pagedex.*upgrade"):
        index.prepare()


def test_another_database_or_a_damaged_file_is_left_alone(tmp_path):
    theirs, damaged = tmp_path / "theirs.sqlite", tmp_path / "damaged.sqlite"
    with closing(sqlite3.connect(theirs)) as db:
        db.execute("CREATE TABLE pages (id)")
    damaged.write_bytes(b"not a database" * 100)
    for path, message in {theirs: "not created by Pagedex", damaged: "delete it"}.items():
        before = path.read_bytes()
        with EmbeddedIndex(path) as index, pytest.raises(StoreError, match=message):
            index.prepare()
        assert path.read_bytes() == before


def test_searching_imports_no_server_client(index, path):
    code = """
import sys, pathlib
from connector.index.opening import open_index
from connector.index.results import Search
from connector.index.settings import ServerSettings
print(open_index(ServerSettings(), pathlib.Path(sys.argv[1])).search(Search("word")).total_pages)
print(*{"elasticsearch", "elastic_transport", "tenacity", "pydantic"} & set(sys.modules))
"""
    assert python(code, path.parent).communicate()[0].split() == ["1"]


def test_the_search_command_imports_nothing_that_only_writing_or_readers_need():
    code = """
import sys, connector.cli.search, connector.index.embedded
slow = {"hashlib", "cachetools", "rich", "yaml", "connector.blocks.types", "connector.parsers"}
print(*slow & set(sys.modules), "end")
"""
    assert python(code).communicate()[0].split() == ["end"]


def test_after_much_writing_the_segments_are_merged_and_nothing_else_changes(index, path, monkeypatch):
    def segments():
        with closing(sqlite3.connect(path)) as db:
            return db.execute("SELECT count(DISTINCT segid) FROM words_idx").fetchone()[0]

    monkeypatch.setattr(store, "_WORTH_MERGING", 5)
    monkeypatch.setattr(fulltext, "_MERGE_STEP", 2)
    for file in BULKY[:6]:
        index.write([file])
    assert segments() > 1
    found = index.search(Search("w3x7 OR word"))
    index.refresh()
    assert segments() == 1
    assert index.search(Search("w3x7 OR word")) == found
    assert found.total_files == 2


def test_a_merge_takes_only_the_deleted_words_out_of_the_vocabulary(index, path):
    def vocabulary():
        with closing(sqlite3.connect(path)) as db:
            return {word for (word,) in db.execute("SELECT word FROM vocabulary")}

    index.write([make_file("odd.txt", "C++ and C# in § 12, not Müller's O'Neil, v1.2b, AND near 東京 мир")])
    before = vocabulary()
    index.write([gone := make_file("gone.txt", "zebra word")])
    assert "zebra" in vocabulary()
    index.delete([span(gone)])
    index.refresh()
    assert vocabulary() == before


def test_space_is_given_back_after_a_large_deletion(index, path):
    index.close()
    before = path.stat().st_size
    long = make_file("long.txt", *(" ".join(f"w{(page + word) % 999}" for word in range(70)) for page in range(1500)))
    index.write([long])
    index.close()
    assert path.stat().st_size > 5 * before
    index.delete([span(long, range(2000))])
    index.refresh()
    assert path.stat().st_size < 1.2 * before
    assert ranked(index, "word OR w7") == ["kept.pdf:1"]


def test_a_small_write_gets_its_turn_between_the_transactions_of_a_large_one(index, monkeypatch):
    monkeypatch.setattr(rows, "_WRITTEN_AT_ONCE", 1)
    begun, small_is_written, write = threading.Event(), threading.Event(), rows.write
    late = []

    def slowly(db, batch):
        if batch[0].first.placement.source == "logs":
            begun.set()
            late.append(small_is_written.wait(0.02))
        return write(db, batch)

    monkeypatch.setattr(rows, "write", slowly)
    with ThreadPoolExecutor(1) as pool:
        large = pool.submit(index.write, [make_file("a.log", *["line"] * 200, source="logs")])
        begun.wait()
        index.write([make_file("small.txt", "change")])
        small_is_written.set()
    assert (large.result(), late[-1], index.sources()) == ({}, True, {"docs": 2, "logs": 200})


def test_a_cancelled_search_stops_inside_sqlite_and_the_next_one_works(index, monkeypatch):
    cancellation = Cancellation()

    def endless(db, *_):
        cancellation.cancel()
        db.execute("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n")

    monkeypatch.setattr(search, "best_files", endless)
    with pytest.raises(BusyError, match="cancelled"):
        cancellation.run(lambda: index.search(Search("word")))
    monkeypatch.undo()
    assert ranked(index, "word") == ["kept.pdf:1"]


def test_threads_that_all_find_no_index_make_one_together(tmp_path):
    with ThreadPoolExecutor(8) as threads:
        for attempt in range(60):
            with EmbeddedIndex(tmp_path / str(attempt) / "index.sqlite") as index:
                stamps = [threads.submit(index.prepare) for _ in range(8)]
                assert len({stamp.result() for stamp in stamps}) == 1
