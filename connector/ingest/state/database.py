"""The ledger's file: its format, and access to it from several threads."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from threading import RLock
from typing import Any

from connector.errors import StoreError, StoreUnavailableError

FORMAT = 2

_ROWS_AT_ONCE = 200
_APPLICATION_ID = 0x5067644C  # "PgdL"
_ALWAYS_KEPT_FREE = 64  # pages
_NEW_IN_FORMAT_2 = """
CREATE INDEX files_by_recipe ON files (source, recipe, media_type);
CREATE TABLE pending (
    source TEXT NOT NULL, path BLOB NOT NULL, member TEXT NOT NULL, stage TEXT NOT NULL, revision INT, pages INT,
    PRIMARY KEY (source, path, member, stage)
) WITHOUT ROWID;
CREATE TABLE replaced (checksum TEXT PRIMARY KEY) WITHOUT ROWID;
"""
_SCHEMA = f"""
BEGIN;
CREATE TABLE files (
    source TEXT NOT NULL, path BLOB NOT NULL, member TEXT NOT NULL, id TEXT NOT NULL, state INT, revisit INT,
    fingerprint TEXT, placement TEXT, size INT, media_type TEXT, checksum TEXT, recipe INT, has_members INT,
    low INT, high INT, status TEXT, error TEXT, remedy TEXT, transient_error TEXT, tries INT, retry_at REAL,
    revision INT, arrived INT, PRIMARY KEY (source, path, member)
) WITHOUT ROWID;
CREATE INDEX files_by_checksum ON files (checksum, recipe);
CREATE INDEX files_by_retry ON files (retry_at) WHERE transient_error IS NOT NULL;
CREATE TABLE recipes (id INTEGER PRIMARY KEY, recipe TEXT NOT NULL UNIQUE);
CREATE TABLE notes (source TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (source, key));
{_NEW_IN_FORMAT_2}
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_FROM_FORMAT_1 = f"""
BEGIN;
ALTER TABLE files RENAME COLUMN hint TO fingerprint;
ALTER TABLE files RENAME COLUMN fault TO transient_error;
{_NEW_IN_FORMAT_2}
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class DamagedLedgerError(StoreError):
    """The file is not a readable database."""


class OutdatedLedgerError(StoreError):
    """It has format 1, and only the writer may upgrade it."""


class Database:
    """One connection behind a lock. Each transaction is on disk when it ends, as the write order relies on that.

    Only the holder of the destination's lock may `create` it, which also upgrades one of format 1.
    No other thread runs a statement while one holds `lock`.
    """

    def __init__(self, path: Path, *, create: bool) -> None:
        self.path = path
        self.lock = RLock()
        with self._translated():
            target = f"{path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}"
            self._db = sqlite3.connect(target, uri=True, timeout=30, isolation_level=None, check_same_thread=False)
        try:
            with self._translated():
                self._prepare(create)
        except StoreError:
            self._db.close()
            raise

    def _prepare(self, create: bool) -> None:
        (self.format,) = self._db.execute("PRAGMA user_version").fetchone()
        if self.format > FORMAT:
            message = f"{self.path} has format {self.format}, and this Pagedex reads formats up to {FORMAT}"
            raise StoreError(message, "upgrade Pagedex")
        self._db.execute("PRAGMA synchronous = FULL")
        # Checksums come in no order, so each batch changes many blocks, and mostly the same ones as the last.
        self._db.execute("PRAGMA cache_size = -16384")
        self._db.execute("PRAGMA wal_autocheckpoint = 8000")
        if self.format == 0 and create:
            self._db.execute("PRAGMA journal_mode = WAL")
            self._db.executescript(_SCHEMA)
            self.format = FORMAT
        elif self.format == 1:
            if not create:
                raise OutdatedLedgerError(f"the ledger {self.path} is from an earlier Pagedex", "run: pagedex index")
            self._db.executescript(_FROM_FORMAT_1)
            self.format = FORMAT

    def query(self, sql: str, *values: Any) -> list[Any]:
        with self.lock:
            try:
                return self._db.execute(sql, values).fetchall()
            except sqlite3.DatabaseError as error:
                raise self._translate(error) from error

    def stream(self, sql: str, *values: Any) -> Iterator[Any]:
        """For a connection that nothing else is using."""
        with self._translated():
            yield from self._db.execute(sql, values)

    def many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with self.transaction():
            self._db.executemany(sql, rows)

    def query_with_rows(self, sql: str, rows: Sequence[Sequence[Any]]) -> list[Any]:
        """The rows stand for `{rows}` in the statement, some at a time.

        SQLite then works through them without Python's global lock, which `executemany` takes back for each row.
        """
        found = []
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = rows[start : start + _ROWS_AT_ONCE]
            places = ", ".join([f"({', '.join('?' * len(some[0]))})"] * len(some))
            found += self.query(sql.format(rows=f"VALUES {places}"), *chain.from_iterable(some))
        return found

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.lock, self._translated():
            if self._db.in_transaction:
                yield
                return
            self._db.execute("BEGIN IMMEDIATE")
            with self._db:
                yield

    def shrink(self) -> None:
        """Give free pages back to the disk, if they are over half of the file. It takes as long as copying the rest."""
        ((free,),), ((total,),) = self.query("PRAGMA freelist_count"), self.query("PRAGMA page_count")
        if free > max(total // 2, _ALWAYS_KEPT_FREE):
            with suppress(StoreUnavailableError):  # the disk has no room for the copy
                self.query("VACUUM")
                self.query("PRAGMA wal_checkpoint(PASSIVE)")

    def copy_to(self, path: Path) -> None:
        with self.lock, self._translated():
            target = sqlite3.connect(path)
            try:
                self._db.backup(target)
            finally:
                target.close()

    def close(self) -> None:
        with self.lock:
            self._db.close()

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise self._translate(error) from error

    def _translate(self, error: sqlite3.DatabaseError) -> StoreError:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}:
            remedy = "delete that file: the next run recovers it from the index"
            return DamagedLedgerError(f"the ledger {self.path} is damaged: {error}", remedy)
        remedy = "check the data folder's disk space and permissions, then run again"
        return StoreUnavailableError(f"the ledger {self.path} cannot be used: {error}", remedy)


def delete_database(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
