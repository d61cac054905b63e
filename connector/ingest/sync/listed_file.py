"""A file that a pass is visiting, and what the ledger should say of it afterwards."""

import time
from collections.abc import Hashable
from typing import NamedTuple

from connector.documents import FileInfo, Placement
from connector.ingest.placement import digest
from connector.ingest.state.rows import DONE, Row
from connector.ingest.sync.report import Problem
from connector.model import display_path
from connector.sources.base import Entry, Source
from connector.sources.permissions.base import without_version
from connector.strategies.results.result import Failure

_CLOCK_STEP_NS = 2 * 10**9  # the coarsest time stamps in use, FAT's
_FAR_FUTURE_NS = 86_400 * 10**9
_FIRST_RETRY_SECONDS = 5
_LONGEST_RETRY_SECONDS = 3600


def is_too_new(entry: Entry, read_ns: int) -> bool:
    """A file stamped just before it was read could change again without its stamp moving: it is read once more."""
    return -_FAR_FUTURE_NS < read_ns - entry.stamped_ns < _CLOCK_STEP_NS


class ListedFile(NamedTuple):
    """`before` is its row from earlier passes. It was not read before `began_ns`, and `locks` are held for it.

    A file that `keeps_changing` is read from a snapshot. Its fingerprint has moved on by the next pass.
    """

    source: Source
    entry: Entry
    before: Row | None
    began_ns: int
    locks: list[Hashable]
    keeps_changing: bool = False

    @property
    def key(self) -> tuple[str, bytes]:
        return self.source.settings.name, self.entry.path

    @property
    def location(self) -> str:
        return display_path(self.entry.path)

    @property
    def known_info(self) -> FileInfo | None:
        """What the file is, if its fingerprint says that the ledger is still right about that."""
        row, fingerprint = self.before, without_version(self.entry.fingerprint)
        trusted = row and row.state == DONE and fingerprint and without_version(row.fingerprint) == fingerprint
        return row.info if row and trusted and not row.transient_error else None

    def finished(self, row: Row, placement: Placement) -> Row:
        return row._replace(
            fingerprint="" if is_too_new(self.entry, self.began_ns) else self.entry.fingerprint,
            placement=digest(placement),
            arrived=self.before.arrived if self.before and self.before.checksum == row.checksum else row.revision,
            revisit=False,
            transient_error=None,
            tries=0,
            retry_at=0,
        )

    def delayed(self, row: Row, failure: Failure) -> Row:
        """After a transient error. The fingerprint is that of the version that failed."""
        tries = self.before.tries + 1 if self.before else 1
        return row._replace(
            fingerprint=self.entry.fingerprint,
            revisit=False,
            transient_error=f"{failure.message}\n{failure.remedy or ''}",
            tries=tries,
            retry_at=time.time() + min(_FIRST_RETRY_SECONDS * 2 ** min(tries - 1, 20), _LONGEST_RETRY_SECONDS),
        )

    def problem(self, member: str, status: str, error: str, remedy: str | None) -> Problem:
        return Problem(self.key[0], self.source.real_path(self.entry.path) + member, status, error, remedy)
