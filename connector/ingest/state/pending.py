"""The ledger's table of the files and members that wait for a later stage."""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence

from connector.ingest.state.database import Database
from connector.ingest.state.rows import DONE, Row

_OF_FILE = "source = ? AND path = ? AND member = ?"


class PendingWork:
    """An entry belongs to one revision of its file, so finishing an older one leaves it in place."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def replace(self, files: Sequence[tuple[Row, Mapping[str, int]]]) -> None:
        """Say how many pages of each file wait for each stage."""
        self.drop(row for row, _ in files)
        entries = ((*row[:3], stage, row.revision, pages) for row, stages in files for stage, pages in stages.items())
        self._db.many("INSERT INTO pending VALUES (?, ?, ?, ?, ?, ?)", entries)

    def add_all(self, stage: str) -> None:
        sql = "INSERT OR REPLACE INTO pending SELECT source, path, member, ?, revision, high FROM files WHERE high > 0"
        self._db.query(sql, stage)

    def keep_only(self, stages: Collection[str]) -> None:
        self._db.query(f"DELETE FROM pending WHERE stage NOT IN ({', '.join('?' * len(stages))})", *stages)

    def drop(self, rows: Iterable[Row]) -> None:
        self._db.many(f"DELETE FROM pending WHERE {_OF_FILE}", (row[:3] for row in rows))

    def finish(self, stage: str, rows: Iterable[Row]) -> None:
        sql = f"DELETE FROM pending WHERE {_OF_FILE} AND stage = ? AND revision <= ?"
        self._db.many(sql, ((*row[:3], stage, row.revision) for row in rows))

    def of_file(self, source: str, path: bytes, stages: Container[str]) -> list[Row]:
        """The rows of a file and of its members that wait for any of these stages."""
        sql = """
            SELECT stage, files.* FROM pending CROSS JOIN files USING (source, path, member)
            WHERE source = ? AND path = ?
        """
        return list({Row._make(row) for stage, *row in self._db.query(sql, source, path) if stage in stages})

    def any_for(self, stages: Iterable[str]) -> bool:
        return any(self._db.query("SELECT 1 FROM pending WHERE stage = ? LIMIT 1", stage) for stage in stages)

    def totals(self, source: str) -> list[tuple[str, int, int]]:
        """Each stage for which files or members of the source wait, with their number and that of their pages."""
        return self._db.query("SELECT stage, count(*), sum(pages) FROM pending WHERE source = ? GROUP BY 1", source)

    def pages(self, stage: str, sources: Iterable[str]) -> int:
        return sum(pages for source in sources for name, _, pages in self.totals(source) if name == stage)

    def note_replaced(self, rows: Iterable[Row]) -> None:
        """These files are losing their bytes, so what a stage keeps for those may no longer be needed."""
        self._db.many("INSERT OR IGNORE INTO replaced VALUES (?)", ((row.checksum,) for row in rows if row.checksum))

    def take_unused_checksums(self) -> Iterator[list[str]]:
        """Those that a file had, and none has now. Each list is forgotten when the next is asked for."""
        in_use = "EXISTS (SELECT 1 FROM files WHERE files.checksum = replaced.checksum)"
        while found := self._db.query(f"SELECT checksum, {in_use} FROM replaced LIMIT 1000"):
            yield [checksum for checksum, used in found if not used]
            self._db.many("DELETE FROM replaced WHERE checksum = ?", (each[:1] for each in found))

    def files(self, stage: str, sources: Collection[str], at_once: int) -> Iterator[list[Row]]:
        """The rows of the finished files that wait for a stage, some at a time."""
        sql = f"""
            SELECT files.* FROM pending CROSS JOIN files USING (source, path, member)
            WHERE source = ? AND (pending.path, pending.member) > (?, ?) AND stage = ? AND state = {DONE}
            ORDER BY pending.path, pending.member LIMIT {at_once}
        """
        for source in sources:
            after: tuple[bytes, str] = (b"", "")
            while rows := list(map(Row._make, self._db.query(sql, source, *after, stage))):
                yield rows
                after = rows[-1].path, rows[-1].member
