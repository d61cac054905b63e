"""The ledger: what the index holds of each file, and what a kill may have left half done."""

import itertools
import json
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from connector.errors import StoreError
from connector.index.base import Stamp
from connector.ingest.state.database import Database
from connector.ingest.state.fingerprints import in_chunks
from connector.ingest.state.pending import PendingWork
from connector.ingest.state.rows import DELETING, DONE, STATUSES, Row

_CHUNK = 5000
_COPIES = 4
_MOST_KNOWN_ABSENT = 50_000
_AFTER_ALL_PATHS = b"\xff" * 4097
OWN = ""  # notes on the ledger itself; no source has this name

_KeyOrChecksum: TypeAlias = tuple[str, bytes, str] | str


class Usage(NamedTuple):
    """`files` share a recipe and a type; `sample` is one of them."""

    sample: Row
    files: int


class Ledger:
    """Any thread may use it. Long listings are read in chunks, so rows may be changed meanwhile.

    It remembers the keys and checksums for which a bulk query found no row, until `put` adds one. A new file's visit
    then needs no query of its own.
    """

    def __init__(self, path: Path, *, create: bool = True) -> None:
        self.db = Database(path, create=create)
        self.pending = PendingWork(self.db)
        self._recipe_ids: dict[str, int] = {}
        self._recipes: dict[int, str] = {}
        self._absent: set[_KeyOrChecksum] = set()
        try:
            stamp, revision = (self.note(OWN, key) if self.db.format else None for key in ("stamp", "revision"))
        except StoreError:
            self.close()
            raise
        self.stamp = Stamp(*stamp) if stamp else None
        self._revisions = itertools.count((revision or 0) + 1)

    def close(self) -> None:
        self.db.close()

    def knows(self, stamp: Stamp | None) -> bool:
        """Whether this is the ledger's index, be it rebuilt since."""
        return bool(self.stamp and stamp and self.stamp.identity == stamp.identity)

    def follow(self, stamp: Stamp) -> None:
        """Take on another index: one that another writer rebuilt is checked, and of any other nothing is known."""
        with self.db.transaction():
            if self.knows(stamp):
                self.db.query("DELETE FROM notes WHERE key = 'adopted'")
            else:
                self.db.query("DELETE FROM files")
                self.db.query("DELETE FROM pending")
                self.db.query("DELETE FROM notes WHERE source != ?", OWN)
            self._note_stamp(stamp)
        self.stamp = stamp

    def restamp(self, stamp: Stamp) -> None:
        """Take on an index that the caller is filling."""
        self._note_stamp(stamp)
        self.stamp = stamp

    def _note_stamp(self, stamp: Stamp) -> None:
        self.set_note(OWN, "stamp", [stamp.identity, stamp.generation])

    def note(self, source: str, key: str) -> Any:
        found = self.db.query("SELECT value FROM notes WHERE source = ? AND key = ?", source, key)
        return json.loads(found[0][0]) if found else None

    def set_note(self, source: str, key: str, value: Any) -> None:
        self.db.query("INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", source, key, json.dumps(value))

    def forget_notes(self, source: str) -> None:
        self.db.query("DELETE FROM notes WHERE source = ?", source)

    def next_revision(self) -> int:
        return next(self._revisions)

    def save_revision(self) -> None:
        """See to it that the next process counts on from above every revision given out."""
        self.set_note(OWN, "revision", self.next_revision())

    def recipe_id(self, recipe: str) -> int:
        if recipe not in self._recipe_ids:
            self.db.query("INSERT OR IGNORE INTO recipes (recipe) VALUES (?)", recipe)
            self._recipe_ids[recipe] = self.db.query("SELECT id FROM recipes WHERE recipe = ?", recipe)[0][0]
        return self._recipe_ids[recipe]

    def recipe(self, number: int) -> str:
        if number not in self._recipes:
            self._recipes[number] = self.db.query("SELECT recipe FROM recipes WHERE id = ?", number)[0][0]
        return self._recipes[number]

    def get(self, source: str, path: bytes, member: str = "") -> Row | None:
        if (source, path, member) in self._absent:
            return None
        found = self.db.query("SELECT * FROM files WHERE source = ? AND path = ? AND member = ?", source, path, member)
        return Row._make(found[0]) if found else None

    def get_all(self, keys: Sequence[tuple[str, bytes, str]]) -> list[Row | None]:
        """The row of each source, path and member."""
        sql = """
            WITH wanted (source, path, member) AS ({rows})
            SELECT files.* FROM wanted CROSS JOIN files USING (source, path, member)
        """
        with self.db.lock:
            unknown = [key for key in keys if key not in self._absent]
            found = {row[:3]: Row._make(row) for row in self.db.query_with_rows(sql, unknown)}
            self._note_absent([key for key in unknown if key not in found])
        return [found.get(key) for key in keys]

    def _note_absent(self, keys: Iterable[_KeyOrChecksum]) -> None:
        if len(self._absent) > _MOST_KNOWN_ABSENT:
            self._absent.clear()
        self._absent.update(keys)

    def put(self, rows: Sequence[Row]) -> None:
        if rows:
            with self.db.transaction():
                self._absent.difference_update([row[:3] for row in rows], [row.checksum for row in rows])
                self.db.query_with_rows("INSERT OR REPLACE INTO files {rows}", rows)
                self.save_revision()

    def drop(self, rows: Sequence[Row]) -> None:
        if rows:
            with self.db.transaction():
                self.db.many("DELETE FROM files WHERE source = ? AND path = ? AND member = ?", (r[:3] for r in rows))
                self.pending.drop(rows)
                self.pending.note_replaced(rows)

    def ask_to_revisit(self, source: str, paths: Iterable[bytes]) -> None:
        sql = "UPDATE files SET revisit = 1 WHERE source = ? AND path = ? AND member = ''"
        self.db.many(sql, ((source, path) for path in paths))

    def revisit_all(self, source: str, *, distrust_fingerprints: bool) -> None:
        sql = "UPDATE files SET revisit = 1, fingerprint = iif(?, '', fingerprint) WHERE source = ? AND member = ''"
        self.db.query(sql, distrust_fingerprints, source)

    def revisit_under(self, source: str, under: bytes) -> None:
        sql = "UPDATE files SET revisit = 1 WHERE source = ? AND path >= ? AND path < ? AND member = ''"
        self.db.many(sql, ((source, *span) for span in _spans(under)))

    def fingerprints(self, source: str, under: bytes, now: float) -> Iterator[tuple[bytes, str]]:
        """The files at or under a path in order, each with its fingerprint, or "" if it needs a visit anyway."""
        chunks = (chunk for span in _spans(under) for chunk in in_chunks(self.db, source, *span, now))
        return itertools.chain.from_iterable(chunks)

    def rows(self, source: str, where: str = "1") -> Iterator[Row]:
        sql = f"SELECT * FROM files WHERE source = ? AND (path, member) > (?, ?) AND ({where})"
        after: tuple[bytes, str] = (b"", "")
        while chunk := self.db.query(f"{sql} ORDER BY path, member LIMIT {_CHUNK}", source, *after):
            yield from map(Row._make, chunk)
            after = chunk[-1][1:3]

    def by_id(self, source: str) -> Iterator[Row]:
        return map(Row._make, self.db.stream("SELECT * FROM files WHERE source = ? ORDER BY id", source))

    def members(self, source: str, path: bytes) -> Iterator[Row]:
        sql = f"SELECT * FROM files WHERE source = ? AND path = ? AND member > ? ORDER BY member LIMIT {_CHUNK}"
        after = ""
        while chunk := self.db.query(sql, source, path, after):
            yield from map(Row._make, chunk)
            after = chunk[-1][2]

    def inside(self, row: Row) -> list[Row]:
        """The members of a member, at any depth."""
        sql = "SELECT * FROM files WHERE source = ? AND path = ? AND member > ? AND member < ?"
        bounds = f"{row.member}!/", f"{row.member}!0"
        return list(map(Row._make, self.db.query(sql, row.source, row.path, *bounds))) if row.has_members else []

    def with_status(self, source: str, statuses: Container[str]) -> Iterator[Row]:
        """A transient error counts as `failed`."""
        wanted = ", ".join(f"'{status}'" for status in STATUSES if status in statuses)
        return self.rows(source, f"iif(transient_error IS NULL, status, 'failed') IN ({wanted})")

    def retries(self, after: float, until: float) -> list[tuple[str, bytes]]:
        """The files with a transient error whose back-off ends in this span of time."""
        sql = "SELECT source, path FROM files WHERE transient_error IS NOT NULL AND retry_at > ? AND retry_at <= ?"
        return self.db.query(sql, after, until)

    def with_checksum(self, checksum: str, media_type: str, newer_than: int = -1) -> Iterator[Row]:
        """Finished files that have these bytes: a few of each recipe, however many copies there are."""
        if checksum in self._absent:
            return
        sql = f"""
            SELECT * FROM files INDEXED BY files_by_checksum
            WHERE checksum = ? AND recipe > ? AND media_type = ? AND state = {DONE} AND revision > ?
            ORDER BY recipe LIMIT {_COPIES}
        """
        after: int | None = 0
        while rows := list(map(Row._make, self.db.query(sql, checksum, after, media_type, newer_than))):
            yield from rows
            after = rows[-1].recipe

    def checksums_among(self, checksums: Sequence[str]) -> set[str]:
        """Those that any file or member has."""
        sql = "SELECT column1 FROM ({rows}) WHERE EXISTS (SELECT 1 FROM files WHERE checksum = column1)"
        with self.db.lock:
            found = {checksum for (checksum,) in self.db.query_with_rows(sql, list(zip(checksums)))}
            self._note_absent(set(checksums) - found)
        return found

    def copies(self, checksum: str) -> list[tuple[str, bytes, bool]]:
        """The files with these bytes, each with whether it got them since its source's last settled pass."""
        sql = f"""
            SELECT source, path, arrived >
                coalesce((SELECT value + 0 FROM notes WHERE notes.source = files.source AND key = 'settled'), 0)
            FROM files INDEXED BY files_by_checksum
            WHERE checksum = ? AND member = '' AND state != {DELETING} ORDER BY 3 DESC
        """
        return self.db.query(sql, checksum)

    def has_files(self, source: str, under: bytes) -> bool:
        """Whether it knows a file at this path, or under it."""
        sql = "SELECT 1 FROM files WHERE source = ? AND path >= ? AND path < ? LIMIT 1"
        return any(
            self.db.query(sql, source, under + start, under + end) for start, end in ((b"", b"\0"), (b"/", b"0"))
        )

    def usages(self, source: str) -> list[Usage]:
        sql = """
            SELECT files.*, uses FROM (
                SELECT source, path, member, count(*) AS uses FROM files
                WHERE source = ? AND recipe IS NOT NULL GROUP BY recipe, media_type
            ) CROSS JOIN files USING (source, path, member)
        """
        return [Usage(Row._make(found[:-1]), found[-1]) for found in self.db.query(sql, source)]

    def count(self, source: str) -> int:
        """How many files a source has, without their members."""
        return int(self.db.query("SELECT count(*) FROM files WHERE source = ? AND member = ''", source)[0][0])

    def totals(self, source: str) -> list[tuple[str, int, int, int, int]]:
        """For each status: files, members, pages, and files that wait for a visit."""
        sql = f"""
            SELECT iif(transient_error IS NULL, status, 'failed'), sum(member = ''), sum(member != ''),
                sum(iif(state = {DONE}, high, 0)),
                sum(member = '' AND (state != {DONE} OR revisit OR transient_error IS NOT NULL))
            FROM files WHERE source = ? GROUP BY 1
        """
        return self.db.query(sql, source)


def _spans(under: bytes) -> list[tuple[bytes, bytes]]:
    """The ranges of the paths at or under one."""
    return [(under, under + b"\0"), (under + b"/", under + b"0")] if under else [(b"", _AFTER_ALL_PATHS)]
