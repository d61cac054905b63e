"""The finished attempts of files that wait for a later stage, so that a kill costs only the page in hand."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock

from connector.execution.runner import Answer

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS attempts (checksum TEXT, key TEXT, answer BLOB, PRIMARY KEY (checksum, key));
"""


class AttemptCache:
    """Any thread may use it. It only saves time, so it has no format to keep: what cannot be read is done again."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._db: sqlite3.Connection | None = None
        self._lock = Lock()

    def get(self, checksum: str, key: str) -> Answer | None:
        if self._path.exists():
            with suppress(Exception), self._opened() as db:
                sql = "SELECT answer FROM attempts WHERE checksum = ? AND key = ?"
                return next((pickle.loads(found) for (found,) in db.execute(sql, (checksum, key)).fetchall()), None)
        return None

    def put(self, checksum: str, answers: Mapping[str, Answer]) -> None:
        rows = [(checksum, key, pickle.dumps(answer)) for key, answer in answers.items()]
        with suppress(sqlite3.Error), self._opened() as db:
            db.executemany("INSERT OR REPLACE INTO attempts VALUES (?, ?, ?)", rows)

    def drop(self, checksums: Iterable[str | None]) -> None:
        if self._path.exists():
            with suppress(sqlite3.Error), self._opened() as db:
                db.executemany("DELETE FROM attempts WHERE checksum = ?", zip(checksums))

    def close(self, *, delete: bool = False) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db = None
            for suffix in ("", "-wal", "-shm") if delete else ():
                Path(f"{self._path}{suffix}").unlink(missing_ok=True)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            if not self._db:
                db = sqlite3.connect(self._path, check_same_thread=False)
                db.executescript(_SCHEMA)
                self._db = db
            with self._db:
                yield self._db
