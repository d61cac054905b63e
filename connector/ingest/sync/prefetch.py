"""Prefetching the small files of a pass.

It only saves time. A visit checks what it always checks, and does for itself whatever was not prefetched.
"""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from connector.documents import FileInfo
from connector.execution.base import CancelToken
from connector.execution.runner import Finished
from connector.ingest.extract.extractor import Extractor
from connector.ingest.extract.small_files import FILES_AT_ONCE, SMALL_BYTES, early_parser
from connector.ingest.state.ledger import Ledger
from connector.ingest.sync.locks import Locks
from connector.ingest.sync.reuse import Reuse
from connector.model import display_path
from connector.sources.base import Entry, Source
from connector.sources.permissions.base import without_version
from connector.strategies.attempt import Attempt


class Prefetched(NamedTuple):
    """What was found out about a file, no earlier than `began_ns`."""

    began_ns: int
    info: FileInfo
    attempt: Finished | None


class Share(NamedTuple):
    """The files that one thread takes at once."""

    source: Source
    entries: list[Entry]


class Shares:
    """Deals `count` files out to threads: small ones together, unless each must go `alone`, or few are left."""

    def __init__(self, files: Iterator[tuple[Source, Entry]], count: int, *, alone: bool) -> None:
        self._files = files
        self._left = count
        self._most = 1 if alone else FILES_AT_ONCE
        self._next = next(files, None)
        self._lock = Lock()

    def take(self, threads: int) -> Share | None:
        with self._lock:
            if not self._next:
                return None
            source, first = self._next
            most = min(self._most, self._left // (4 * threads)) if first.size <= SMALL_BYTES else 1
            entries = [first]
            while file := next(self._files, None):
                if len(entries) >= most or file[0] is not source or file[1].size > SMALL_BYTES:
                    break
                entries.append(file[1])
            self._next = file
            self._left -= len(entries)
        return Share(source, entries)


@dataclass(frozen=True)
class Prefetcher:
    """It hashes files and, if it may `parse`, runs the first attempt of those whose bytes are new."""

    ledger: Ledger
    extractor: Extractor
    locks: Locks
    reuse: Reuse
    token: CancelToken
    parse: bool

    @contextmanager
    def read(self, share: Share) -> Iterator[list[Prefetched | None]]:
        """What was found out about each of the files. Members that were spooled last until the block ends."""
        reader, began_ns = self.extractor.small_file_reader(self.token), time.time_ns()
        files = self._files_to_read(*share)
        examined = reader.examine(files)
        with self.extractor.spool() as spool:
            finished = reader.parse(self._first_attempts(share.source, files, examined, spool)) if self.parse else {}
            prefetched = {at: Prefetched(began_ns, info, finished.get(at)) for at, info in examined.items()}
            yield [prefetched.get(at) for at in range(len(share.entries))]

    def _files_to_read(self, source: Source, entries: Sequence[Entry]) -> dict[int, tuple[Path, str]]:
        """The path and the location of each file whose bytes may have changed."""
        if len(entries) == 1 or not (root := source.local_root()):
            return {}
        rows = self.ledger.get_all([(source.settings.name, entry.path, "") for entry in entries])
        return {
            at: (root / os.fsdecode(entry.path), display_path(entry.path))
            for at, (entry, row) in enumerate(zip(entries, rows, strict=True))
            if not row or without_version(row.fingerprint) != without_version(entry.fingerprint)
        }

    def _first_attempts(
        self, source: Source, files: Mapping[int, tuple[Path, str]], examined: Mapping[int, FileInfo], spool: Path
    ) -> dict[int, Attempt]:
        attempts, seen = {}, set()
        known = self.ledger.checksums_among([info.checksum for info in examined.values() if info.checksum])
        for at, info in examined.items():
            path, location = files[at]
            job = self.extractor.job(location, info, source.settings.strategy)
            is_copy = info.checksum in seen or self.locks.is_taken(info.checksum)
            is_stored = info.checksum in known and self.reuse.same_bytes(info)
            if not is_copy and not is_stored and (parser := early_parser(job.choice, info)):
                attempts[at] = Attempt(parser, self.extractor.input(job, path), spool)
            seen.add(info.checksum)
        return attempts
