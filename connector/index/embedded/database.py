"""The SQLite file: its tables, its connections and transactions, and its faults."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from connector.errors import StoreError, StoreUnavailableError
from connector.index import cancellation
from connector.index.base import Stamp
from connector.index.embedded import filtering, fulltext
from connector.index.stored import FORMAT, check_format, missing_index

PAGE_BITS = 20
"""A page's row id is its file's row id shifted by this, plus its number: a file's pages are one range of ids."""

_APPLICATION_ID = int.from_bytes(b"PgDx")
_BUSY_SECONDS = 30
_ALWAYS_KEPT_FREE, _FREED_AT_ONCE = 16, 1000  # pages of 16 KB
# A row of `files` has the placement, and all that filters and facets need. What the bytes say is in `contents` and
# `pages`. `checksum` is null while a file is partly written.
_TABLES = f"""
CREATE TABLE stamp (identity TEXT NOT NULL, generation TEXT NOT NULL);
CREATE TABLE files (
    id INTEGER PRIMARY KEY, file_id TEXT NOT NULL UNIQUE, copy TEXT, path TEXT, modified TEXT, checksum TEXT,
    sent TEXT, sort_name TEXT, source_name TEXT, access TEXT, facets TEXT, tags TEXT, relative BLOB, member TEXT,
    type TEXT, name TEXT, source TEXT, tag TEXT, author TEXT, title TEXT, language TEXT, virtual TEXT, real TEXT,
    sender TEXT, recipient TEXT, placement TEXT
);
CREATE INDEX files_with_rules ON files (id) WHERE access NOT NULL;
CREATE INDEX files_by_copy ON files (copy);
CREATE TABLE contents (id INTEGER PRIMARY KEY, page_count INTEGER NOT NULL, fields TEXT NOT NULL);
CREATE TABLE pages (id INTEGER PRIMARY KEY, digest BLOB NOT NULL, fields TEXT NOT NULL, {", ".join(fulltext.STORED)})
"""
# Searches work in the temporary tables. Making them in each would have SQLite read its whole schema again.
# A checkpoint comes after several commits, which have mostly changed the same blocks.
# `own` is the score of a page's own text, and `context` that of its file's path, title and heading.
_FOR_EACH_CONNECTION = f"""
PRAGMA synchronous = FULL;
PRAGMA cache_size = -32768;
PRAGMA wal_autocheckpoint = 3000;
PRAGMA journal_size_limit = {64 << 20};
CREATE TEMP TABLE hits (id INTEGER PRIMARY KEY, own REAL, context REAL, step INTEGER);
CREATE TEMP TABLE searched (id INTEGER PRIMARY KEY);
CREATE TEMP TABLE found (id INTEGER PRIMARY KEY, copy TEXT, path TEXT, score REAL, pages INTEGER);
"""
_TRANSIENT = {
    sqlite3.SQLITE_FULL: "free some disk space",
    sqlite3.SQLITE_IOERR: "check the disk, and that it has free space",
    sqlite3.SQLITE_BUSY: "another process is holding it; try again",
    sqlite3.SQLITE_READONLY: "check the permissions of the data folder",
    sqlite3.SQLITE_CANTOPEN: "check the permissions of the data folder, and that its disk has free space",
}


class Database:
    """Lends connections to any thread. In WAL mode a reader sees one committed state, and never waits for a writer."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: list[tuple[int, sqlite3.Connection]] = []
        self._lock = threading.Lock()
        self._writer = threading.Lock()  # SQLite's own waiting polls, and would miss the gaps in a long write

    def create(self, stamp: Stamp) -> None:
        """Make the tables, unless another thread has just done so.

        It takes its turn with the writers, because the first one's change to WAL mode fails rather than waits.
        """
        with self._writer, self._faults():
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(self._connect("rwc")) as db:
                db.execute("PRAGMA page_size = 16384")
                db.execute("PRAGMA auto_vacuum = INCREMENTAL")
                db.execute("BEGIN IMMEDIATE")
                if not self.format(db):
                    for statement in _TABLES.split(";"):
                        db.execute(statement)
                    fulltext.create(db)
                    db.execute("INSERT INTO stamp VALUES (?, ?)", (stamp.identity, stamp.generation))
                    db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
                    db.execute(f"PRAGMA user_version = {FORMAT}")
                db.execute("COMMIT")

    @contextmanager
    def reading(self, oldest_format: int = FORMAT) -> Iterator[sqlite3.Connection]:
        """One unchanging view. What is put in temporary tables is gone afterwards."""
        with self.connection(oldest_format) as db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, which is on the disk when the block ends."""
        with self._writer, self.connection() as db:
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("BEGIN IMMEDIATE")
            yield db
            db.execute("COMMIT")

    @contextmanager
    def connection(self, oldest_format: int = FORMAT) -> Iterator[sqlite3.Connection]:
        with self._faults():
            inode, db = self._borrow()
            try:
                if not (found := self.format(db)):
                    raise missing_index(str(self.path))
                check_format(str(self.path), found, oldest_format)
                with cancellation.interrupted_by(db.interrupt):
                    yield db
            finally:
                if cancellation.is_cancelled():  # the interrupt could still hit the connection's next user
                    db.close()
                else:
                    db.rollback()
                    with self._lock:
                        self._idle.append((inode, db))

    def shrink(self) -> None:
        """Give the file's free pages back to the disk, in short transactions, if they are over a tenth of it."""
        with self.connection() as db:
            free, total = (db.execute(f"PRAGMA {count}").fetchone()[0] for count in ("freelist_count", "page_count"))
        if free <= max(total // 10, _ALWAYS_KEPT_FREE):
            return
        for _ in range(0, free, _FREED_AT_ONCE):
            with self._writer, self.connection() as db:
                db.executescript(f"PRAGMA incremental_vacuum({_FREED_AT_ONCE})")  # `execute` would free one page
        with self.connection() as db:
            db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop()[1].close()

    def remove(self) -> None:
        self.close()
        with self._faults():
            for suffix in ("", "-wal", "-shm", "-journal"):
                Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    def _borrow(self) -> tuple[int, sqlite3.Connection]:
        """A connection to the file that is at the path now: an open one would go on writing to a deleted file."""
        try:
            inode = self.path.stat().st_ino
        except FileNotFoundError:
            self.close()
            raise missing_index(str(self.path)) from None
        with self._lock:
            while self._idle:
                opened, db = self._idle.pop()
                if opened == inode:
                    return inode, db
                db.close()
        return inode, self._connect("rw")

    def _connect(self, mode: str) -> sqlite3.Connection:
        uri = f"{self.path.absolute().as_uri()}?mode={mode}"
        db = sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            db.executescript(_FOR_EACH_CONNECTION)
            filtering.add_functions(db)
        except sqlite3.Error:
            db.close()
            raise
        return db

    def format(self, db: sqlite3.Connection) -> int:
        """0 if the file has no tables yet. Refuses one that has any but ours."""
        if not db.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchall():
            return 0
        if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise StoreError(f"{self.path} was not created by Pagedex", "move it away, or choose another --data folder")
        return int(db.execute("PRAGMA user_version").fetchone()[0])

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            cancellation.check()
            message = f"cannot use the index at {self.path}: {getattr(error, 'strerror', None) or error}"
            code = sqlite3.SQLITE_CANTOPEN if isinstance(error, OSError) else getattr(error, "sqlite_errorcode", 0)
            if remedy := _TRANSIENT.get(code & 0xFF):
                raise StoreUnavailableError(message, remedy) from error
            damaged = code & 0xFF in {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
            raise StoreError(message, "delete it, and pagedex index makes it anew" if damaged else None) from error
