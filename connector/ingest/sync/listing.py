"""Listing a source, and putting what differs from the ledger on the worklist."""

import math
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from connector.documents import document_file_id
from connector.errors import SourceError
from connector.execution.base import CancelToken
from connector.ingest.state.destination import Shard
from connector.ingest.state.ledger import Ledger
from connector.ingest.state.source_list import Target
from connector.ingest.sync.plan import Gone, Listed, Visit, plan
from connector.ingest.sync.report import Options, Problem, Report
from connector.ingest.sync.worklist import Worklist
from connector.sources.base import Entry, Source, Unreadable
from connector.sources.opening import without_secrets


@dataclass
class Listing:
    """A target's complete listing: how many files it had, and how many of them were new."""

    target: Target
    source: Source
    files: int = 0
    new: int = 0


@dataclass(frozen=True)
class Lister:
    ledger: Ledger
    worklist: Worklist
    shard: Shard | None
    options: Options
    token: CancelToken
    report: Report

    def list(self, target: Target, source: Source) -> Listing | None:
        """Returns the listing if it was complete."""
        listing, name, unreadable = Listing(target, source), target.source.name, []
        now = time.time() if self.options.back_off else math.inf
        try:
            for under in target.paths:
                for step in plan(self._walk(listing, under), self.ledger.fingerprints(name, under, now)):
                    self.token.check()
                    if isinstance(step, Visit):
                        self.worklist.add_visit(name, step.entry)
                        self.report.planned += 1
                        listing.files += 1
                        listing.new += not step.known
                    elif isinstance(step, Gone):
                        self.worklist.add_gone(name, step.path)
                    elif isinstance(step, Listed):
                        self.report.unchanged += step.unchanged
                        listing.files += step.unchanged
                    else:
                        unreadable.append(step.path)
                        remedy = f"{step.remedy}; nothing under it was deleted"
                        self.report.note(Problem(name, source.real_path(step.path), "unreadable", step.cause, remedy))
        except SourceError as error:
            self.report.note(Problem(name, without_secrets(target.source.url), "unlisted", error.message, error.remedy))
            return None
        for path in unreadable:
            self.worklist.spare(name, path.rstrip(b"/"))
        return listing

    def _walk(self, listing: Listing, under: bytes) -> Iterable[Entry | Unreadable]:
        settings, shard = listing.target.source, self.shard
        missing = os.path.isabs(settings.url) and not os.path.lexists(settings.url)
        if missing and self.options.allow_mass_delete and listing.target.named:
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
