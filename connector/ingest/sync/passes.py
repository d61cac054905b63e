"""One pass over some sources: list them all, visit what differs, then delete what is gone."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from threading import Event, Thread

from connector.documents import timestamp
from connector.execution.base import Cancelled, CancelToken
from connector.index.base import Index
from connector.ingest.extract.attempts import AttemptCache
from connector.ingest.extract.extractor import Extractor
from connector.ingest.placement import placement_of
from connector.ingest.state.destination import Shard
from connector.ingest.state.ledger import Ledger
from connector.ingest.state.source_list import Target
from connector.ingest.sync.batch import Batches, Outcome
from connector.ingest.sync.deletion import Deleter
from connector.ingest.sync.invalidation import Validity
from connector.ingest.sync.listing import Lister
from connector.ingest.sync.locks import Locks
from connector.ingest.sync.prefetch import Prefetcher, Shares
from connector.ingest.sync.recovery import adopt
from connector.ingest.sync.report import KEPT_PROBLEMS, SOURCE_PROBLEMS, Options, Report
from connector.ingest.sync.reuse import Reuse
from connector.ingest.sync.revocation import Revoker
from connector.ingest.sync.sidecars import with_tagged_paths
from connector.ingest.sync.visit import PendingOf, Visitor
from connector.ingest.sync.worklist import Worklist
from connector.ingest.sync.writer import Writer
from connector.sources.base import Source
from connector.sources.opening import open_source
from connector.sources.permissions.base import Permissions
from connector.sources.permissions.opening import open_permissions

_PAUSE_BEFORE_SECOND_TRY = 0.5


@dataclass(frozen=True)
class Passes:
    """Puts the steps of a pass together, and gives each what it needs. Several threads may run one at once.

    `lost_lately` counts the files that each source has lost in passes over its parts, since its last whole one.
    """

    index: Index
    ledger: Ledger
    extractor: Extractor
    attempts: AttemptCache
    shard: Shard | None = None
    pending_of: PendingOf = lambda found: {}
    locks: Locks = field(default_factory=Locks)
    lost_lately: dict[str, int] = field(default_factory=dict)

    def run(
        self,
        targets: Sequence[Target],
        options: Options,
        token: CancelToken,
        report: Report,
        postpone_deletions: Callable[[str], bool] = lambda source: False,
    ) -> None:
        index, ledger, started = self.index, self.ledger, self.ledger.next_revision()
        targets = list(map(with_tagged_paths, targets))
        with ExitStack() as stack:
            worklist = stack.enter_context(closing(Worklist(self.extractor.scratch)))
            sources = {each.source.name: stack.enter_context(closing(open_source(each.source))) for each in targets}
            validity = Validity(ledger, self.extractor, options, started)

            permissions = {name: found for name, source in sources.items() if (found := open_permissions(source))}
            revoker = None if options.dry_run or options.rebuild else Revoker(ledger, index, self.locks, token, started)
            lister, listings = Lister(ledger, worklist, self.shard, options, token, report, permissions, revoker), []
            for target in targets:
                adopt(ledger, index, target.source.name, self.shard)
                if target.whole or not options.back_off:
                    validity.mark_outdated_files(target.source)
                if listing := lister.list(target, sources[target.source.name]):
                    listings.append(listing)
            report.listing = False
            if report.planned and not options.dry_run and (not options.back_off or any(t.whole for t in targets)):
                files = worklist.visits(second_try=False)
                index.check_pipeline(placement_of(sources[name], entry, readable=False) for name, entry in files)

            reuse = Reuse(ledger, index, worklist, validity)
            for second_try in (False, True):
                if report.visited < report.planned:
                    token.cancelled.wait(_PAUSE_BEFORE_SECOND_TRY * second_try)
                    self._visit_all(
                        worklist, sources, permissions, revoker, reuse, options, token, report, second_try=second_try
                    )

            for listing in listings:
                lister.spare_unmounted(listing)
            deleter = Deleter(ledger, index, worklist, self.locks, started, options, token, report)
            max_deletes = self.extractor.limits.max_deletes
            listings = [listing for listing in listings if not postpone_deletions(listing.target.source.name)]
            free = [listing for listing in listings if not deleter.holds_back(listing, max_deletes, self.lost_lately)]
            for listing in free:
                deleter.delete_gone(listing)

            if not options.dry_run:
                if not options.back_off or report.planned or report.deleted:
                    index.refresh()
                _note_results(ledger, report, targets, sources, [listing.target for listing in free])

    def revoke(self, target: Target, token: CancelToken) -> None:
        """Only the step of a pass that takes files away from readers."""
        with closing(Worklist(self.extractor.scratch)) as worklist, closing(open_source(target.source)) as source:
            if (permissions := open_permissions(source)) or target.restricted_inside:
                revoker = Revoker(self.ledger, self.index, self.locks, token, self.ledger.next_revision())
                found = {target.source.name: permissions} if permissions else {}
                lister = Lister(self.ledger, worklist, self.shard, Options(), token, Report(), found, revoker)
                lister.list(target, source)

    def _visit_all(
        self,
        worklist: Worklist,
        sources: Mapping[str, Source],
        permissions: Mapping[str, Permissions],
        revoker: Revoker | None,
        reuse: Reuse,
        options: Options,
        token: CancelToken,
        report: Report,
        *,
        second_try: bool,
    ) -> None:
        """Threads visit files, each waiting on workers, while this one writes. A failure anywhere stops them all."""
        extractor, left = self.extractor, report.planned - report.visited
        visits = CancelToken(token.urgent, Event())
        batches = Batches(visits, token)
        prefetcher = Prefetcher(self.ledger, extractor, self.locks, reuse, visits, parse=not options.dry_run)
        visitor = Visitor(
            ledger=self.ledger,
            extractor=extractor,
            locks=self.locks,
            reuse=reuse,
            pending_of=self.pending_of,
            batches=batches,
            token=visits,
            second_try=second_try,
            options=options,
            attempts=self.attempts,
            permissions=permissions,
            revoker=revoker,
        )
        writer = Writer(self.ledger, self.index, worklist, report, dry_run=options.dry_run, second_try=second_try)
        files = ((sources[name], entry) for name, entry in worklist.visits(second_try=second_try))
        shares = Shares(files, left, alone=second_try or not extractor.executor.is_local)
        threads: list[Thread] = []

        def visit_some() -> None:
            try:
                while share := shares.take(len(threads)):
                    with prefetcher.read(share) as prefetched:
                        for entry, found in zip(share.entries, prefetched, strict=True):
                            visitor.visit(share.source, entry, found)
            except (Exception, Cancelled) as error:
                batches.producer_ended(error)
            else:
                batches.producer_ended()

        def keep_up_with_workers() -> None:
            for _ in range(min(left, 2 * extractor.executor.size) - len(threads)):
                batches.producer_began()
                threads.append(Thread(target=visit_some, name="pagedex-visit", daemon=True))
                threads[-1].start()

        try:
            while batch := batches.take(meanwhile=keep_up_with_workers):
                writer.write(batch)
                self.locks.release(key for item in batch if isinstance(item, Outcome) for key in item.file.locks)
        finally:
            visits.cancelled.set()
            deadline = time.monotonic() + 2  # a thread inside a long download cannot be interrupted
            for thread in threads:
                if thread.is_alive():
                    thread.join(max(deadline - time.monotonic(), 0))
            self.locks.release_all(visits)


def _note_results(
    ledger: Ledger, report: Report, targets: Sequence[Target], sources: Mapping[str, Source], settled: Sequence[Target]
) -> None:
    """For `status`. A pass over parts of a source replaces only what was known of those parts."""
    now = timestamp(datetime.now(UTC))
    with ledger.db.transaction():
        for target in targets:
            name = target.source.name
            found = [p._asdict() for p in report.problems if p.source == name and p.status in SOURCE_PROBLEMS]
            if target.whole:
                ledger.set_note(name, "last_pass", {"finished": now, "problems": found})
            elif (last := ledger.note(name, "last_pass")) and (found or last["problems"]):
                parts = tuple(f"{sources[name].real_path(path)}/" for path in target.paths)
                others = [p for p in last["problems"] if p not in found and not f"{p['path']}/".startswith(parts)]
                ledger.set_note(name, "last_pass", last | {"problems": [*others, *found][:KEPT_PROBLEMS]})
            if target.whole and target in settled:
                ledger.set_note(name, "last_good_pass", now)
                ledger.set_note(name, "settled", ledger.next_revision())
                ledger.set_note(name, "held", None)
        ledger.save_revision()
