"""One pass over some sources: list them all, visit what differs, then delete what is gone."""

import math
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import UTC, datetime
from threading import Event, Thread

from connector.errors import SourceError
from connector.execution.base import Cancelled, CancelToken
from connector.ingest.extract.documents import document_file_id
from connector.ingest.extract.meta import timestamp
from connector.ingest.state.source_list import Target
from connector.ingest.sync.batch import Batches, Outcome
from connector.ingest.sync.context import Context, Site
from connector.ingest.sync.deletion import Listing, delete_gone, held_back
from connector.ingest.sync.invalidation import review
from connector.ingest.sync.plan import Gone, Listed, Visit, plan
from connector.ingest.sync.prefetch import Shares, read_ahead
from connector.ingest.sync.recovery import adopt
from connector.ingest.sync.report import Options, Problem, Report
from connector.ingest.sync.visit import FileVisit
from connector.ingest.sync.worklist import Worklist
from connector.ingest.sync.writer import Writer
from connector.sources.base import Entry, Source, Unreadable
from connector.sources.opening import open_source, without_secrets

_PAUSE_BEFORE_SECOND_TRY = 0.5


def run_pass(site: Site, targets: Sequence[Target], options: Options, token: CancelToken, report: Report) -> None:
    with ExitStack() as stack:
        worklist = stack.enter_context(closing(Worklist(site.extractor.scratch)))
        context = Context(site, options, token, report, worklist, site.ledger.next_revision())
        sources = {target.source.name: stack.enter_context(closing(open_source(target.source))) for target in targets}
        listings = []
        for target in targets:
            adopt(site, target.source.name)
            if target.whole or not options.back_off:
                review(context, target.source)
            if listing := _list(context, Listing(target, sources[target.source.name])):
                listings.append(listing)
        report.listing = False
        _visit_all(context, sources, second_try=False)
        if report.visited < report.planned:
            token.cancelled.wait(_PAUSE_BEFORE_SECOND_TRY)
            _visit_all(context, sources, second_try=True)
        free = [listing for listing in listings if not held_back(context, listing)]
        for listing in free:
            delete_gone(context, listing)
        if not options.dry_run:
            if not options.back_off or report.planned or report.deleted:
                site.index.refresh()
            _note_results(context, targets, [listing.target for listing in free])


def _list(context: Context, listing: Listing) -> Listing | None:
    """Put what differs on the worklist. Returns the listing if it was complete."""
    target, source, report, worklist = listing.target, listing.source, context.report, context.worklist
    name, unreadable = target.source.name, []
    now = time.time() if context.options.back_off else math.inf
    try:
        for under in target.paths:
            for step in plan(_walk(context, listing, under), context.site.ledger.fingerprints(name, under, now)):
                context.token.check()
                if isinstance(step, Visit):
                    worklist.add_visit(name, step.entry)
                    report.planned += 1
                    listing.files += 1
                    listing.new += not step.known
                elif isinstance(step, Gone):
                    worklist.add_gone(name, step.path)
                elif isinstance(step, Listed):
                    report.unchanged += step.unchanged
                    listing.files += step.unchanged
                else:
                    unreadable.append(step.path)
                    remedy = "check its permissions; nothing under it was deleted"
                    report.note(Problem(name, source.real_path(step.path), "unreadable", step.cause, remedy))
    except SourceError as error:
        report.note(Problem(name, without_secrets(target.source.url), "unlisted", error.message, error.remedy))
        return None
    for path in unreadable:
        worklist.spare(name, path.rstrip(b"/"))
    return listing


def _walk(context: Context, listing: Listing, under: bytes) -> Iterable[Entry | Unreadable]:
    settings, shard = listing.target.source, context.site.shard
    if context.options.allow_mass_delete and os.path.isabs(settings.url) and not os.path.lexists(settings.url):
        return ()
    items = listing.source.walk(under, listing.target.skip)
    if shard is None:
        return items

    def own() -> Iterator[Entry | Unreadable]:
        for item in items:
            if isinstance(item, Unreadable) or shard.owns(document_file_id(settings.name, item.path)):
                yield item
            else:
                listing.files += 1

    return own()


def _visit_all(context: Context, sources: dict[str, Source], *, second_try: bool) -> None:
    """Threads visit files, each waiting on workers, while this one writes. A failure anywhere stops them all."""
    site, left = context.site, context.report.planned - context.report.visited
    if not left:
        return
    inner = replace(context, token=CancelToken(context.token.urgent, Event()))
    batches, writer = Batches(inner.token, context.token), Writer(context)
    files = ((sources[name], entry) for name, entry in context.worklist.visits(second_try=second_try))
    shares = Shares(files, left, alone=second_try or not site.extractor.executor.is_local)
    threads: list[Thread] = []

    def visit_some() -> None:
        try:
            while files := shares.take(len(threads)):
                with read_ahead(inner, files) as head_starts:
                    for (source, entry), ahead in zip(files, head_starts, strict=True):
                        inner.token.check()
                        FileVisit(inner, batches, source, entry, ahead, second_try=second_try).run()
        except (Exception, Cancelled) as error:
            batches.producer_ended(error)
        else:
            batches.producer_ended()

    def keep_up_with_workers() -> None:
        for _ in range(min(left, 2 * site.extractor.executor.size) - len(threads)):
            batches.producer_began()
            threads.append(Thread(target=visit_some, name="pagedex-visit", daemon=True))
            threads[-1].start()

    try:
        while batch := batches.take(meanwhile=keep_up_with_workers):
            writer.write(batch)
            site.claims.release(key for item in batch if isinstance(item, Outcome) for key in item.claims)
    finally:
        inner.token.cancelled.set()
        deadline = time.monotonic() + 2  # a thread inside a long download cannot be interrupted
        for thread in threads:
            if thread.is_alive():
                thread.join(max(deadline - time.monotonic(), 0))
        site.claims.release_all(inner.token)


def _note_results(context: Context, targets: Sequence[Target], settled: Sequence[Target]) -> None:
    ledger, report, now = context.site.ledger, context.report, timestamp(datetime.now(UTC))
    with ledger.db.transaction():
        for target in targets:
            name = target.source.name
            if not target.whole:
                continue
            problems = [
                p._asdict() for p in report.problems if p.source == name and p.status in {"unlisted", "unreadable"}
            ]
            ledger.set_note(name, "last_pass", {"finished": now, "problems": problems})
            if target in settled:
                ledger.set_note(name, "last_good_pass", now)
                ledger.set_note(name, "settled", ledger.next_revision())
                ledger.set_note(name, "held", None)
        ledger.save_revision()
