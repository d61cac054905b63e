"""Finding the pages of bytes that were parsed before, under any name."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from connector.documents import FileInfo, PageDocument
from connector.index.base import Index
from connector.ingest.extract.jobs import Extracted, Job
from connector.ingest.extract.recipes import is_pending
from connector.ingest.state.ledger import Ledger
from connector.ingest.state.rows import DONE, Row
from connector.ingest.sync.invalidation import Validity
from connector.ingest.sync.worklist import Worklist
from connector.strategies.results.result import Member

_CUT_SHORT = frozenset({"too_large", "partial"})  # a member may be so only because of its depth or its siblings


class StoredPagesChangedError(Exception):
    """The index no longer holds what the ledger said of the file whose pages were being copied."""


@dataclass(frozen=True)
class Reuse:
    ledger: Ledger
    index: Index
    worklist: Worklist
    validity: Validity

    def same_bytes(self, info: FileInfo) -> list[Row]:
        """Finished files that have these bytes, and whose pages are in the index that this pass writes.

        Those that wait for no later stage come first.
        """
        if not info.checksum or not info.size:
            return []
        rows = self.ledger.with_checksum(info.checksum, info.media_type, self.validity.oldest_revision)
        return sorted(rows, key=lambda row: is_pending(self.ledger.recipe(row.recipe or 0)))

    def fits(self, root: Row, job: Job, members: Iterable[Row] | None = None) -> bool:
        """Whether a finished file and all its members were parsed as the job's would be."""
        if root.state != DONE or not self.validity.holds(root, job):
            return False
        rows = self.ledger.members(root.source, root.path) if members is None and root.has_members else members or ()
        return all(row.state == DONE and self.validity.holds(row, self._member_job(job, row)) for row in rows)

    def copies(self, job: Job) -> Iterator[Iterator[Extracted]]:
        """A file and its members, from each stored copy in turn. Any may raise `StoredPagesChangedError`."""
        for row in self.same_bytes(job.info):
            if self._fits_alone(row, job) if row.member else self.fits(row, job):
                yield self._from_index(row, job)
        for root in self.worklist.kept_files(job.info.checksum) if job.info.checksum else ():
            if root.info == job.info and self.fits(root, job, members := self.worklist.kept_members(root)):
                yield self._from_worklist(root, members, job)

    def member(self, job: Job) -> Extracted | None:
        """A member that has no members itself."""
        for row in self.same_bytes(job.info):
            if self._fits_alone(row, job) and _are_whole(row, documents := self._read(row)):
                return self._extracted(row, job, documents)
        return None

    def unchanged(self, root: Row, job: Job, member: str, spooled: Member) -> list[int] | None:
        """If the file had this very member before, the sizes of all the members inside that one."""
        row = self.ledger.get(root.source, root.path, member)
        if not row or row.size != spooled.size:
            return None
        rows = [row, *self.ledger.inside(row)]
        if any(each.state != DONE or each.status in _CUT_SHORT for each in rows):
            return None
        with spooled.path.open("rb") as stream:
            same = hashlib.file_digest(stream, "sha256").hexdigest() == row.checksum
        fits = same and all(self.validity.holds(each, self._member_job(job, each)) for each in rows)
        return [each.size for each in rows[1:]] if fits else None

    def _fits_alone(self, row: Row, job: Job) -> bool:
        return not row.has_members and row.status not in _CUT_SHORT and self.validity.holds(row, job)

    def _member_job(self, job: Job, row: Row) -> Job:
        return self.validity.extractor.job(job.location, row.info, job.asked, row.member)

    def _from_index(self, root: Row, job: Job) -> Iterator[Extracted]:
        yield self._extracted(root, job, self._read(root))
        if root.has_members:
            for row in self.ledger.members(root.source, root.path):
                yield self._extracted(row, self._member_job(job, row), self._read(row))
            if not self._is_unchanged(root):
                raise StoredPagesChangedError

    def _from_worklist(self, root: Row, members: list[Row], job: Job) -> Iterator[Extracted]:
        for row in (root, *members):
            yield self._extracted(row, self._member_job(job, row), self.worklist.kept_documents(root, row.member))

    def _read(self, row: Row) -> list[PageDocument]:
        """A row turns dirty before its pages change, so pages read between two equal looks at it are its own."""
        documents = self.index.reusable(row.span)
        return documents if self._is_unchanged(row) else []

    def _is_unchanged(self, row: Row) -> bool:
        now = self.ledger.get(row.source, row.path, row.member)
        return now is not None and now.state == DONE and now.revision == row.revision

    def _extracted(self, row: Row, job: Job, documents: list[PageDocument]) -> Extracted:
        if not _are_whole(row, documents) or row.recipe is None:
            raise StoredPagesChangedError
        content, pages = documents[0].content, [document.page for document in documents]
        deferred = dict.fromkeys(content.parse.pending or (), sum(not page.text for page in pages) or 1)
        return Extracted(job, content, pages, self.ledger.recipe(row.recipe), row.has_members, None, deferred)


def _are_whole(row: Row, documents: list[PageDocument]) -> bool:
    same = all(document.content.info.checksum == row.checksum for document in documents)
    return same and 0 < len(documents) == len(row.span.numbers)
