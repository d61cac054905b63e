"""Finding a source's sidecars while it is listed, and keeping their tags in the ledger for the visits."""

import logging
import pickle
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from connector.errors import FileGoneError, SourceError
from connector.execution.base import CancelToken
from connector.ingest.state.ledger import Ledger
from connector.ingest.state.sidecars import Sidecar, SidecarNotes, lineage
from connector.ingest.state.source_list import Target, outermost
from connector.ingest.sync.listed_file import is_too_new
from connector.ingest.sync.report import Problem, Report
from connector.sources.base import Entry, Source, Unreadable
from connector.sources.sidecar_names import SidecarNames

log = logging.getLogger(__name__)


def with_tagged_paths(target: Target) -> Target:
    """A pass over a sidecar also covers what it tags. The sidecars come first, so that they are read first."""
    if not target.source.sidecars:
        return target
    subject = SidecarNames(target.source.sidecars).subject
    paths = outermost([*target.paths, *(tagged for path in target.paths if (tagged := subject(path)) is not None)])
    return replace(target, paths=tuple(sorted(paths, key=lambda path: subject(path) is None)))


class Sidecars:
    """Serves one listing. A sidecar is read only when its fingerprint has changed."""

    def __init__(self, ledger: Ledger, source: Source, scratch: Path, token: CancelToken, report: Report) -> None:
        self._ledger = ledger
        self._source = source
        self._scratch = scratch
        self._token = token
        self._report = report
        self._name = source.settings.name
        self._notes = SidecarNotes(ledger, self._name)
        self._subject = SidecarNames(source.settings.sidecars).subject
        self._retagged: set[bytes] = set()

    def taken_from(self, listing: Iterable[Entry | Unreadable], under: bytes) -> Iterator[Entry | Unreadable]:
        """The listing without its sidecars. They follow their files, so it is put aside until all are read."""
        seen, unreadable = set(), set()
        with ExitStack() as on_error:
            spool = on_error.enter_context(TemporaryFile(dir=self._scratch))
            for item in listing:
                self._token.check()
                if isinstance(item, Unreadable):
                    unreadable.add(item.path.rstrip(b"/"))
                elif (subject := self._subject(item.path)) is not None:
                    if self._update(subject, item):
                        seen.add(item.path)
                    continue
                pickle.dump(item, spool)
            for known in self._notes.under(under, self._subject(under)):
                if known.path not in seen and unreadable.isdisjoint(lineage(known.path)):
                    self._store(known, None)
            on_error.pop_all()
        return _read_back(spool)

    def outdating(self, fingerprints: Iterable[tuple[bytes, str]]) -> Iterable[tuple[bytes, str]]:
        """A visit of another pass, which has read the old tags, may clear a row's `revisit` before it is planned.

        Call it after `taken_from`, which finds out what has new tags.
        """
        if not (retagged := self._retagged):
            return fingerprints
        return ((path, known if retagged.isdisjoint(lineage(path)) else "") for path, known in fingerprints)

    def _update(self, subject: bytes, entry: Entry) -> bool:
        """Returns whether it is still there."""
        now = known = self._notes.get(subject, entry.path)
        if not now or not now.fingerprint or now.fingerprint != entry.fingerprint:
            try:
                now = self._read(subject, entry)
            except FileGoneError:
                return False
            except (SourceError, OSError) as error:
                cause = f"it cannot be read, so its tags are not updated: {getattr(error, 'strerror', None) or error}"
                now = Sidecar(subject, entry.path, "", known.tags if known else [], cause)
            self._store(known, now)
        if now.error:
            remedy = "correct this sidecar; its files are indexed all the same"
            self._report.note(Problem(self._name, self._source.real_path(entry.path), "unreadable", now.error, remedy))
        return True

    def _read(self, subject: bytes, entry: Entry) -> Sidecar:
        from connector.ingest.sidecar_format import MAX_BYTES, read_tags

        fingerprint = "" if is_too_new(entry, time.time_ns()) else entry.fingerprint
        with self._source.open(entry.path) as stream:
            data = stream.read(min(entry.size, MAX_BYTES) + 1)
        if subject != entry.path.rpartition(b"/")[0] and not any(True for _ in self._source.walk(subject)):
            paths = map(self._source.real_path, (entry.path, subject))
            log.warning("%s tags nothing, as %s is not in the source (name it after the whole file name)", *paths)
        try:
            return Sidecar(subject, entry.path, fingerprint, read_tags(data), None)
        except ValueError as error:
            return Sidecar(subject, entry.path, fingerprint, [], f"it gives no tags, as {error}")

    def _store(self, old: Sidecar | None, new: Sidecar | None) -> None:
        """In one transaction with the request to visit its files, so that a kill loses no change."""
        if old == new or not (sidecar := new or old):
            return
        with self._ledger.db.transaction():
            if (old.tags if old else []) != (new.tags if new else []):
                self._retagged.add(sidecar.subject)
                self._ledger.revisit_under(self._name, sidecar.subject)
            if new:
                self._notes.put(new)
            else:
                self._notes.drop(sidecar)


def _read_back(spool: IO[bytes]) -> Iterator[Entry | Unreadable]:
    with spool:
        end = spool.tell()
        spool.seek(0)
        while spool.tell() < end:
            yield pickle.load(spool)
