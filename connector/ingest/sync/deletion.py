"""Deleting the pages of files that are gone, unless too many are."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from connector.ingest.state.rows import DELETING, Row, chunks
from connector.ingest.state.source_list import Target
from connector.ingest.sync.context import Context
from connector.ingest.sync.plan import reason_to_hold
from connector.ingest.sync.report import Problem
from connector.ingest.sync.writer import delete_files
from connector.sources.base import Source
from connector.sources.locations import inside
from connector.sources.opening import without_secrets


@dataclass
class Listing:
    """A target's complete listing: how many files it had, and how many of them were new."""

    target: Target
    source: Source
    files: int = 0
    new: int = 0


def held_back(context: Context, listing: Listing) -> bool:
    """Apply the guards, and note in the ledger and the report what they hold back.

    Passes over parts of a source add up until the next whole one, so a tree that vanishes bit by bit is noticed too.
    """
    site, target = context.site, listing.target
    name, gone, lost = target.source.name, 0, 0
    for row in _gone(context, name):
        gone += 1
        expected = row.state == DELETING or any(inside(row.path, path) is not None for path in target.skip)
        lost += not expected and not _renamed(context, row)
    earlier = 0 if target.whole else site.lost_lately.get(name, 0)
    reason, had = None, 0
    if lost and not context.options.allow_mass_delete:
        known = site.ledger.count(name)
        empty = listing.files == 0 if target.whole else known == gone
        had = known - listing.new + earlier
        if held := site.ledger.note(name, "held"):  # files that were added since do not outweigh the loss
            had = min(had, held["of"])
        reason = reason_to_hold(
            lost=lost + earlier, had=had, empty=empty, max_deletes=site.extractor.limits.max_deletes
        )
    if reason:
        remedy = "if they are meant to go, run: pagedex index --allow-mass-delete"
        message = f"{reason}, so nothing was deleted"
        context.report.held += gone
        context.report.note(Problem(name, without_secrets(target.source.url), "held", message, remedy))
        site.ledger.set_note(name, "held", {"files": gone, "of": had, "reason": reason})
    else:
        site.lost_lately[name] = 0 if target.whole else earlier + lost
    return reason is not None


def delete_gone(context: Context, listing: Listing) -> None:
    site, report, name = context.site, context.report, listing.target.source.name
    for rows in chunks(_gone(context, name), 1000):
        token = replace(context.token)  # its own, so that no other claim is released with it
        try:
            claimed = (row for row in rows if site.claims.try_take((name, row.path), token))  # else it is back
            rows = [row for row in claimed if site.ledger.get(name, row.path) == row]
            delete_files(site, rows, dry_run=context.options.dry_run)
        finally:
            site.claims.release_all(token)
        for row in rows:
            if row.checksum and context.worklist.take_added(row.checksum):
                report.added, report.renamed = report.added - 1, report.renamed + 1
            else:
                report.deleted += 1
            if report.on_change:
                report.on_change("deleted", listing.source.real_path(row.path))


def _gone(context: Context, source: str) -> Iterator[Row]:
    """Without files that another pass has written since this one began."""
    for path in context.worklist.gone(source):
        row = context.site.ledger.get(source, path)
        if row and row.revision <= context.started:
            yield row


def _renamed(context: Context, row: Row) -> bool:
    """Pair it with a file that got its bytes lately, perhaps in a pass that was killed before it came to deleting."""
    if not row.checksum:
        return False
    left = context.worklist.arrivals_left(row.checksum)
    if left is None:
        ledger, gone = context.site.ledger, context.worklist.is_gone
        left = sum(not gone(source, path) for source, path in ledger.arrivals(row.checksum))
    context.worklist.set_arrivals_left(row.checksum, max(left - 1, 0))
    return left > 0
