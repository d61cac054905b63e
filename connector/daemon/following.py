"""The sources that the daemon keeps up to date, each with its place in the schedule and its watcher."""

import math
import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from threading import Lock

from connector.daemon.schedule import Schedule
from connector.daemon.watcher import Watcher
from connector.daemon.work import RunningWork
from connector.ingest.state.source_list import SourceList, Target
from connector.sources.opening import without_secrets
from connector.sources.settings import SourceSettings


class FollowedSources:
    """Any thread may use it. `is_indexed` says whether a source has indexed files at or under a path."""

    def __init__(
        self, schedule: Schedule, running: RunningWork, is_indexed: Callable[[str, bytes], bool], *, watch: bool
    ) -> None:
        self._schedule = schedule
        self._running = running
        self._is_indexed = is_indexed
        self._watch = watch
        self._targets: dict[str, Target] = {}
        self._watchers: dict[str, Watcher] = {}
        self._lock = Lock()
        self._stopped = False

    def targets(self) -> dict[str, Target]:
        """By name, as they are at this moment."""
        with self._lock:
            return dict(self._targets)

    def source(self, name: str) -> SourceSettings | None:
        return target.source if (target := self.targets().get(name)) else None

    def watched(self) -> list[str]:
        """The sources whose events are being received."""
        with self._lock:
            return sorted(name for name, watcher in self._watchers.items() if watcher.watching)

    def with_secrets(self, source: SourceSettings) -> SourceSettings:
        """A password in a URL that a command was given is known only here."""
        followed = self.source(source.name)
        return replace(source, url=followed.url) if followed and without_secrets(followed.url) == source.url else source

    def add(self, source_list: SourceList, sources: Iterable[SourceSettings] = ()) -> None:
        """What the other sources skip may change with these, so those are looked at again too."""
        with self._lock:
            known = {name: target.source for name, target in self._targets.items()}
            for name, source in (known | {source.name: source for source in sources}).items():
                target = source_list.target_for(source)
                if self._stopped or self._targets.get(name) == target:
                    continue
                self._drop(name)
                self._targets[name] = target
                watched = self._watch and os.path.isabs(source.url)
                self._schedule.add(name, math.inf if watched else 0)
                if watched:
                    self._watchers[name] = Watcher(target, self._schedule, partial(self._is_indexed, name))

    def drop(self, names: Iterable[str]) -> None:
        with self._lock:
            for name in names:
                self._drop(name)

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for watcher in self._watchers.values():
                watcher.stop()

    def _drop(self, name: str) -> None:
        self._targets.pop(name, None)
        self._schedule.drop(name)
        if watcher := self._watchers.pop(name, None):
            watcher.stop()
        self._running.cancel_automatic(name)
