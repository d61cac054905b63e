"""Listing a source, and putting what differs from the ledger on the worklist."""

import math
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from urllib.parse import quote, unquote_to_bytes

from connector.advice import source_argument
from connector.documents import document_file_id
from connector.errors import SourceError
from connector.execution.base import CancelToken
from connector.ingest.state.destination import Shard
from connector.ingest.state.ledger import Ledger
from connector.ingest.state.source_list import Target
from connector.ingest.sync.plan import Gone, Listed, Visit, plan
from connector.ingest.sync.report import Options, Problem, Report
from connector.ingest.sync.revocation import Revoker
from connector.ingest.sync.sidecars import Sidecars
from connector.ingest.sync.worklist import Worklist
from connector.sources.base import ARCHIVED, ArchivedEntry, Entry, Source, Unreadable
from connector.sources.locations import inside
from connector.sources.opening import without_secrets
from connector.sources.permissions.base import Permissions


@dataclass
class Listing:
    """A target's complete listing: how many files it had, and how many of them were new.

    `mounted` are the folders on which a disk was mounted when it began.
    """

    target: Target
    source: Source
    mounted: set[bytes]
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
    permissions: Mapping[str, Permissions]
    revoker: Revoker | None

    def list(self, target: Target, source: Source) -> Listing | None:
        """Returns the listing if it was complete."""
        name, unreadable = target.source.name, []
        remembered = self._mount_points(name)
        listing = Listing(target, source, source.mount_points(remembered))
        self._remember_mount_points(name, remembered | listing.mounted)
        now = time.time() if self.options.back_off else math.inf
        revoker = self.revoker if name in self.permissions else None
        sidecars = Sidecars(self.ledger, source, self.worklist.folder, self.token, self.report)
        try:
            for under in target.paths:
                listed = self._walk(listing, under, sidecars)
                for step in plan(listed, sidecars.outdating(self.ledger.fingerprints(name, under, now))):
                    self.token.check()
                    if isinstance(step, Visit) and self._still_archived(name, step.entry):
                        step = Listed(unchanged=1)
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
            if revoker:
                revoker.after_failed_listing(target)
            return None
        if revoker:
            revoker.after_listing(target, self.permissions[name], self.worklist)
        elif self.revoker and target.restricted_inside:
            self.revoker.after_unrestricted_listing(target, self.worklist)
        for path in unreadable:
            self.worklist.spare(name, path.rstrip(b"/"))
        return listing

    def spare_unmounted(self, listing: Listing) -> None:
        """Keep the files of disks that are no longer mounted. It comes after the visits, which also find files gone.

        A mount point is forgotten once nothing is missing under it, or with `--allow-mass-delete`.
        """
        target, source, name = listing.target, listing.source, listing.target.source.name
        remembered, mounted = self._mount_points(name), source.mount_points()
        named = source_argument(name, without_secrets(target.source.url))
        spared: set[bytes] = set()
        for path in sorted(remembered - (listing.mounted & mounted)):
            wanted = source.enters(path) and all(inside(path, skipped) is None for skipped in target.skip)
            if wanted and not self.options.allow_mass_delete and self.worklist.has_gone(name, path):
                self.worklist.spare(name, path)
                remedy = f"mount it, or if its files are meant to go, run: pagedex index --allow-mass-delete {named}"
                cause = "its disk is no longer mounted, so nothing under it was deleted"
                self.report.note(Problem(name, source.real_path(path), "unreadable", cause, remedy))
                spared.add(path)
            elif target.whole and all(inside(path, outer) is None for outer in spared):
                remembered.discard(path)
        self._remember_mount_points(name, remembered | mounted)

    def _mount_points(self, name: str) -> set[bytes]:
        return set(map(unquote_to_bytes, self.ledger.note(name, "mounts") or ()))

    def _remember_mount_points(self, name: str, paths: set[bytes]) -> None:
        if paths != self._mount_points(name):
            self.ledger.set_note(name, "mounts", sorted(map(quote, paths)))

    def _still_archived(self, name: str, entry: Entry) -> bool:
        """The store has refused this version as archived, and does not list it as restored."""
        if not isinstance(entry, ArchivedEntry) or self.options.retry_failed:
            return False
        row = self.ledger.get(name, entry.path)
        return bool(row and row.fingerprint == entry.fingerprint and (row.transient_error or "").startswith(ARCHIVED))

    def _walk(self, listing: Listing, under: bytes, sidecars: Sidecars) -> Iterable[Entry | Unreadable]:
        settings, shard = listing.target.source, self.shard
        missing = os.path.isabs(settings.url) and not os.path.lexists(settings.url)
        if missing and self.options.allow_mass_delete and listing.target.named:
            return ()
        items = listing.source.walk(under, listing.target.skip)
        if settings.sidecars:
            items = sidecars.taken_from(items, under)
        if permissions := self.permissions.get(settings.name):
            items = permissions.versioned(items)
        if shard is None:
            return items

        def own() -> Iterator[Entry | Unreadable]:
            for item in items:
                if isinstance(item, Unreadable) or shard.owns(document_file_id(settings.name, item.path)):
                    yield item
                else:
                    listing.files += 1

        return own()
