"""Working off what the ledger says is pending."""

import logging
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from threading import Event

from connector.errors import PagedexError, StoreError
from connector.execution.base import CancelToken
from connector.ingest.stages.base import Stage
from connector.ingest.state.ledger import OWN, Ledger
from connector.ingest.state.rows import FAILED, Row
from connector.ingest.sync.report import Report

log = logging.getLogger(__name__)

_TICK_SECONDS = 0.2
_NOTE_SECONDS = 5


@dataclass(frozen=True)
class StageRunner:
    """`text_is_waiting` says whether a pass is indexing new text, which goes first."""

    stages: Sequence[Stage]
    ledger: Ledger
    text_is_waiting: Callable[[], bool]

    def follow_settings(self) -> None:
        """Make every file pending for a stage with a new setting, and none for a stage that is no longer there."""
        ledger = self.ledger
        now = {stage.name: stage.setting for stage in self.stages}
        if (then := ledger.note(OWN, "stages") or {}) != now:
            with ledger.db.transaction():
                ledger.pending.keep_only(now)
                for name, setting in now.items():
                    if setting != then.get(name, ""):
                        ledger.pending.add_all(name)
                ledger.set_note(OWN, "stages", now)

    def run(self, sources: Collection[str], token: CancelToken, report: Report) -> None:
        """One stage after another. One that is delayed holds up the next only if it is required."""
        for stage in self.stages:
            try:
                if pages := self.ledger.pending.pages(stage.name, sources):
                    report.stage, report.stage_pages, report.stage_done = stage.name, pages, 0
                    self._run_stage(stage, sources, token, report)
                    self._note(stage, delayed=None)
            except StoreError:
                raise
            except PagedexError as error:
                self._note(stage, delayed=str(error))
                if stage.required:
                    raise
                log.warning("the %s stage is delayed: %s", stage.name, error)
            finally:
                report.stage = report.stage_seconds_left = None

    def _run_stage(self, stage: Stage, sources: Collection[str], token: CancelToken, report: Report) -> None:
        inner, began = CancelToken(cancelled=Event()), time.monotonic()
        noted = began
        running: set[Future[None]] = set()

        def advance(pages: int) -> None:
            report.stage_done = min(report.stage_done + pages, report.stage_pages)
            inner.check()
            while self.text_is_waiting():
                inner.cancelled.wait(_TICK_SECONDS)
                inner.check()

        def work(rows: Sequence[Row]) -> None:
            advance(0)
            problems = [each for each in stage.run(rows, inner, advance) or () if each not in report.problems]
            if not stage.rewrites_pages:
                self.ledger.pending.finish(stage.name, rows)
            report.failed += any(problem.status in FAILED for problem in problems)
            for problem in problems:
                report.note(problem)

        def wait_until_fewer_than(most: int) -> None:
            nonlocal noted
            while len(running) >= most:
                token.check()
                for finished in wait(running, _TICK_SECONDS, FIRST_COMPLETED).done:
                    running.remove(finished)
                    finished.result()
                if report.stage_done:
                    pace = (time.monotonic() - began) / report.stage_done
                    report.stage_seconds_left = pace * (report.stage_pages - report.stage_done)
                    if noted == began or time.monotonic() > noted + _NOTE_SECONDS:
                        self._note(stage, seconds_per_page=pace, delayed=None)
                        noted = time.monotonic()

        with ThreadPoolExecutor(stage.threads, thread_name_prefix=f"pagedex-{stage.name}") as threads:
            try:
                for rows in self._files(stage, sources, report):
                    running.add(threads.submit(work, rows))
                    wait_until_fewer_than(stage.threads)
                wait_until_fewer_than(1)
            finally:
                inner.cancelled.set()

    def _files(self, stage: Stage, sources: Collection[str], report: Report) -> Iterator[list[Row]]:
        """A stage that reads files again gets each once for all its members, and none of a source that is away."""
        for source in sources:
            previous = None
            for rows in self.ledger.pending.files(stage.name, [source], stage.files_at_once):
                if stage.rewrites_pages and any((p.source, p.status) == (source, "unlisted") for p in report.problems):
                    break
                if not stage.rewrites_pages or rows[-1].path != previous:
                    yield rows
                previous = rows[-1].path

    def _note(self, stage: Stage, **news: float | str | None) -> None:
        """For `status`, which may run in another process."""
        key = f"stage {stage.name}"
        self.ledger.set_note(OWN, key, (self.ledger.note(OWN, key) or {}) | news)
