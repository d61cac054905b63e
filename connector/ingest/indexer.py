"""The writer of one destination: passes, rebuilds and removals. Its caller holds the destination's lock."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from threading import Condition, Lock

from connector.documents import timestamp
from connector.errors import ConfigError
from connector.execution.base import CancelToken
from connector.index.base import Index, Stamp
from connector.ingest.extract.extractor import Extractor
from connector.ingest.stages import Stage, run_stages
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
        self._gate = _Gate()
        self._binding = Lock()
        try:
            ledger = Ledger(destination.ledger)
        except DamagedLedgerError as error:
            log.warning("%s; recovering it from the index", error.message)
            delete_database(destination.ledger)
            ledger = Ledger(destination.ledger)
        self._passes = Passes(index, ledger, extractor, shard, stages)

    @property
    def ledger(self) -> Ledger:
        return self._passes.ledger

    def close(self) -> None:
        self.ledger.close()

    def attach(self, token: CancelToken) -> bool:
        """Reach the index, and create it if it is missing. Returns whether it is not the one that the ledger knew."""
        with self._gate.entered(token, alone=False):
            return self._bind(self.index.prepare())

    def sync(
        self,
        targets: Sequence[Target],
        options: Options,
        token: CancelToken | None = None,
        report: Report | None = None,
    ) -> Report:
        """One pass. It fills in `report` as it goes, and raises `StoreError` if the index or the ledger fails."""
        assert not options.dry_run, "a dry run needs no writer: see `dry_run`"
        token, report, started = token or CancelToken(), report or Report(), time.monotonic()
        with self._gate.entered(token, alone=options.rebuild):
            if options.rebuild:
                self._rebuild(targets, options, token, report)
            else:
                report.recovered = self._bind(self.index.prepare())
                self._passes.run(targets, options, token, report)
            run_stages(self._passes.stages, self.ledger, [target.source.name for target in targets], token)
            report.seconds = time.monotonic() - started
            if not options.back_off or all(target.whole for target in targets):
                self.ledger.set_note(OWN, "last_run", {"finished": timestamp(datetime.now(UTC)), **report.counts()})
        return report

    def remove(self, source: str, token: CancelToken | None = None) -> int:
        """Delete a source's pages, and say how many files it had."""
        token = token or CancelToken()
        with self._gate.entered(token, alone=True):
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
            return removed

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
