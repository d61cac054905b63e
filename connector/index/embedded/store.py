"""The `Index` on one SQLite file."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from connector.documents import PageDocument, Placement
from connector.errors import IndexMissingError
from connector.index.base import Index, PageSpan, Stamp, StoredFile
from connector.index.embedded import format1, fulltext, rows
from connector.index.embedded.database import Database
from connector.index.embedded.vectors import EmbeddedVectors
from connector.index.migration import migrate
from connector.index.results import Hit, Results, Search
from connector.index.stored import FORMAT, new_stamp, stale_stems_note
from connector.model import MAX_PAGE_NUMBER, Document

_WORTH_MERGING = 20_000  # pages
_FILES_AND_PAGES = f"files CROSS JOIN {fulltext.PAGE_IDS} AS pages ON pages.id {rows.pages_of('files.id')}"
_FILES_OF_SOURCE = f"""
SELECT file_id, relative, member, files.checksum,
    count(*), min(pages.id) & {MAX_PAGE_NUMBER}, max(pages.id) & {MAX_PAGE_NUMBER}
FROM {_FILES_AND_PAGES} WHERE file_id > ? AND source_name = ? GROUP BY file_id ORDER BY file_id LIMIT 2000
"""


class EmbeddedIndex(Index):
    """Any number of processes may read it while one writes."""

    def __init__(self, path: Path) -> None:
        self.vectors = EmbeddedVectors(path.with_name("vectors.sqlite"))
        self._database = Database(path)
        self._unmerged = self._deleted = 0

    def describe(self) -> str:
        return str(self._database.path)

    def stamp(self) -> Stamp | None:
        try:
            with self._database.reading(oldest_format=1) as db:
                return Stamp(*db.execute("SELECT identity, generation FROM stamp").fetchone())
        except IndexMissingError:
            return None

    def outdated(self) -> bool:
        try:
            with self._database.connection(oldest_format=1) as db:
                return self._database.format(db) < FORMAT
        except IndexMissingError:
            return False

    def prepare(self) -> Stamp:
        if self.stamp() is None:
            self._database.create(new_stamp())
        if self.outdated():
            with self._database.reading(oldest_format=1) as db:
                pages = format1.count(db)
            migrate(self, self._latest_of_format_1(), pages)
        with self._database.writing() as db:
            if not fulltext.is_current(db):
                fulltext.reindex(db)
            return Stamp(*db.execute("SELECT identity, generation FROM stamp").fetchone())

    def _latest_of_format_1(self) -> Iterator[Document]:
        with self._database.reading(oldest_format=1) as db:
            yield from format1.export(db, None, only_latest=True)

    def write(self, files: Sequence[Sequence[PageDocument]]) -> dict[str, str]:
        for batch in rows.batches({pages[0].placement.file_id: pages for pages in files if pages}.values()):
            done = False
            while not done:
                with self._database.writing() as db:
                    done = rows.write(db, batch)
            self._unmerged += sum(len(part.pages) for part in batch)
        return {}

    def place(self, files: Sequence[tuple[Placement, range]]) -> set[str]:
        missing = set()
        for start in range(0, len(files), rows.PLACED_AT_ONCE):
            with self._database.writing() as db:
                some = files[start : start + rows.PLACED_AT_ONCE]
                missing |= {new.file_id for new, numbers in some if not rows.place(db, new, numbers)}
        return missing

    def delete(self, spans: Sequence[PageSpan]) -> None:
        with self._database.reading() as db:
            pages = sorted({page for span in spans for page in rows.page_ids(db, span)})
        for start in range(0, len(pages), rows.DELETED_AT_ONCE):
            with self._database.writing() as db:
                rows.delete(db, pages[start : start + rows.DELETED_AT_ONCE])
        self._deleted += len(pages)

    def read(self, span: PageSpan) -> list[PageDocument]:
        with self._database.reading() as db:
            return list(rows.read(db, span))

    def refresh(self) -> None:
        """Searches see each write at once, but are slowed by each segment, and deleted words stay until a merge.

        So once half of the pages are new, or a fifth are gone, the segments are merged.
        """
        if self._unmerged >= _WORTH_MERGING or self._deleted:
            with self._database.reading() as db:
                (pages,) = db.execute(f"SELECT count(*) FROM {fulltext.PAGE_IDS}").fetchone()
            if self._unmerged >= max(_WORTH_MERGING, pages / 2) or 4 * self._deleted >= max(pages, 1):
                self._unmerged = self._deleted = 0
                fulltext.merge(self._database.writing)
        self._database.shrink()

    def sources(self) -> dict[str, int]:
        with self._database.reading() as db:
            return dict(db.execute(f"SELECT source_name, count(*) FROM {_FILES_AND_PAGES} GROUP BY source_name"))

    def files(self, source: str) -> Iterator[StoredFile]:
        after = ""
        while True:
            with self._database.reading() as db:
                files = [StoredFile(*row) for row in db.execute(_FILES_OF_SOURCE, (after, source))]
            if not files:
                return
            yield from files
            after = files[-1].file_id

    def checksums_among(self, checksums: Collection[str]) -> set[str]:
        with self._database.reading() as db:
            return {each for each in checksums if db.execute("SELECT 1 FROM files WHERE copy = ?", (each,)).fetchone()}

    def export(self, source: str | None = None) -> Iterator[Document]:
        listing = "SELECT id FROM files WHERE :source IS NULL OR source_name = :source ORDER BY file_id"
        with self._database.reading(oldest_format=1) as db:
            if self._database.format(db) == 1:
                yield from format1.export(db, source)
                return
            for (file,) in db.execute(listing, {"source": source}):
                yield from rows.export(db, file)

    def search(self, request: Search) -> Results:
        from connector.index.embedded import search  # a pass does without the query language

        with self._database.reading() as db:
            results = search.best_files(db, request, self.vectors)
            if fulltext.is_current(db):
                return results
            return replace(results, notes=(*results.notes, stale_stems_note("the next pagedex index")))

    def search_all(self, request: Search) -> Iterator[Hit]:
        from connector.index.embedded import search

        with self._database.reading() as db:
            yield from search.every_page(db, request, self.vectors)

    def start_rebuild(self, stamp: Stamp | None = None) -> "EmbeddedIndex":
        path = self._database.path
        staged = EmbeddedIndex(path.with_name(f"{path.name}.rebuild"))
        staged._database.remove()
        staged._database.create(stamp or new_stamp(self.prepare().identity))
        return staged

    def finish_rebuild(self, staged: Index) -> None:
        """Renaming a database that others have open can corrupt it, so it is copied over in one transaction."""
        assert isinstance(staged, EmbeddedIndex)
        with staged._database.connection() as new, self._database.connection(oldest_format=1) as live:
            new.backup(live)
            live.execute("PRAGMA wal_checkpoint(PASSIVE)")
        staged._database.remove()

    def close(self) -> None:
        self._database.close()
