"""The writer of one destination: passes, rebuilds and removals. Its caller holds the destination's lock."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from threading import Condition, Lock

from connector.documents import timestamp
from connector.errors import ConfigError, PagedexError, StoreError
from connector.execution.base import CancelToken
from connector.index.base import Index, Stamp
from connector.ingest.extract.attempts import AttemptCache
from connector.ingest.extract.extractor import Extractor
from connector.ingest.extract.jobs import Extracted
from connector.ingest.extract.slow_work import OCR, PAGING
from connector.ingest.stages.base import Stage
from connector.ingest.stages.reparsing import Reparsing
from connector.ingest.stages.runner import StageRunner
from connector.ingest.stages.unused_vectors import delete_unused_vectors
from connector.ingest.state.database import DamagedLedgerError, delete_database
from connector.ingest.state.destination import Destination, Shard
from connector.ingest.state.ledger import OWN, Ledger
from connector.ingest.state.rows import chunks
from connector.ingest.state.source_list import Target
from connector.ingest.sync.deletion import delete_files
from connector.ingest.sync.passes import Passes
from connector.ingest.sync.rebuild import fill
from connector.ingest.sync.recovery import adopt
from connector.ingest.sync.report import Options, Report

log = logging.getLogger(__name__)


class _Gate:
    """Passes share it. A rebuild or a removal has it alone, and no pass starts while one waits."""

    def __init__(self) -> None:
        self._changed = Condition()
        self._passes = 0
        self._reserved = False

    @contextmanager
    def entered(self, token: CancelToken, *, alone: bool) -> Iterator[None]:
        with self._changed:
            while not self._changed.wait_for(lambda: not self._reserved, 0.2):
                token.check()
            self._reserved = alone
            self._passes += 1
        try:
            with self._changed:
                while alone and not self._changed.wait_for(lambda: self._passes == 1, 0.2):
                    token.check()
            yield
        finally:
            with self._changed:
                self._passes -= 1
                self._reserved = self._reserved and not alone
                self._changed.notify_all()


class Indexer:
    """Several threads may sync at once, also the same source."""

    def __init__(
        self,
        destination: Destination,
        index: Index,
        extractor: Extractor,
        shard: Shard | None = None,
        stages: Sequence[Stage] = (),
    ) -> None:
        self.index = index
        self.extractor = extractor
        self._destination = destination
        self._targets: dict[str, Target] = {}
        self._stages = [*(Reparsing(name, lambda: self._passes, self._targets) for name in (PAGING, OCR)), *stages]
        self._gate = _Gate()
        self._binding = Lock()
        self._text_passes: set[int] = set()
        try:
            ledger = Ledger(destination.ledger)
        except DamagedLedgerError as error:
            log.warning("%s; recovering it from the index", error.message)
            delete_database(destination.ledger)
            ledger = Ledger(destination.ledger)
        self._passes = Passes(index, ledger, extractor, AttemptCache(destination.attempts), shard, self._pending_of)

    @property
    def ledger(self) -> Ledger:
        return self._passes.ledger

    def close(self) -> None:
        self._passes.attempts.close()
        self.ledger.close()

    def files_being_visited(self) -> set[tuple[str, bytes]]:
        """By source and path. No other pass deletes such a file."""
        return {key for key in self._passes.locks.taken() if isinstance(key, tuple)}

    def attach(self, token: CancelToken) -> bool:
        """Reach the index, and create it if it is missing. Returns whether it is not the one that the ledger knew."""
        with self._gate.entered(token, alone=False), self._in_data_folder():
            return self._bind(self.index.prepare())

    def sync(
        self,
        targets: Sequence[Target],
        options: Options,
        token: CancelToken | None = None,
        report: Report | None = None,
        postpone_deletions: Callable[[str], bool] = lambda source: False,
    ) -> Report:
        """One pass, and then the later stages. It fills in `report` as it goes.

        Raises `StoreError` if the index or the ledger fails.
        """
        assert not options.dry_run, "a dry run needs no writer: see `dry_run`"
        token, report, started = token or CancelToken(), report or Report(), time.monotonic()
        with self._gate.entered(token, alone=options.rebuild), self._in_data_folder(), self._going_first(token, report):
            self._stage_runner().follow_settings()
            if options.rebuild:
                self._rebuild(targets, options, token, report)
            else:
                report.recovered = self._bind(self.index.prepare())
                self._passes.run(targets, options, token, report, postpone_deletions)
        if not options.text_only:
            self.run_stages(targets, token, report)
        report.seconds = time.monotonic() - started
        if not options.back_off or all(target.whole for target in targets):
            self.ledger.set_note(OWN, "last_run", {"finished": timestamp(datetime.now(UTC)), **report.counts()})
        return report

    def run_stages(self, targets: Sequence[Target], token: CancelToken, report: Report) -> None:
        """Finish what is pending in these sources."""
        with self._gate.entered(token, alone=False), self._in_data_folder():
            self._targets.update((target.source.name, target) for target in targets)
            self._stage_runner().run([target.source.name for target in targets], token, report)
            delete_unused_vectors(self.index, self.ledger)
            self._drop_attempts()
            self.ledger.db.shrink()

    def remove(self, source: str, token: CancelToken | None = None) -> int:
        """Delete a source's pages, and say how many files it had."""
        token = token or CancelToken()
        with self._gate.entered(token, alone=True), self._in_data_folder():
            self._bind(self.index.prepare())
            removed = 0
            self.ledger.forget_notes(source)  # so that pages which the ledger does not know go too
            adopt(self.ledger, self.index, source, self._passes.shard)
            for rows in chunks(self.ledger.rows(source, "member = ''"), 1000):
                token.check()
                delete_files(self.ledger, self.index, rows)
                removed += len(rows)
            self.index.refresh()
            self.ledger.forget_notes(source)
            delete_unused_vectors(self.index, self.ledger)
            self._drop_attempts()
            self.ledger.db.shrink()
            return removed

    def _pending_of(self, found: Extracted) -> dict[str, int]:
        return {stage.name: pages for stage in self._stages if (pages := stage.pages_to_do(found))}

    def _drop_attempts(self) -> None:
        if self._destination.attempts.exists() and not self.ledger.pending.any_for((OCR, PAGING)):
            self._passes.attempts.close(delete=True)

    def _stage_runner(self) -> StageRunner:
        return StageRunner(self._stages, self.ledger, lambda: bool(self._text_passes))

    @contextmanager
    def _going_first(self, token: CancelToken, report: Report) -> Iterator[None]:
        """The later stages pause meanwhile. An urgent pass needs no pause, as it gets the next worker anyway."""
        if not token.urgent:
            self._text_passes.add(id(report))
        try:
            yield
        finally:
            self._text_passes.discard(id(report))

    @contextmanager
    def _in_data_folder(self) -> Iterator[None]:
        """A data folder that was deleted shows as all kinds of other errors. The lock went with it, so we stop."""

        def check() -> None:
            if not self._destination.scratch.is_dir():
                message = f"the data folder {self._destination.data} was deleted or moved while Pagedex was using it"
                raise StoreError(message, "put it back or let it be made anew, and start Pagedex again")

        check()
        try:
            yield
        except (PagedexError, OSError):
            check()
            raise

    def _rebuild(self, targets: Sequence[Target], options: Options, token: CancelToken, report: Report) -> None:
        index = self.index
        if self._passes.shard:
            raise ConfigError(
                "--rebuild cannot be combined with --shard", "fill a new index under another --index name"
            )
        self._bind(index.stamp() or index.prepare())
        with index.start_rebuild() as staged:
            fill(self._passes, staged, self._destination.staged_ledger, targets, options, token, report)
            index.finish_rebuild(staged)
        self._bind(index.prepare())

    def _bind(self, stamp: Stamp) -> bool:
        """Make the ledger that of this index. Returns whether that is another than before, or was rebuilt elsewhere."""
        with self._binding:
            ledger, staged = self.ledger, self._destination.staged_ledger
            if ledger.stamp != stamp and staged.exists():
                with closing(Ledger(staged)) as rebuilt:
                    if rebuilt.stamp == stamp:
                        rebuilt.db.copy_to(self._destination.ledger)
                        ledger.close()
                        ledger = Ledger(self._destination.ledger)
                        self._passes = replace(self._passes, ledger=ledger)
            if staged.exists():
                delete_database(staged)
            if ledger.stamp == stamp:
                return False
            replaced = ledger.stamp is not None
            if replaced and not ledger.knows(stamp):
                log.warning("the index was deleted or replaced since the last run, so every file is indexed again")
            ledger.follow(stamp)
            return replaced
