import sqlite3
from contextlib import closing

import pytest

from connector.content.sections import SECTION_CHARACTERS
from connector.parsers.base import Input
from connector.parsers.sqlite import SqliteParser
from connector.strategies.base import InlineRunner
from tests.support.containers import parse_bytes, text_of

LONG = """CREATE TABLE long (word);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 5000) INSERT INTO long SELECT 'w' || i FROM n;"""


def database(script):
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(script)
        return connection.serialize()


def test_a_table_is_a_section(tmp_path):
    script = """
        CREATE TABLE "odd "" name" (id INTEGER PRIMARY KEY AUTOINCREMENT, word, price, picture, note);
        INSERT INTO "odd "" name" VALUES (1, 'Größe', 2.5, x'89504e47', CAST('a blob' AS BLOB));
        CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT * FROM n;
        CREATE VIRTUAL TABLE notes USING fts5(body);
        INSERT INTO notes VALUES ('once');
    """
    result = parse_bytes(SqliteParser(), tmp_path, database(script))
    assert [(page.kind, page.label, page.text) for page in result.pages] == [
        ("section", 'odd " name', 'odd " name\nid\tword\tprice\tpicture\tnote\n1\tGröße\t2.5\t\ta blob'),
        ("section", "notes", "notes\nbody\nonce"),
    ]


def test_a_long_table_is_cut_and_loses_no_row(tmp_path):
    result = parse_bytes(SqliteParser(), tmp_path, database(LONG))
    parts = [page.text.removeprefix("long\n").split() for page in result.pages]
    assert {header for header, *_ in parts} == {"word"}
    assert [row for _, *rows in parts for row in rows] == [f"w{number}" for number in range(1, 5001)]
    assert max(len(page.text) for page in result.pages) <= SECTION_CHARACTERS
    assert {page.label for page in result.pages} == {"long"}


@pytest.mark.parametrize("in_use", [False, True])
def test_a_database_with_a_write_ahead_log_is_read_whole_and_left_untouched(tmp_path, in_use):
    folder = tmp_path / "source"
    folder.mkdir()
    with closing(sqlite3.connect(path := folder / "a?b#%41.db")) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (a); INSERT INTO t VALUES ('logged');")
        if not in_use:
            writer.close()

        def state():
            return folder.stat().st_mtime_ns, {file.name: file.read_bytes() for file in folder.iterdir()}

        before = state()
        assert "logged" in text_of(InlineRunner(tmp_path).run(SqliteParser(), Input(path)))
        assert state() == before


def test_a_damaged_table_is_reported_and_does_not_lose_the_others(tmp_path):
    data = bytearray(database(LONG + "CREATE TABLE last (a); INSERT INTO last VALUES ('kept');"))
    data[5 * 4096 : 6 * 4096] = bytes(4096)
    result = parse_bytes(SqliteParser(), tmp_path, data)
    assert ("w1" in result.pages[0].text.split(), result.pages[-1].text) == (True, "last\na\nkept")
    assert "long (database disk image is malformed)" in result.failure.message
    assert ".recover" in parse_bytes(SqliteParser(), tmp_path, b"SQLite format 3\0" + bytes(500)).failure.remedy
