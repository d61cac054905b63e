"""The vectors of the embedded index. They have a file of their own, which a rebuild leaves alone."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from connector.errors import StoreError, StoreUnavailableError
from connector.index.stored import FORMAT, check_format
from connector.index.vectors import PageVectors, VectorKey, VectorStore

_BUSY_SECONDS = 30
_ROWS_AT_ONCE = 1000
_TABLE = """
CREATE TABLE vectors (
    checksum TEXT NOT NULL, digest TEXT NOT NULL, model TEXT NOT NULL, data BLOB NOT NULL, UNIQUE (checksum, digest)
)
"""


class EmbeddedVectors(VectorStore):
    def __init__(self, path: Path) -> None:
        self._path = path

    def exists(self) -> bool:
        return self._path.exists()

    def get(self, model: str, keys: Collection[VectorKey]) -> dict[VectorKey, bytes]:
        lookup = "SELECT data FROM vectors WHERE checksum = ? AND digest = ? AND model = ?"
        with self._opened() as db:
            return {key: data for key in keys for (data,) in db.execute(lookup, (*key, model))} if db else {}

    def put(self, vectors: Iterable[PageVectors]) -> None:
        rows = ((*key, model, data) for key, model, data in vectors)
        while batch := list(islice(rows, _ROWS_AT_ONCE)):
            with self._opened(write=True, create=True) as db:
                assert db
                db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", batch)

    def delete(self, checksums: Collection[str]) -> None:
        with self._opened(write=True) as db:
            if db:
                db.executemany("DELETE FROM vectors WHERE checksum = ?", [(checksum,) for checksum in checksums])

    def checksums(self) -> Iterator[str]:
        listing = "SELECT DISTINCT checksum FROM vectors WHERE checksum > ? ORDER BY checksum"
        return (checksum for (checksum,) in self._paged(listing, ""))

    def export(self) -> Iterator[PageVectors]:
        rows = self._paged("SELECT rowid, * FROM vectors WHERE rowid > ? ORDER BY rowid", 0)
        return (PageVectors(VectorKey(checksum, digest), model, data) for _, checksum, digest, model, data in rows)

    def _paged(self, listing: str, after: object) -> Iterator[Any]:
        """No lock is held while the caller has a row."""
        while True:
            with self._opened() as db:
                rows = db.execute(f"{listing} LIMIT {_ROWS_AT_ONCE}", (after,)).fetchall() if db else []
            if not rows:
                return
            yield from rows
            after = rows[-1][0]

    @contextmanager
    def _opened(self, *, write: bool = False, create: bool = False) -> Iterator[sqlite3.Connection | None]:
        """One transaction, or `None` if nothing was ever stored."""
        if not create and not self._path.exists():
            yield None
            return
        try:
            with closing(sqlite3.connect(self._path, timeout=_BUSY_SECONDS, isolation_level=None)) as db:
                if create:
                    db.execute("PRAGMA page_size = 16384")
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                (found,) = db.execute("PRAGMA user_version").fetchone()
                check_format(str(self._path), found or FORMAT)
                if create and not found:
                    db.execute(_TABLE)
                    db.execute(f"PRAGMA user_version = {FORMAT}")
                yield db if found or create else None
                db.execute("COMMIT")
        except sqlite3.Error as error:
            message = f"cannot use the vectors at {self._path}: {error}"
            if isinstance(error, sqlite3.OperationalError):
                raise StoreUnavailableError(message, "check the data folder's permissions and free space") from error
            raise StoreError(message, "delete that file, and run: pagedex index --rebuild") from error
