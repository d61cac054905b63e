"""The `Index` on one SQLite file."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from connector.documents import PageDocument
from connector.errors import IndexMissingError
from connector.index.base import Index, PageSpan, Stamp, StoredFile
from connector.index.embedded import rows, search
from connector.index.embedded.database import PAGE_IDS, Database
from connector.index.query.syntax import parse_request
from connector.index.results import Hit, Results, Search
from connector.index.stored import merge_versions, new_stamp
from connector.model import MAX_PAGE_NUMBER, Document

_FILES_AT_ONCE = 2000
_WORTH_MERGING = 20_000  # pages
_MERGE_STEP = 2000  # blocks of 4 KB in one transaction, so that other writers get their turn
_FILES_OF_SOURCE = f"""
SELECT file_id, relative, member, checksum,
    count(*), min(pages.id) & {MAX_PAGE_NUMBER}, max(pages.id) & {MAX_PAGE_NUMBER}
FROM files CROSS JOIN {PAGE_IDS} AS pages ON pages.id {rows.pages_of("files.id")}
WHERE file_id IN (
    SELECT DISTINCT file_id FROM files WHERE file_id > ? AND source_name = ? ORDER BY file_id LIMIT {_FILES_AT_ONCE}
)
GROUP BY file_id, files.id ORDER BY file_id
"""


class EmbeddedIndex(Index):
    """Any number of processes may read it while one writes."""

    def __init__(self, path: Path) -> None:
        self._database = Database(path)
        self._unmerged = 0

    def describe(self) -> str:
        return str(self._database.path)

    def stamp(self) -> Stamp | None:
        try:
            with self._database.reading() as db:
                return Stamp(*db.execute("SELECT identity, generation FROM stamp").fetchone())
        except IndexMissingError:
            return None

    def prepare(self) -> Stamp:
        if self.stamp() is None:
            self._database.create(new_stamp())
        with self._database.writing() as db:
            return Stamp(*db.execute("SELECT identity, generation FROM stamp").fetchone())

    def write(self, files: Sequence[Sequence[PageDocument]]) -> dict[str, str]:
        latest = {pages[0].placement.file_id: [page.as_json() for page in pages] for pages in files if pages}
        spans = [
            PageSpan(file_id, range(documents[0]["page"]["number"], documents[-1]["page"]["number"] + 1))
            for file_id, documents in latest.items()
        ]
        with self._database.writing() as db:
            rows.delete(db, spans)
            rows.insert(db, latest.values())
            self._unmerged += sum(map(len, latest.values()))
        return {}

    def delete(self, spans: Sequence[PageSpan]) -> None:
        with self._database.writing() as db:
            rows.delete(db, spans)

    def read(self, span: PageSpan) -> list[PageDocument]:
        with self._database.reading() as db:
            return list(map(PageDocument.from_json, rows.read(db, span)))

    def refresh(self) -> None:
        """Searches see each write at once, but are slowed by each segment. Once half is new, those are merged."""
        with self._database.reading() as db:
            if self._unmerged < _WORTH_MERGING:
                return
            (pages,) = db.execute(f"SELECT count(*) FROM {PAGE_IDS}").fetchone()
        if 2 * self._unmerged >= pages:
            self._unmerged = 0
            for table in ("words", "exact"):
                self._merge(table)

    def _merge(self, table: str) -> None:
        """A negative step starts a merge of all segments, and one that changes under two rows has found no work."""
        step, changes = -_MERGE_STEP, 2
        while changes >= 2:
            with self._database.writing() as db:
                before = db.total_changes
                db.execute(f"INSERT INTO {table} ({table}, rank) VALUES ('merge', ?)", (step,))
                step, changes = _MERGE_STEP, db.total_changes - before

    def sources(self) -> dict[str, int]:
        with self._database.reading() as db:
            joined = f"files CROSS JOIN {PAGE_IDS} AS pages ON pages.id {rows.pages_of('files.id')}"
            return dict(db.execute(f"SELECT source_name, count(*) FROM {joined} GROUP BY source_name"))

    def files(self, source: str) -> Iterator[StoredFile]:
        after = ""
        while True:
            with self._database.reading() as db:
                versions = [StoredFile(*row) for row in db.execute(_FILES_OF_SOURCE, (after, source))]
            if not versions:
                return
            yield from merge_versions(versions)
            after = versions[-1].file_id

    def export(self, source: str | None = None) -> Iterator[Document]:
        listing = "SELECT DISTINCT file_id FROM files WHERE :source IS NULL OR source_name = :source ORDER BY file_id"
        with self._database.reading() as db:
            for (file_id,) in db.execute(listing, {"source": source}):
                yield from rows.read(db, PageSpan(file_id, range(MAX_PAGE_NUMBER + 1)))

    def search(self, request: Search) -> Results:
        query = parse_request(request)
        with self._database.reading() as db:
            return search.best_files(db, query, request)

    def search_all(self, request: Search) -> Iterator[Hit]:
        query = parse_request(request, paged=False)
        with self._database.reading() as db:
            yield from search.every_page(db, query, request)

    def start_rebuild(self) -> "EmbeddedIndex":
        path = self._database.path
        staged = EmbeddedIndex(path.with_name(f"{path.name}.rebuild"))
        staged._database.remove()
        staged._database.create(new_stamp(self.prepare().identity))
        return staged

    def finish_rebuild(self, staged: Index) -> None:
        """Renaming a database that others have open can corrupt it, so it is copied over in one transaction."""
        assert isinstance(staged, EmbeddedIndex)
        with staged._database.connection() as new, self._database.connection() as live:
            new.backup(live)
            live.execute("PRAGMA wal_checkpoint(PASSIVE)")
        staged._database.remove()

    def close(self) -> None:
        self._database.close()
