"""The daemon's work under one configuration: it starts passes as they fall due, and those that commands ask for."""

import logging
import math
import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from threading import Thread

from connector.api import assembly
from connector.api.advising import adviser
from connector.api.requests import IndexRequest, carry_out, source_to_remove, targets_of
from connector.config import Settings
from connector.daemon.following import FollowedSources
from connector.daemon.logs import log_error, log_pass
from connector.daemon.memory import release_freed_memory
from connector.daemon.metrics import Counters
from connector.daemon.schedule import Schedule, back_off
from connector.daemon.work import RunningWork, Work
from connector.errors import ConfigError, StoreError
from connector.execution.base import Cancelled, CancelToken
from connector.index.base import Index
from connector.ingest.indexer import Indexer
from connector.ingest.state.source_list import outermost
from connector.ingest.sync.report import Options, Report
from connector.sources.opening import without_secrets

log = logging.getLogger(__name__)

_AUTOMATIC = Options(back_off=True, text_only=True)
_LISTINGS_AT_ONCE = 4
_SPARE_CHANGE_PASSES = 4  # beyond one for each worker, as a pass may only be waiting for a file that another has
_PROBE_SECONDS = 5
_LONGEST_PAUSE_SECONDS = 15
_RELIST_SECONDS = 5
_LONGEST_STAGE_PAUSE_SECONDS = 300


class Engine:
    """`tick` is called from one thread, several times a second. `trouble` says why the index cannot be used.

    `reader` is the index as searches see it: it gives up soon, where the indexer's retries for long.
    """

    def __init__(
        self, settings: Settings, indexer: Indexer, reader: Index, counters: Counters, trouble: str | None
    ) -> None:
        self.settings = settings
        self.indexer = indexer
        self.reader = reader
        self.trouble = trouble
        self.schedule = Schedule(settings.daemon.settle_seconds)
        self.running = RunningWork()
        self.followed = FollowedSources(self.schedule, self.running, self._is_indexed, watch=settings.daemon.watch)
        self._counters = counters
        self._advise = adviser(settings)
        self._held: set[str] = set()
        self._changed_during_visit: set[tuple[str, bytes]] = set()
        self._failures = 0
        self._paused_until = self._next_probe = 0.0
        self._retried_until = time.time()
        self._stages_due, self._stage_delays = math.inf, 0

    def tick(self) -> None:
        now, under_way = time.monotonic(), self.running.all()
        running = Counter(work.kind for work in under_way)
        requested = {name for work in under_way if work.kind == "request" for name in work.sources}
        if now < self._paused_until or running["alone"]:
            return
        if now >= self._next_probe and not running["probe"]:
            self._start(Work("probe"), self._probe)
        if self.trouble:
            return
        if running["listing"] < _LISTINGS_AT_ONCE and (due := self.schedule.take_listing(now, requested)):
            self._start(Work("listing", frozenset({due[0]}), since=due[1]), partial(self._list, due[0]))
        if running["changes"] < self.indexer.extractor.executor.size + _SPARE_CHANGE_PASSES:
            changes, since = self.schedule.take_changes(now)
            self._come_back_after_visits(changes, now)
            if changes:
                work = Work("changes", frozenset(changes), CancelToken(urgent=True), since=since)
                self._start(work, partial(self._apply, changes))
        if now >= self._stages_due and not (running["stages"] or running["request"]):
            self._stages_due = math.inf
            work = Work("stages", frozenset(self.followed.targets()), report=Report(listing=False))
            self._start(work, self._run_stages)

    def index(self, request: IndexRequest, token: CancelToken, report: Report) -> None:
        """Carry out the `index` command. Its sources are followed from the start, so that changes get through."""
        source_list, indexer = assembly.source_list_of(self.settings), self.indexer
        places = {source.name: source.url for source in source_list.sources() if os.path.lexists(source.name)}
        request = replace(request, sources=[places.get(given, given) for given in request.sources])  # names, not paths
        targets = [
            replace(target, source=self.followed.with_secrets(target.source))
            for target in targets_of(request, source_list, indexer.extractor.composite, indexer.index)
        ]
        sources = [target.source for target in targets]
        names = frozenset(source.name for source in sources)
        with self._requested(Work("alone" if request.options.rebuild else "request", names, token, report)):
            indexer.index.stamp()  # nothing is followed that a server which is down keeps from being remembered
            self.followed.add(source_list, sources)
            self._after_pass(carry_out(self.indexer, source_list, targets, request.options, report, token))

    def remove(self, given: str, token: CancelToken) -> int:
        """The command has turned a place into its name, so `given` is not a path from this current folder."""
        source_list = assembly.source_list_of(self.settings)
        name = source_to_remove(given, source_list, self.indexer)
        if name != given:
            raise ConfigError(f"{without_secrets(given)} is not a source here", "give its name, or its full path")
        with self._requested(Work("alone", frozenset({name}), token, Report(listing=False))):
            removed = self.indexer.remove(name, token)
            source_list.forget(name)
        return removed

    def stop(self) -> None:
        self.followed.stop()
        self.running.stop()

    def stages_are_due(self) -> bool:
        return time.monotonic() >= self._stages_due

    def _come_back_after_visits(self, changes: dict[str, list[bytes]], now: float) -> None:
        """A file may vanish while it is being indexed. It cannot be deleted then, and no further event comes."""
        if not changes and not self._changed_during_visit:
            return
        visited = self.indexer.files_being_visited()
        for source, path in self._changed_during_visit - visited:
            self.schedule.changed(source, [path], now)
        changed = {(source, path) for source, paths in changes.items() for path in paths}
        self._changed_during_visit &= visited
        for source, path in visited:
            steps = path.split(b"/")
            if any((source, b"/".join(steps[:depth])) in changed for depth in range(len(steps) + 1)):
                self._changed_during_visit.add((source, path))

    def _is_indexed(self, source: str, path: bytes) -> bool:
        return self.indexer.ledger.has_files(source, path)

    @contextmanager
    def _requested(self, work: Work) -> Iterator[None]:
        """However a request ends, those of its sources that are not remembered are not followed."""
        self.running.add(work)
        try:
            yield
        finally:
            try:
                source_list = assembly.source_list_of(self.settings)
                self.followed.drop(filter(source_list.is_new, work.sources))
                self.followed.add(source_list)
            finally:
                self._end(work)

    def _end(self, work: Work) -> None:
        self._counters.count(work.report)
        self.running.remove(work)

    def _start(self, work: Work, function: Callable[[Work], None]) -> None:
        def run() -> None:
            try:
                function(work)
            except Cancelled:
                pass
            except Exception as error:
                self._after_error(work, error)
            finally:
                self._end(work)

        self.running.add(work)
        Thread(target=run, name=f"pagedex-{work.kind}", daemon=True).start()

    def _after_error(self, work: Work, error: Exception) -> None:
        """A fault of the index stops all passes until a probe has reached it. Any other concerns only its own pass."""
        of_index = isinstance(error, StoreError) or work.kind == "probe"
        self._counters.errors.labels("index" if of_index else "other").inc()
        cause = log_error(error, unless=self.trouble)
        if of_index:
            self.trouble, self._failures = cause, self._failures + 1
            self._paused_until = time.monotonic() + back_off(self._failures, _LONGEST_PAUSE_SECONDS)
            self._next_probe = self._paused_until

    def _probe(self, work: Work) -> None:
        """Notice an outage or a deleted index even while nothing changes, and queue files whose back-off ends."""
        self.reader.stamp()
        if self.indexer.attach(work.token):
            self._list_all()
        if self.trouble and self._failures:
            log.info("the index answers again")
        self.trouble, self._next_probe = None, time.monotonic() + _PROBE_SECONDS
        until = time.time()
        for source, path in self.indexer.ledger.retries(self._retried_until, until):
            self.schedule.changed(source, [path], time.monotonic())
        self._retried_until = until
        release_freed_memory()

    def _list(self, name: str, work: Work) -> None:
        if not (target := self.followed.targets().get(name)):
            return
        complete = False

        def postpone_deletions(name: str) -> bool:
            if deleting := self.schedule.is_deleting(name, time.monotonic()):
                self.schedule.list_by(name, 0)
            return deleting

        try:
            self._after_pass(self.indexer.sync([target], _AUTOMATIC, work.token, work.report, postpone_deletions))
            complete = not work.report.failures.get("unlisted")
            if complete and not work.report.held:
                self._held.discard(name)
        finally:
            self.schedule.listed(name, time.monotonic(), target.source.interval, complete=complete)

    def _apply(self, changes: dict[str, list[bytes]], work: Work) -> None:
        """Changes that fail for another cause than the index are left to a listing, or they would fail the next too."""
        followed = self.followed.targets()
        targets = [
            replace(followed[name], paths=outermost(paths)) for name, paths in changes.items() if name in followed
        ]
        to_relist = set(work.sources)
        try:
            self._after_pass(self.indexer.sync(targets, _AUTOMATIC, work.token, work.report))
            to_relist &= self._held | {each.source for each in work.report.problems if each.status == "unlisted"}
        except (Cancelled, StoreError):
            to_relist.clear()
            for name, paths in changes.items():
                self.schedule.give_back(name, paths, work.since or 0)
            raise
        finally:
            for name in to_relist:  # also because only a whole listing can lift a hold
                self.schedule.list_by(name, time.monotonic() + _RELIST_SECONDS)

    def _run_stages(self, work: Work) -> None:
        """What is still pending afterwards was delayed or cancelled, and is tried again ever less often."""
        targets, finished = list(self.followed.targets().values()), False
        try:
            self.indexer.run_stages(targets, work.token, work.report)
            if work.report.problems:
                log_pass(work.report, self._advise)
            finished = not any(self.indexer.ledger.pending.totals(target.source.name) for target in targets)
        finally:
            self._stage_delays = 0 if finished or work.token.cancelled.is_set() else self._stage_delays + 1
            if not finished:
                pause = back_off(self._stage_delays, _LONGEST_STAGE_PAUSE_SECONDS)
                self._stages_due = min(self._stages_due, time.monotonic() + pause)

    def _after_pass(self, report: Report) -> None:
        self._failures, self._stages_due = 0, min(self._stages_due, time.monotonic() + self._stage_delays)
        self._held |= {problem.source for problem in report.problems if problem.status == "held"}
        if report.recovered:
            self._list_all()
        log_pass(report, self._advise)

    def _list_all(self) -> None:
        for name in self.followed.targets():
            self.schedule.list_by(name, 0)
