"""Prefetching small files, many to a round trip: for such a file, the trip to a worker costs more than the work.

It only saves time. A visit checks what it always checks, and does for itself whatever was not prefetched.
"""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from connector.documents import FileInfo
from connector.execution.base import CancelToken, Task, WorkerLostError
from connector.execution.runner import Finished
from connector.execution.tasks import Examine, Parse, Several
from connector.ingest.extract.extractor import Extractor
from connector.ingest.state.ledger import Ledger
from connector.ingest.sync.locks import Locks
from connector.ingest.sync.reuse import Reuse
from connector.model import display_path
from connector.sources.base import Entry, Source
from connector.sources.permissions.base import without_version
from connector.strategies.attempt import Attempt
from connector.strategies.names import is_built_in
from connector.strategies.recipe import leaves

_SMALL_BYTES = 32_000
_MAX_FILES = 64
_MAX_COST = 5


class Prefetched(NamedTuple):
    """What was found out about a file, no earlier than `began_ns`."""

    began_ns: int
    info: FileInfo
    attempt: Finished | None


class Shares:
    """Deals `count` files out to threads: small ones together, unless each must go `alone`, or few are left."""

    def __init__(self, files: Iterator[tuple[Source, Entry]], count: int, *, alone: bool) -> None:
        self._files = files
        self._left = count
        self._most = 1 if alone else _MAX_FILES
        self._next = next(files, None)
        self._lock = Lock()

    def take(self, threads: int) -> list[tuple[Source, Entry]]:
        share: list[tuple[Source, Entry]] = []
        with self._lock:
            most = min(self._most, self._left // (4 * threads))
            while self._next and (not share or (len(share) < most and _is_small(share[0]) and _is_small(self._next))):
                share.append(self._next)
                self._next = next(self._files, None)
            self._left -= len(share)
        return share


def _is_small(file: tuple[Source, Entry]) -> bool:
    return file[1].size <= _SMALL_BYTES


@dataclass(frozen=True)
class Prefetcher:
    """It hashes files and, if it may `parse`, runs their first attempt."""

    ledger: Ledger
    extractor: Extractor
    locks: Locks
    reuse: Reuse
    token: CancelToken
    parse: bool

    @contextmanager
    def read(self, files: Sequence[tuple[Source, Entry]]) -> Iterator[list[Prefetched | None]]:
        """What was found out about each of the files. Members that were spooled last until the block ends."""
        extractor, began_ns = self.extractor, time.time_ns()
        paths = {at: path for at, file in enumerate(files) if len(files) > 1 and (path := self._path_to_read(*file))}
        names = {at: display_path(files[at][1].path).rpartition("/")[2] for at in paths}
        examined: dict[int, FileInfo] = self._call(
            {at: Examine(path, names[at], extractor.composite.types, extractor.limits) for at, path in paths.items()}
        )
        with extractor.spool() as spool:
            attempts, seen = {}, set()
            for at, info in examined.items():
                if info.checksum not in seen and (attempt := self._first_attempt(*files[at], paths[at], info, spool)):
                    attempts[at] = attempt
                seen.add(info.checksum)
            finished = {
                at: Finished(attempts[at], *answer)
                for at, answer in self._call({at: Parse(attempt) for at, attempt in attempts.items()}).items()
                if isinstance(answer, tuple) and not answer[0].failure
            }
            prefetched = {at: Prefetched(began_ns, info, finished.get(at)) for at, info in examined.items()}
            yield [prefetched.get(at) for at in range(len(files))]

    def _path_to_read(self, source: Source, entry: Entry) -> Path | None:
        root = source.local_root()
        row = self.ledger.get(source.settings.name, entry.path) if root else None
        known = row and without_version(row.fingerprint) == without_version(entry.fingerprint)
        return None if not root or known else root / os.fsdecode(entry.path)

    def _first_attempt(self, source: Source, entry: Entry, path: Path, info: FileInfo, spool: Path) -> Attempt | None:
        """For bytes that are new. Only a cheap built-in parser is run before a strategy has asked for it."""
        if not info.checksum or not info.size or not self.parse:
            return None
        job = self.extractor.job(display_path(entry.path), info, source.settings.strategy)
        parser = leaves(job.choice.parser)[0] if job.choice.parser else None
        if parser is None or parser.cost > _MAX_COST or not is_built_in(parser):
            return None
        if self.locks.is_taken(info.checksum) or any(self.reuse.same_bytes(info)):
            return None
        return Attempt(parser, self.extractor.input(job, path), spool)

    def _call(self, tasks: Mapping[int, Task[Any]]) -> dict[int, Any]:
        """The values of those tasks that a worker got through without trouble."""
        with suppress(WorkerLostError):
            several = Several(tuple(tasks.values()))
            values = self.extractor.executor.call(several, self.extractor.limits, self.token) if tasks else []
            return {at: value for at, value in zip(tasks, values, strict=False) if value is not None}
        return {}
