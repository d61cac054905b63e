"""Comparing the ledger with the index, and mending a ledger that is new or may be behind."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from threading import Lock
from typing import NamedTuple

from connector.documents import document_file_id
from connector.index.base import Index, StoredFile
from connector.ingest.state.destination import Shard
from connector.ingest.state.ledger import Ledger
from connector.ingest.state.rows import DIRTY, DONE, UNKNOWN_PLACEMENT, Row, chunks

_ADOPTING = Lock()  # a daemon runs several passes at once


class Difference(NamedTuple):
    """A file on which the two disagree. One of them may not know it."""

    kind: str
    explanation: str
    row: Row | None
    file: StoredFile | None


def compare(rows: Iterable[Row], files: Iterable[StoredFile]) -> Iterator[Difference]:
    """A merge of both by `file.id`."""
    rows, files = iter(rows), iter(files)
    row, file = next(rows, None), next(files, None)
    while row or file:
        ours = row if row and (not file or row.id <= file.file_id) else None
        theirs = file if file and (not row or file.file_id <= row.id) else None
        if found := _difference(ours, theirs):
            yield Difference(*found, ours, theirs)
        row, file = next(rows, None) if ours else row, next(files, None) if theirs else file


def _difference(row: Row | None, file: StoredFile | None) -> tuple[str, str] | None:
    if row is None:
        return "orphan", "it is in the index, but not in the ledger"
    expected = len(row.span.numbers)
    if row.state != DONE:
        return "unfinished", "a pass is writing it, or was interrupted"
    if file is None:
        return ("missing", "it is in the ledger, but not in the index") if expected else None
    if (file.pages, file.lowest, file.highest) != (expected, row.low, row.high):
        return "pages", f"the index has {file.pages} documents of it, and the ledger says {expected}"
    if file.checksum != row.checksum:
        return "stale", "the index has pages of other bytes than the ledger says"
    return None


def stored_files(index: Index, source: str, shard: Shard | None) -> Iterator[StoredFile]:
    """Without those of other shards. A member belongs to the shard of its file."""
    return (file for file in index.files(source) if not shard or shard.owns(document_file_id(source, file.path)))


def adopt(ledger: Ledger, index: Index, source: str, shard: Shard | None) -> None:
    """Once for each index: mark as dirty whatever it holds of a source otherwise than the ledger says.

    The pass then parses or deletes those files like any others, so nothing is left an orphan and the guards apply.
    """
    with _ADOPTING:
        if ledger.note(source, "adopted"):
            return
        with closing(Ledger(ledger.db.path, create=False)) as snapshot:
            differences = compare(snapshot.by_id(source), stored_files(index, source, shard))
            for rows in chunks(filter(None, (_dirty(source, each) for each in differences)), 2000):
                roots = (_root(ledger, source, path) for path in {row.path for row in rows if row.member})
                ledger.put([*roots, *rows])
        ledger.set_note(source, "adopted", True)


def _dirty(source: str, difference: Difference) -> Row | None:
    row, file = difference.row, difference.file
    if file is None:
        return row and row._replace(state=DIRTY)
    if row:
        return row._replace(state=DIRTY, low=min(row.low, file.lowest), high=max(row.high, file.highest))
    row = Row(source, file.path, file.member, file.file_id, placement=UNKNOWN_PLACEMENT, checksum=file.checksum)
    return row._replace(low=file.lowest, high=file.highest)


def _root(ledger: Ledger, source: str, path: bytes) -> Row:
    """Members are visited and deleted through their file, which may have no pages of its own left."""
    row = ledger.get(source, path) or Row(source, path, "", document_file_id(source, path), low=1)
    return row._replace(state=DIRTY)
