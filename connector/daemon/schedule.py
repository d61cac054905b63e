"""What is due when: changed paths that have settled, and sources to list whole. Times are passed in."""

import math
import posixpath
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from threading import Lock
from typing import NamedTuple

from connector.daemon.deletions import Deletions

MAX_PATHS = 10_000
FIRST_UNSETTLED_SECONDS = 10
LONGEST_UNSETTLED_SECONDS = 60

_LONGEST_RELIST_SECONDS = 60


def back_off(failures: int, longest: float) -> float:
    """1 s after the first failure, and twice as long after each next one."""
    return min(2.0 ** min(failures - 1, 30), longest)


class _Events(NamedTuple):
    """A path that does not rest is read anyway once it has waited for `longest_wait` seconds."""

    first: float
    latest: float
    longest_wait: float = FIRST_UNSETTLED_SECONDS


@dataclass
class _Source:
    """`overflowed_since` dates the changes that were too many to keep, until a listing has covered them."""

    due: float
    listing: bool = False
    failures: int = 0
    paths: dict[bytes, _Events] = field(default_factory=dict)
    overflowed_since: float | None = None
    deletions: Deletions = field(default_factory=Deletions)


class Schedule:
    """Any thread may use it. Past `MAX_PATHS` changes in a source it asks for a whole listing, which bounds it."""

    def __init__(self, settle_seconds: float) -> None:
        self._settle = settle_seconds
        self._sources: dict[str, _Source] = {}
        self._lock = Lock()

    def add(self, source: str, due: float) -> None:
        with self._lock:
            self._sources.setdefault(source, _Source(due))

    def drop(self, source: str) -> None:
        with self._lock:
            self._sources.pop(source, None)

    def changed(self, source: str, paths: Iterable[bytes], now: float) -> None:
        """A file that is still being written also holds back the new folders above it, whose listing would read it."""
        with self._lock:
            if entry := self._sources.get(source):
                waiting = entry.paths
                for path in paths:
                    if path not in waiting:
                        waiting[path] = _Events(now, now)
                        continue
                    while path:
                        if path in waiting:
                            waiting[path] = waiting[path]._replace(latest=now)
                        path = posixpath.dirname(path)
                self._bound(entry, now)

    def note_deletions(
        self, source: str, gone: Iterable[bytes], new: Iterable[bytes], short_lived: Iterable[bytes], now: float
    ) -> None:
        """Indexed paths that are `gone` wait in a run of deletions. The others are reported as `changed` too."""
        with self._lock:
            if entry := self._sources.get(source):
                entry.deletions.note(gone, new, short_lived, now)
                if len(entry.deletions.gone) + len(entry.deletions.new) > MAX_PATHS:
                    entry.deletions.forget_paths()
                    entry.due = min(entry.due, now)

    def is_deleting(self, source: str, now: float) -> bool:
        with self._lock:
            return source in self._sources and self._sources[source].deletions.is_under_way(now)

    def give_back(self, source: str, paths: Iterable[bytes], since: float) -> None:
        """Changes that a pass could not finish."""
        with self._lock:
            if entry := self._sources.get(source):
                for path in paths:
                    entry.paths[path] = _Events(since, entry.paths[path].latest if path in entry.paths else since)
                self._bound(entry, since)

    def take_changes(self, now: float) -> tuple[dict[str, list[bytes]], float]:
        """The settled paths by source, and when the oldest changed. A file that never rests is read now and then."""
        settled, oldest = {}, now
        with self._lock:
            for name, entry in self._sources.items():
                due = self._take_settled(entry, now)
                if entry.deletions.is_due(now, self._settle):
                    due = dict.fromkeys(entry.deletions.gone, entry.deletions.first) | due
                    entry.deletions.clear(now)
                if due:
                    settled[name], oldest = list(due), min(oldest, *due.values())
        return settled, oldest

    def _take_settled(self, entry: _Source, now: float) -> dict[bytes, float]:
        due = {}
        for path, (first, latest, longest_wait) in list(entry.paths.items()):
            if now - latest >= self._settle:
                due[path] = entry.paths.pop(path).first
            elif now - first >= max(longest_wait, 10 * self._settle):
                due[path] = first
                entry.paths[path] = _Events(now, latest, min(2 * longest_wait, LONGEST_UNSETTLED_SECONDS))
        return due

    def list_by(self, source: str, when: float) -> None:
        with self._lock:
            if entry := self._sources.get(source):
                entry.due = min(entry.due, when)

    def take_listing(self, now: float, busy: Container[str] = ()) -> tuple[str, float | None] | None:
        """The source that has been due longest, and since when it has changes that only a listing will find.

        It must be handed back with `listed`.
        """
        with self._lock:
            due = [
                (entry.due, name)
                for name, entry in self._sources.items()
                if entry.due <= now and not entry.listing and name not in busy and not entry.deletions.is_under_way(now)
            ]
            if not due:
                return None
            _, name = min(due)
            entry = self._sources[name]
            since, entry.overflowed_since = entry.overflowed_since, None
            entry.listing, entry.due = True, math.inf
            return name, since

    def listed(self, source: str, now: float, interval: float, *, complete: bool) -> None:
        with self._lock:
            if entry := self._sources.get(source):
                entry.listing, entry.failures = False, 0 if complete else entry.failures + 1
                wait = interval if complete else min(interval, back_off(entry.failures, _LONGEST_RELIST_SECONDS))
                entry.due = min(entry.due, now + wait)

    def is_listing_due(self, now: float) -> bool:
        """Whether one is due, is under way, or waits for a watch to start."""
        with self._lock:
            return any(entry.due <= now or entry.due == math.inf for entry in self._sources.values())

    def backlog(self) -> tuple[int, float | None]:
        """How many changes wait, and since when."""
        with self._lock:
            times = [events.first for entry in self._sources.values() for events in entry.paths.values()]
            times += [entry.deletions.first for entry in self._sources.values() for _ in entry.deletions.gone]
            overflowed = [
                entry.overflowed_since for entry in self._sources.values() if entry.overflowed_since is not None
            ]
            return len(times), min(times + overflowed, default=None)

    def _bound(self, entry: _Source, now: float) -> None:
        if len(entry.paths) > MAX_PATHS:
            if entry.overflowed_since is None:
                entry.overflowed_since = min(events.first for events in entry.paths.values())
            entry.paths.clear()
            entry.due = min(entry.due, now + self._settle)
