"""Deleting the pages of files that are gone, unless too many are."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from connector.execution.base import CancelToken
from connector.index.base import Index
from connector.ingest.state.ledger import Ledger
from connector.ingest.state.rows import DELETING, Row, chunks
from connector.ingest.sync.listing import Listing
from connector.ingest.sync.locks import Locks
from connector.ingest.sync.plan import reason_to_hold
from connector.ingest.sync.report import Options, Problem, Report
from connector.ingest.sync.worklist import Worklist
from connector.sources.locations import inside
from connector.sources.opening import without_secrets


@dataclass(frozen=True)
class Deleter:
    """Rows with a revision above `started` were written since the pass began."""

    ledger: Ledger
    index: Index
    worklist: Worklist
    locks: Locks
    started: int
    options: Options
    token: CancelToken
    report: Report

    def holds_back(self, listing: Listing, max_deletes: int | None, lost_lately: dict[str, int]) -> bool:
        """Apply the guards, and note in the ledger and the report what they hold back.

        Passes over parts of a source add up until the next whole one, so a tree that vanishes slowly is noticed too.
        """
        ledger, target = self.ledger, listing.target
        name, gone, lost = target.source.name, 0, 0
        for row in self._gone(name):
            gone += 1
            expected = row.state == DELETING or any(inside(row.path, path) is not None for path in target.skip)
            lost += not expected and not self._was_renamed(row)
        earlier = 0 if target.whole else lost_lately.get(name, 0)
        reason, had = None, 0
        if lost and not self.options.allow_mass_delete:
            known = ledger.count(name)
            empty = listing.files == 0 if target.whole else known == gone
            had = known - listing.new + earlier
            if held := ledger.note(name, "held"):  # files that were added since do not outweigh the loss
                had = min(had, held["of"])
            reason = reason_to_hold(lost=lost + earlier, had=had, empty=empty, max_deletes=max_deletes)
        if reason:
            remedy = "if they are meant to go, run: pagedex index --allow-mass-delete"
            message = f"{reason}, so nothing was deleted"
            self.report.held += gone
            self.report.note(Problem(name, without_secrets(target.source.url), "held", message, remedy))
            ledger.set_note(name, "held", {"files": gone, "of": had, "reason": reason})
        else:
            lost_lately[name] = 0 if target.whole else earlier + lost
        return reason is not None

    def delete_gone(self, listing: Listing) -> None:
        report, name = self.report, listing.target.source.name
        for rows in chunks(self._gone(name), 1000):
            token = replace(self.token)  # its own, so that no other lock is released with it
            try:
                locked = (row for row in rows if self.locks.try_take((name, row.path), token))  # else it is back
                rows = [row for row in locked if self.ledger.get(name, row.path) == row]
                delete_files(self.ledger, self.index, rows, dry_run=self.options.dry_run)
            finally:
                self.locks.release_all(token)
            for row in rows:
                if row.checksum and self.worklist.take_added(row.checksum):
                    report.added, report.renamed = report.added - 1, report.renamed + 1
                else:
                    report.deleted += 1
                if report.on_change:
                    report.on_change("deleted", listing.source.real_path(row.path))

    def _gone(self, source: str) -> Iterator[Row]:
        """Without files that another pass has written since this one began."""
        for path in self.worklist.gone(source):
            row = self.ledger.get(source, path)
            if row and row.revision <= self.started:
                yield row

    def _was_renamed(self, row: Row) -> bool:
        """Pair it with a file that got its bytes lately, perhaps in a pass that was killed before its deletions."""
        if not row.checksum:
            return False
        left = self.worklist.arrivals_left(row.checksum)
        if left is None:
            left = sum(not self.worklist.is_gone(*file) for file in self.ledger.arrivals(row.checksum))
        self.worklist.set_arrivals_left(row.checksum, max(left - 1, 0))
        return left > 0


def delete_files(ledger: Ledger, index: Index, roots: Sequence[Row], *, dry_run: bool = False) -> None:
    """Delete files and their members: ledger, index, ledger."""
    rows = [row for root in roots for row in (root, *ledger.members(root.source, root.path))]
    if rows and not dry_run:
        ledger.put([row._replace(state=DELETING) for row in rows])
        index.delete([row.span for row in rows])
    ledger.drop(rows)
