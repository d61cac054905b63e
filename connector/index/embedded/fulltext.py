"""The FTS5 tables, which find a page's row id by its words."""

import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from zlib import crc32

from connector.index.derived import PageText, bridge
from connector.index.query.words import fold

STORED = PageText._fields[:-1]
"""The columns of `pages` from which a page's tokens can be made again."""

PAGE_IDS = "indexed"
"""It has the same `id` column as `pages`, in a hundredth of the bytes, and the checksum of each page's tokens."""

_TEXT_TABLES = ("words", "exact")
_COLUMNS = "body, margin, about, context"
# Text is folded before it goes in, so the plainest tokenizer does. `words` is stemmed, and `exact` is not.
_TABLES = f"""
CREATE TABLE {PAGE_IDS} (id INTEGER PRIMARY KEY, checksum INTEGER NOT NULL);
CREATE VIRTUAL TABLE words USING fts5({_COLUMNS}, content='', tokenize='porter ascii');
CREATE VIRTUAL TABLE exact USING fts5({_COLUMNS}, content='', tokenize='ascii');
CREATE VIRTUAL TABLE bridges USING fts5(text, cut UNINDEXED, tokenize='ascii', columnsize=0)
"""
_OPTIONS = {"hashsize": 16 << 20, "automerge": 8}
_MERGE_STEP = 2000  # blocks of 4 KB in one transaction, so that other writers get their turn
_log = logging.getLogger(__name__)


def create(db: sqlite3.Connection) -> None:
    for statement in _TABLES.split(";"):
        db.execute(statement)
    for table in (*_TEXT_TABLES, "bridges"):
        db.executemany(f"INSERT INTO {table} ({table}, rank) VALUES (?, ?)", _OPTIONS.items())


def insert(db: sqlite3.Connection, pages: Iterable[tuple[int, PageText]]) -> None:
    """FTS5 writes out its buffer whenever a row id is not above the last, so give them in rising order."""
    for page, text in pages:
        tokens = _tokens(text)
        db.execute(f"INSERT INTO {PAGE_IDS} VALUES (?, ?)", (page, _checksum(tokens)))
        for table in _TEXT_TABLES:
            db.execute(f"INSERT INTO {table} (rowid, {_COLUMNS}) VALUES (?, ?, ?, ?, ?)", (page, *tokens))
        if ends := bridge(tokens[0], text.following):
            db.execute("INSERT INTO bridges (rowid, text, cut) VALUES (?, ?, ?)", (page, " ".join(ends), len(ends[0])))


def delete(db: sqlite3.Connection, pages: Iterable[int]) -> None:
    """Delete them here and from `pages`. A contentless table forgets a row only when told the same tokens again.

    Another version of Python or of a stemmer may make other tokens. The checksum shows that, before any harm is done.
    """
    for page in pages:
        if not (stored := list(_stored(db, "WHERE id = ?", page))):
            continue
        tokens = _tokens(stored[0][1])
        if (_checksum(tokens),) != db.execute(f"SELECT checksum FROM {PAGE_IDS} WHERE id = ?", (page,)).fetchone():
            reindex(db)
        for table in _TEXT_TABLES:
            db.execute(
                f"INSERT INTO {table} ({table}, rowid, {_COLUMNS}) VALUES ('delete', ?, ?, ?, ?, ?)", (page, *tokens)
            )
        for table in ("pages", PAGE_IDS, "bridges"):
            db.execute(f"DELETE FROM {table} WHERE rowid = ?", (page,))


def reindex(db: sqlite3.Connection) -> None:
    """Make the tokens of all pages again. `bridges` holds its own text, and stays as it is."""
    _log.warning("words are read differently since an update, so the stored pages are being indexed again")
    db.execute(f"DELETE FROM {PAGE_IDS}")
    for table in _TEXT_TABLES:
        db.execute(f"INSERT INTO {table} ({table}) VALUES ('delete-all')")
    insert(db, _stored(db, ""))


def merge(transaction: Callable[[], AbstractContextManager[sqlite3.Connection]]) -> None:
    """A negative step starts a merge of all segments, and one that changes under two rows has found no work."""
    for table in _TEXT_TABLES:
        step, changes = -_MERGE_STEP, 2
        while changes >= 2:
            with transaction() as db:
                before = db.total_changes
                db.execute(f"INSERT INTO {table} ({table}, rank) VALUES ('merge', ?)", (step,))
                step, changes = _MERGE_STEP, db.total_changes - before


def _stored(db: sqlite3.Connection, where: str, *values: int) -> Iterator[tuple[int, PageText]]:
    rows = db.execute(f"SELECT id, {', '.join(STORED)} FROM pages {where}", values)
    return ((page, PageText(*texts)) for page, *texts in rows)


def _tokens(text: PageText) -> list[str]:
    return [fold(each) for each in (text.body, text.margin, text.about, text.context)]


def _checksum(tokens: list[str]) -> int:
    return crc32("\n".join(tokens).encode())
