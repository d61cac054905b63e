"""Reading small files ahead, many to a round trip: for such a file, the trip to a worker costs more than the work.

It only saves time. A visit checks what it always checks, and does for itself whatever was not read ahead.
"""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from connector.execution.base import Task, WorkerLostError
from connector.execution.runner import Finished
from connector.execution.tasks import Examine, FileInfo, Parse, Several
from connector.ingest.sync.context import Context
from connector.model import display_path
from connector.parsers.base import Input
from connector.sources.base import Entry, Source
from connector.strategies.attempt import Attempt
from connector.strategies.names import is_built_in
from connector.strategies.recipe import leaves

_SMALL_BYTES = 32_000
_MAX_FILES = 64
_MAX_COST = 5


class HeadStart(NamedTuple):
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


@contextmanager
def read_ahead(context: Context, files: Sequence[tuple[Source, Entry]]) -> Iterator[list[HeadStart | None]]:
    """A head start, or none, for each of the files. Members that were spooled last until the block ends."""
    extractor, began_ns = context.site.extractor, time.time_ns()
    paths = {at: path for at, file in enumerate(files) if len(files) > 1 and (path := _path_to_read(context, *file))}
    tasks = {
        at: Examine(
            path, display_path(files[at][1].path).rpartition("/")[2], extractor.composite.types, extractor.limits
        )
        for at, path in paths.items()
    }
    examined: dict[int, FileInfo] = _call(context, tasks)
    with extractor.spool() as spool:
        attempts, seen = {}, set()
        for at, info in examined.items():
            if info.checksum not in seen and (attempt := _first_attempt(context, *files[at], paths[at], info, spool)):
                attempts[at] = attempt
            seen.add(info.checksum)
        answers = _call(context, {at: Parse(attempt) for at, attempt in attempts.items()})
        finished = {
            at: Finished(attempts[at], *answer)
            for at, answer in answers.items()
            if isinstance(answer, tuple) and not answer[0].failure
        }
        yield [
            HeadStart(began_ns, examined[at], finished.get(at)) if at in examined else None for at in range(len(files))
        ]


def _path_to_read(context: Context, source: Source, entry: Entry) -> Path | None:
    root = source.local_root()
    if root is None:
        return None
    row = context.site.ledger.get(source.settings.name, entry.path)
    return None if row and row.fingerprint == entry.fingerprint else root / os.fsdecode(entry.path)


def _first_attempt(
    context: Context, source: Source, entry: Entry, path: Path, info: FileInfo, spool: Path
) -> Attempt | None:
    """For bytes that are new. Only a cheap built-in parser is run before a strategy has asked for it."""
    site, location = context.site, display_path(entry.path)
    if not info.checksum or not info.size or context.options.dry_run:
        return None
    chosen = site.extractor.choose(info.media_type, location, source.settings.strategy).parser
    parser = leaves(chosen)[0] if chosen else None
    if parser is None or parser.cost > _MAX_COST or not is_built_in(parser):
        return None
    if site.claims.is_taken(info.checksum) or any(context.finished_with(info)):
        return None
    name = location.rpartition("/")[2]
    return Attempt(
        parser,
        Input(path, name, info.media_type, location, None, site.extractor.limits, site.extractor.passwords),
        spool,
    )


def _call(context: Context, tasks: Mapping[int, Task[Any]]) -> dict[int, Any]:
    """The values of those tasks that a worker got through without trouble."""
    extractor = context.site.extractor
    with suppress(WorkerLostError):
        values = (
            extractor.executor.call(Several(tuple(tasks.values())), extractor.limits, context.token) if tasks else []
        )
        return {at: value for at, value in zip(tasks, values, strict=False) if value is not None}
    return {}
