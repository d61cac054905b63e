"""Taking stored pages away from those who may no longer open their file, before a pass parses anything.

A visit gives a file its new rules too, but it may come hours later, or fail and leave the old pages in place.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from connector.access.rules import NOBODY, Rules
from connector.documents import Placement
from connector.errors import SourceError
from connector.execution.base import CancelToken
from connector.index.base import Index, PageSpan
from connector.ingest.placement import digest
from connector.ingest.state.ledger import Ledger
from connector.ingest.state.rows import DIRTY, DONE, UNKNOWN_PLACEMENT, Row, chunks
from connector.ingest.state.source_list import Target
from connector.ingest.state.unlisted import Unlisted
from connector.ingest.sync.locks import Locks
from connector.ingest.sync.worklist import Worklist
from connector.sources.locations import inside
from connector.sources.permissions.base import Permissions, version_of, with_version

# Versions for a fingerprint. No listing shows them, so the file is visited when it is next listed.
_HIDDEN, _NARROWED = "hidden", "narrowed"
_FILES_AT_ONCE = 500


@dataclass(frozen=True)
class Revoker:
    """It only ever narrows: the stored text may be older than the file, and was not meant for its new readers."""

    ledger: Ledger
    index: Index
    locks: Locks
    token: CancelToken
    started: int

    def after_listing(self, target: Target, permissions: Permissions, worklist: Worklist) -> None:
        """Narrow what differs from the ledger, and hide what the listing did not show, be it gone or unreadable."""
        name = target.source.name
        narrowed = self._narrow(name, worklist.paths(name), permissions)
        if self._narrow(name, self._still_shown(name, worklist.gone(name)), Permissions(readers=())) or narrowed:
            self.index.refresh()
        if target.whole:
            Unlisted(self.ledger.db.path.parent).discard(name)

    def after_unrestricted_listing(self, target: Target, worklist: Worklist) -> None:
        """Hide the files that a restricted source has taken over. Their deletion comes last, and may be held back."""
        name, folders = target.source.name, target.restricted_inside
        taken = (path for path in worklist.gone(name) if any(inside(path, each) is not None for each in folders))
        if self._narrow(name, self._still_shown(name, taken), Permissions(readers=())):
            self.index.refresh()

    def after_failed_listing(self, target: Target) -> None:
        Unlisted(self.ledger.db.path.parent).add(target.source.name)

    def during_visit(self, row: Row, permissions: Permissions) -> None:
        """Narrow a file whose lock the caller holds."""
        if self._place(*self._narrowed([row], permissions)):
            self.index.refresh()

    def _narrow(self, source: str, paths: Iterator[bytes], permissions: Permissions) -> bool:
        """Keep these files to those who may open them now. Returns whether the index has changed."""
        changed = False
        for chunk in chunks(paths, _FILES_AT_ONCE):
            token = replace(self.token)  # its own, so that no other lock is released with it
            try:
                # Whoever holds a lock is visiting the file, and this pass's own visit follows.
                rows = (self.ledger.get(source, path) for path in chunk if self.locks.try_take((source, path), token))
                changed |= self._place(*self._narrowed([row for row in rows if row], permissions))
            finally:
                self.locks.release_all(token)
        return changed

    def _still_shown(self, source: str, paths: Iterator[bytes]) -> Iterator[bytes]:
        """Without files that another pass has written since this one began."""
        rows = (row for path in paths if (row := self.ledger.get(source, path)) and row.revision <= self.started)
        return (row.path for row in rows if not (_is_settled(row) and version_of(row.fingerprint) == _HIDDEN))

    def _narrowed(self, roots: list[Row], permissions: Permissions) -> tuple[list[tuple[Row, Placement]], list[Row]]:
        """Each file whose rules must change, with its new placement, and those that lack their first page."""
        stored = self.index.placements([PageSpan(row.id, range(row.low, row.low + 1)) for row in roots])
        moves, broken = [], []
        for row in roots:
            if (placement := stored.get(row.id)) is None:
                broken.append(row)
                continue
            if not _is_settled(row) or (not placement.access and permissions.limit == NOBODY):
                moves.append((row, replace(placement, access=NOBODY)))
            elif (
                placement.access and (rules := placement.access & _rules_now(permissions, row.path)) != placement.access
            ):
                moves.append((row, replace(placement, access=rules)))
        return moves, broken

    def _place(self, moves: list[tuple[Row, Placement]], broken: list[Row]) -> bool:
        """Ledger, index, ledger. Pages that cannot be placed are deleted, and their file is read again."""
        ledger = self.ledger
        ledger.put([root._replace(placement=UNKNOWN_PLACEMENT, revisit=True) for root, _ in moves])
        parts = [(root, row, new.of_member(row.member)) for root, new in moves for row in self._family(root)]
        missing = self.index.place([(new, row.span.numbers) for _, row, new in parts]) if parts else set()
        lost = {*broken, *(root for root, row, _ in parts if row.id in missing)}
        emptied = [row for root in lost for row in self._family(root)]
        ledger.put([row._replace(state=DIRTY) for row in emptied])
        if emptied:
            self.index.delete([row.span for row in emptied])
        ledger.put([_after(root, new) for root, new in moves if root not in lost])
        return bool(moves or emptied)

    def _family(self, root: Row) -> list[Row]:
        return [root, *self.ledger.members(root.source, root.path)]


def was_narrowed(row: Row) -> bool:
    """Whether the file's rules have changed since its last visit."""
    return version_of(row.fingerprint) in (_HIDDEN, _NARROWED)


def _is_settled(row: Row) -> bool:
    """After a kill, a file's other pages may have other rules than its first."""
    return row.state == DONE and row.placement != UNKNOWN_PLACEMENT


def _rules_now(permissions: Permissions, path: bytes) -> Rules:
    try:
        return permissions.read(path).rules
    except SourceError:
        return NOBODY


def _after(root: Row, placement: Placement) -> Row:
    version = _HIDDEN if placement.access == NOBODY else _NARROWED
    return root._replace(placement=digest(placement), fingerprint=with_version(root.fingerprint, version))
