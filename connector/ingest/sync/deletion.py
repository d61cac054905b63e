"""Deleting the pages of files that are gone, unless too many are."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Literal, TypeAlias

from connector.advice import source_argument
from connector.errors import SourceError
from connector.execution.base import CancelToken
from connector.index.base import Index
from connector.ingest.state.ledger import Ledger
from connector.ingest.state.rows import DELETING, Row, chunks
from connector.ingest.sync.listing import Listing
from connector.ingest.sync.locks import Locks
from connector.ingest.sync.plan import reason_to_hold
from connector.ingest.sync.report import Options, Problem, Report
from connector.ingest.sync.worklist import Worklist
from connector.sources.base import Source
from connector.sources.locations import inside
from connector.sources.opening import without_secrets

Fate: TypeAlias = Literal["expected", "renamed", "copied", "lost"]

_CACHED_FATES = 10_000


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
        name, held = target.source.name, ledger.note(target.source.name, "held") or {}
        fate_of, fates = lru_cache(_CACHED_FATES)(partial(self._fate, listing)), Counter[Fate]()
        for row in self._gone(name):
            expected = row.state == DELETING or any(inside(row.path, path) is not None for path in target.skip)
            came_and_went = row.arrived > held.get("since", math.inf)  # it is no part of what is being held
            fates["expected" if expected or came_and_went else fate_of(row.checksum)] += 1
        earlier = 0 if target.whole else lost_lately.get(name, 0)
        gone, lost, deleted = fates.total(), fates["lost"] + earlier, fates["lost"] + fates["copied"]
        reason, had = None, 0
        if deleted and not self.options.allow_mass_delete:
            known = ledger.count(name)
            empty = listing.files == 0 if target.whole else known == gone
            # Files that were added since the loss do not outweigh it.
            had = max(min(known - listing.new + earlier, held.get("of", math.inf)), lost)
            reason = reason_to_hold(lost=lost, had=had, deleted=deleted + earlier, empty=empty, max_deletes=max_deletes)
        if reason:
            message, url = f"{reason}, so nothing was deleted", without_secrets(target.source.url)
            self.report.held += gone
            self.report.note(Problem(name, url, "held", message, held_remedy(name, url)))
            since = held.get("since") or ledger.next_revision()
            ledger.set_note(name, "held", {"files": gone, "of": had, "reason": reason, "since": since})
        else:
            lost_lately[name] = 0 if target.whole else lost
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

    def _fate(self, listing: Listing, checksum: str | None) -> Fate:
        """What became of a gone file's bytes. A rename may have been seen by a pass that was killed since."""
        name = listing.target.source.name
        for source, path, arrived_lately in self.ledger.copies(checksum) if checksum else ():
            if self.worklist.is_gone(source, path):
                continue
            if source != name:
                if arrived_lately:
                    return "renamed"
            elif listing.target.whole or _exists(listing.source, path):
                return "renamed" if arrived_lately else "copied"
        return "lost"


def _exists(source: Source, path: bytes) -> bool:
    with suppress(SourceError):
        return bool(source.stat(path))
    return False


def held_remedy(name: str, url: str) -> str:
    return f"if they are meant to go, run: pagedex index --allow-mass-delete {source_argument(name, url)}"


def delete_files(ledger: Ledger, index: Index, roots: Sequence[Row], *, dry_run: bool = False) -> None:
    """Delete files and their members: ledger, index, ledger."""
    rows = [row for root in roots for row in (root, *ledger.members(root.source, root.path))]
    if rows and not dry_run:
        ledger.put([row._replace(state=DELETING) for row in rows])
        index.delete([row.span for row in rows])
    ledger.drop(rows)
