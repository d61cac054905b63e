"""Copying an index with all that belongs to it, while another process may be writing to it.

The ledger is copied before the pages are read, and compared with the live one afterwards. A writer changes a file's
row before it touches the pages, so the pages of a row that is the same both times are whole. Other rows become dirty.

Only pages that differ are written. That lets a copy go on after a kill, and bring an earlier copy up to date.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from heapq import merge
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from connector.documents import split_path
from connector.errors import ConfigError, StoreError, StoreUnavailableError
from connector.index.base import Index, PageSpan
from connector.index.stored import missing_index
from connector.ingest.state.copy_record import CopyRecord
from connector.ingest.state.database import delete_database
from connector.ingest.state.destination import Destination, replace_file
from connector.ingest.state.ledger import Ledger
from connector.ingest.state.rows import DIRTY, DONE, chunks
from connector.ingest.state.unlisted import Unlisted
from connector.ingest.sync.recovery import adopt
from connector.model import Document

_PAGES_AT_ONCE = 1000


@dataclass(frozen=True)
class Side:
    destination: Destination
    index: Index


@dataclass
class CopyReport:
    """Of the `total` pages, `pages` have been read so far, and `written` were not there yet.

    `unfinished` files were being written, or are not in the ledger. The copy's next pass reads them again.
    """

    total: int = 0
    pages: int = 0
    written: int = 0
    unfinished: int = 0


class _Change(NamedTuple):
    """The documents of one file in the original and in the copy."""

    wanted: list[Document]
    found: list[Document]


def copy_index(source: Side, target: Side, report: CopyReport) -> None:
    if not (stamp := source.index.stamp()):
        raise missing_index(source.index.describe())
    if source.index.describe() == target.index.describe() or stamp == target.index.stamp():
        raise ConfigError("an index cannot be copied onto itself", "give another --to-url, --to-index or --to-data")
    own = CopyRecord.load(source.destination, stamp) or CopyRecord(stamp.identity, "", stamp.identity, 0, [])
    with target.destination.lock("copy"):
        record = _claim(target, own)
        draft = target.destination.scratch / "ledger.sqlite"
        _copy_database(source.destination.ledger, draft)
        _copy_source_list(source.destination, target.destination)
        report.total = sum(source.index.sources().values())
        record = _copy_pages(source.index, target, record, report)
        _copy_vectors(source.index, target.index)
        if source.index.stamp() != stamp:
            raise StoreError("the index was rebuilt while it was being copied", "run the copy again")
        with closing(Ledger(draft)) as ledger:
            if ledger.stamp != stamp:
                ledger.follow(stamp)
            _mark_changed(ledger, source.destination.ledger)
            report.unfinished = _bind(ledger, target.index)
            revision = ledger.next_revision()
            ledger.save_revision()
            record._replace(revision=max(revision, record.revision)).save(target.destination)
            ledger.db.copy_to(target.destination.ledger)
            record._replace(revision=revision).save(target.destination)
        _copy_source_list(source.destination, target.destination)
        _copy_database(source.destination.attempts, target.destination.attempts)


def _claim(target: Side, source: CopyRecord) -> CopyRecord:
    """Refuses an index with pages, unless it is the source's copy or parent, and nothing has written to it since."""
    destination, index = target.destination, target.index
    stamp = index.stamp()
    sources = set(index.sources()) if stamp and not index.outdated() else set()
    if not stamp or not (sources or index.outdated()):
        delete_database(destination.ledger)
        record = CopyRecord(index.prepare().identity, source.identity, source.origin, 0, [])
        record.save(destination)
        return record
    remedy = "copy to another --to-index or --to-data, or delete it first"
    found = CopyRecord.load(destination, stamp)
    if source.parent == stamp.identity and not (found and found.parent == source.identity):
        found = source._replace(identity=stamp.identity)
    if not found or found.origin != source.origin:
        raise StoreError(f"{index.describe()} already holds another index, so it is left alone", remedy)
    with closing(Ledger(destination.ledger)) as ledger:
        written = ledger.db.query("SELECT 1 FROM files WHERE revision > ? LIMIT 1", found.revision)
    if written or not sources.issubset(found.sources):
        raise StoreError(f"{index.describe()} has been written to since it was copied, so it is left alone", remedy)
    index.prepare()
    index.restore([])  # switches a final pipeline back on that a killed copy left off
    record = found._replace(parent=source.identity)
    record.save(destination)
    return record


def _copy_pages(source: Index, target: Side, record: CopyRecord, report: CopyReport) -> CopyRecord:
    """The ledger of an earlier copy stays true meanwhile, so that a backup is usable whenever its update ends."""
    with closing(Ledger(target.destination.ledger)) as ledger:
        for changes in _batches(_changes(source.export(), target.index.export(), report)):
            files = [each.wanted for each in changes if each.wanted]
            if new := {file[0]["source"] for file in files}.difference(record.sources):
                record = record._replace(sources=sorted(new.union(record.sources)))
                record.save(target.destination)
            _mark_dirty(ledger, (_file_of((each.wanted or each.found)[0]) for each in changes))
            if refused := target.index.restore(files):
                message = f"{target.index.describe()} refused a page: {next(iter(refused.values()))}"
                raise StoreError(message, "correct its mapping or settings, and run the copy again")
            if surplus := [span for each in changes for span in _surplus(each)]:
                target.index.delete(surplus)
            report.written += sum(map(len, files))
    target.index.refresh()
    return record


def _changes(wanted: Iterable[Document], found: Iterable[Document], report: CopyReport) -> Iterator[_Change]:
    """A merge of two exports."""
    both = merge(((each, 0) for each in wanted), ((each, 1) for each in found), key=lambda each: each[0]["file"]["id"])
    for _, documents in groupby(both, lambda each: each[0]["file"]["id"]):
        change = _Change([], [])
        for document, side in documents:
            change[side].append(document)
        report.pages += len(change.wanted)
        if change.wanted != change.found:
            yield change


def _batches(changes: Iterable[_Change]) -> Iterator[list[_Change]]:
    batch, pages = [], 0
    for change in changes:
        batch.append(change)
        if (pages := pages + max(map(len, change))) >= _PAGES_AT_ONCE:
            yield batch
            batch, pages = [], 0
    if batch:
        yield batch


def _surplus(change: _Change) -> Iterator[PageSpan]:
    kept = {document["page"]["number"] for document in change.wanted}
    for document in change.found:
        if (number := document["page"]["number"]) not in kept:
            yield PageSpan(document["file"]["id"], range(number, number + 1))


def _file_of(document: Document) -> tuple[str, bytes, str]:
    return document["source"], *split_path(document["path"]["relative"], document["path"]["virtual"])


def _mark_dirty(ledger: Ledger, files: Iterable[tuple[str, bytes, str]]) -> None:
    """A member is visited through its file. The next pass checks the rows' page numbers against the index."""
    with ledger.db.transaction():
        sql = f"UPDATE files SET state = {DIRTY} WHERE source = ? AND path = ? AND member IN (?, '') AND state = {DONE}"
        ledger.db.many(sql, files)
        ledger.db.query("DELETE FROM notes WHERE key = 'adopted'")


def _mark_changed(ledger: Ledger, live_path: Path) -> None:
    """Those that the writer has touched since the ledger was copied."""
    if not live_path.exists():
        return
    with closing(Ledger(live_path, create=False)) as live:
        for (source,) in ledger.db.query("SELECT DISTINCT source FROM files"):
            for rows in chunks(ledger.rows(source), _PAGES_AT_ONCE):
                pairs = ((row, live.get(*row[:3])) for row in rows)
                changed = [
                    row[:3]
                    for row, now in pairs
                    if not now or (now.state, now.revision, now.placement) != (DONE, row.revision, row.placement)
                ]
                _mark_dirty(ledger, changed)


def _bind(ledger: Ledger, index: Index) -> int:
    """Make it the ledger of this index, and say how many files the two do not agree on."""
    ledger.restamp(index.prepare())
    ledger.db.query("DELETE FROM notes WHERE key = 'adopted'")
    for source in {*index.sources(), *(name for (name,) in ledger.db.query("SELECT DISTINCT source FROM files"))}:
        adopt(ledger, index, source, None)
    return int(ledger.db.query(f"SELECT count(*) FROM files WHERE member = '' AND state != {DONE}")[0][0])


def _copy_vectors(source: Index, target: Index) -> None:
    if source.vectors.exists():
        target.vectors.put(source.vectors.export())
    for checksums in chunks(target.vectors.checksums(), _PAGES_AT_ONCE):
        if unused := set(checksums) - target.checksums_among(checksums):
            target.vectors.delete(unused)


def _copy_source_list(source: Destination, target: Destination) -> None:
    """With the marks that hide sources from readers."""
    Unlisted(source.folder).copy_to(target.folder)
    with suppress(FileNotFoundError):
        replace_file(target.source_list, source.source_list.read_bytes())


def _copy_database(source: Path, target: Path) -> None:
    """As it is at one moment, if it exists."""
    try:
        with (
            closing(sqlite3.connect(f"{source.as_uri()}?mode=rw", uri=True, timeout=30)) as old,
            closing(sqlite3.connect(target)) as new,
        ):
            old.backup(new)
    except sqlite3.Error as error:
        if source.exists():
            raise StoreUnavailableError(f"{source} cannot be copied: {error}", "check both disks") from error
