"""What one pass has to remember, kept in a temporary database so that memory does not grow with the sources."""

import json
import pickle
import sqlite3
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from threading import Lock
from typing import Any
from uuid import uuid4

from connector.documents import PageDocument
from connector.errors import StoreUnavailableError
from connector.ingest.state.rows import Row
from connector.sources.base import Entry

_CHUNK = 1000
_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
BEGIN;
CREATE TABLE visits (source TEXT, path BLOB, size INT, entry BLOB, second_try INT);
CREATE INDEX visits_by_size ON visits (size);
CREATE TABLE gone (source TEXT, path BLOB, PRIMARY KEY (source, path)) WITHOUT ROWID;
CREATE TABLE added (checksum TEXT PRIMARY KEY, files INT) WITHOUT ROWID;
CREATE TABLE kept (checksum, file, member, row, documents, PRIMARY KEY (checksum, file, member));
"""


class Worklist:
    """One transaction that is never committed, so a small pass never reaches the disk. Any thread may use it."""

    def __init__(self, scratch: Path) -> None:
        self.folder = scratch
        self._path = scratch / f"pass-{uuid4().hex}.sqlite"
        self._lock = Lock()
        self._has_kept = False
        try:
            self._db = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)
            self._db.executescript(_SCHEMA)
        except sqlite3.OperationalError as error:
            raise self._full(error) from error

    def close(self) -> None:
        with self._lock:
            self._db.close()
        self._path.unlink(missing_ok=True)

    def add_visit(self, source: str, entry: Entry, *, second_try: bool = False) -> None:
        sql = "INSERT INTO visits (source, path, size, entry, second_try) VALUES (?, ?, ?, ?, ?)"
        self._query(sql, source, entry.path, entry.size, pickle.dumps(tuple(entry)), second_try)

    def visits(self, *, second_try: bool) -> Iterator[tuple[str, Entry]]:
        sql = f"SELECT rowid, source, entry FROM visits WHERE rowid > ? AND second_try = ? ORDER BY 1 LIMIT {_CHUNK}"
        after = 0
        while chunk := self._query(sql, after, second_try):
            files = [(source, Entry._make(pickle.loads(entry))) for _, source, entry in chunk]
            yield from _in_working_order(files)
            after = chunk[-1][0]

    def paths(self, source: str) -> Iterator[bytes]:
        """Those of a source's files that are to be visited."""
        sql, after = f"SELECT rowid, path FROM visits WHERE rowid > ? AND source = ? ORDER BY 1 LIMIT {_CHUNK}", 0
        while chunk := self._query(sql, after, source):
            yield from (path for _, path in chunk)
            after = chunk[-1][0]

    def may_want(self, row: Row) -> bool:
        """Whether another file of this pass might have the row's bytes."""
        sql = "SELECT 1 FROM visits WHERE size = ? AND (source, path) != (?, ?) LIMIT 1"
        return bool(self._query(sql, row.size, row.source, row.path))

    def add_gone(self, source: str, path: bytes) -> None:
        self._query("INSERT OR IGNORE INTO gone VALUES (?, ?)", source, path)

    def is_gone(self, source: str, path: bytes) -> bool:
        return bool(self._query("SELECT 1 FROM gone WHERE source = ? AND path = ?", source, path))

    def has_gone(self, source: str, under: bytes) -> bool:
        """Whether a file in this folder, at any depth, is gone."""
        sql = "SELECT path FROM gone WHERE source = ? AND path > ? ORDER BY 1 LIMIT 1"
        prefix = under + b"/" if under else b""
        return any(path.startswith(prefix) for (path,) in self._query(sql, source, prefix))

    def spare(self, source: str, under: bytes) -> None:
        """Take a path, and all under it, off the list of what is gone."""
        if not under:
            self._query("DELETE FROM gone WHERE source = ?", source)
        self._query("DELETE FROM gone WHERE source = ? AND path = ?", source, under)
        self._query("DELETE FROM gone WHERE source = ? AND path > ? AND path < ?", source, under + b"/", under + b"0")

    def gone(self, source: str) -> Iterator[bytes]:
        sql, after = f"SELECT path FROM gone WHERE source = ? AND path > ? ORDER BY 1 LIMIT {_CHUNK}", b""
        while chunk := self._query(sql, source, after):
            yield from (path for (path,) in chunk)
            after = chunk[-1][0]

    def note_added(self, checksums: list[str]) -> None:
        sql = """
            INSERT INTO added SELECT value, 1 FROM json_each(?) WHERE true
            ON CONFLICT (checksum) DO UPDATE SET files = files + 1
        """
        self._query(sql, json.dumps(checksums))

    def take_added(self, checksum: str) -> bool:
        """Pair a file that is gone with one that this pass added, if one with its bytes is left."""
        if found := self._query("SELECT 1 FROM added WHERE checksum = ? AND files > 0", checksum):
            self._query("UPDATE added SET files = files - 1 WHERE checksum = ?", checksum)
        return bool(found)

    def keep(self, root: Row, files: Iterable[tuple[Row, list[PageDocument]]]) -> None:
        """Hold on to pages that are about to be overwritten."""
        self._has_kept = True
        for row, documents in files:
            values = (root.checksum, root.id, row.member, pickle.dumps(row), pickle.dumps(documents))
            self._query("INSERT OR REPLACE INTO kept VALUES (?, ?, ?, ?, ?)", *values)

    def kept_files(self, checksum: str) -> list[Row]:
        sql = "SELECT row FROM kept WHERE checksum = ? AND member = '' LIMIT 8"
        return [pickle.loads(row) for (row,) in self._query(sql, checksum)] if self._has_kept else []

    def kept_members(self, root: Row) -> list[Row]:
        sql = "SELECT row FROM kept WHERE checksum = ? AND file = ? AND member != '' ORDER BY member"
        return [pickle.loads(row) for (row,) in self._query(sql, root.checksum, root.id)]

    def kept_documents(self, root: Row, member: str) -> list[PageDocument]:
        sql = "SELECT documents FROM kept WHERE checksum = ? AND file = ? AND member = ?"
        documents: list[PageDocument] = pickle.loads(self._query(sql, root.checksum, root.id, member)[0][0])
        return documents

    def _query(self, sql: str, *values: Any) -> list[Any]:
        with self._lock:
            try:
                return self._db.execute(sql, values).fetchall()
            except sqlite3.OperationalError as error:
                raise self._full(error) from error

    def _full(self, error: sqlite3.OperationalError) -> StoreUnavailableError:
        message = f"temporary files cannot be written to {self._path.parent}: {error}"
        return StoreUnavailableError(message, "free some disk space, then run again")


def _in_working_order(files: list[tuple[str, Entry]]) -> list[tuple[str, Entry]]:
    """The smallest come first, up to a quarter of the bytes, so that most files are soon searchable.

    The others follow from the largest down. A large file at the end would be parsed and written while cores idle.
    """
    files = sorted(files, key=lambda file: file[1].size)
    totals = list(accumulate(entry.size for _, entry in files))
    small = bisect_right(totals, totals[-1] / 4)
    return [*files[:small], *reversed(files[small:])]
