"""Finding the documents of bytes that were parsed before, under any name."""

from collections.abc import Iterator
from dataclasses import dataclass

from connector.execution.tasks import FileInfo
from connector.ingest.extract.extractor import Extracted
from connector.ingest.state.rows import DONE, Row
from connector.ingest.sync.context import Context
from connector.model import Document


class DonorChangedError(Exception):
    """The index no longer holds what the ledger said of the file whose pages were being copied."""


@dataclass(frozen=True)
class Donors:
    """Looks for donors on behalf of the file at `location`."""

    context: Context
    location: str
    strategy: str | None

    def fit(self, root: Row, members: list[Row] | None = None) -> bool:
        """Whether a finished file and all its members would be parsed the same way here."""
        ledger, usable = self.context.site.ledger, self.context.usable
        if root.state != DONE or not usable(root, self.location, self.strategy):
            return False
        rows = ledger.members(root.source, root.path) if members is None and root.has_members else members or ()
        return all(row.state == DONE and usable(row, self.location + row.member, self.strategy) for row in rows)

    def families(self, info: FileInfo, own: Row | None) -> Iterator[Iterator[Extracted]]:
        """The documents of the file and its members from each donor in turn, first from its `own` row if that fits."""
        if own:
            yield self._indexed(own, claimed=True)
        for row in self.context.finished_with(info):
            if row != own and (self.fit(row) if not row.member else self._fits_alone(row, "")):
                yield self._indexed(row)
        worklist = self.context.worklist
        for root in worklist.kept_files(info.checksum) if info.checksum else ():
            if root.info == info and self.fit(root, members := worklist.kept_members(root)):
                yield self._kept(root, members)

    def member(self, member: str, info: FileInfo) -> Extracted | None:
        """The documents of a member that has no members itself."""
        for row in self.context.finished_with(info):
            if self._fits_alone(row, member) and (documents := self._read(row)):
                return self._extracted(row, member, documents)
        return None

    def _fits_alone(self, row: Row, member: str) -> bool:
        """A member may have been cut short only because of its depth or its siblings."""
        alone = not row.has_members and row.status not in {"too_large", "partial"}
        return alone and self.context.usable(row, self.location + member, self.strategy)

    def _indexed(self, root: Row, *, claimed: bool = False) -> Iterator[Extracted]:
        """The row of the `claimed` file turns dirty by this very visit, and no other can change it."""
        ledger = self.context.site.ledger
        yield self._extracted(root, "", self._read(root))
        if root.has_members:
            for row in ledger.members(root.source, root.path):
                yield self._extracted(row, row.member, self._read(row))
            if not claimed and not self._still(root):
                raise DonorChangedError

    def _kept(self, root: Row, members: list[Row]) -> Iterator[Extracted]:
        for row in (root, *members):
            yield self._extracted(row, row.member, whole(row, self.context.worklist.kept_documents(root, row.member)))

    def _read(self, row: Row) -> list[Document]:
        """A row turns dirty before its pages change, so pages read between two equal looks at it are its own."""
        documents = whole(row, self.context.site.index.read(row.span))
        return documents if self._still(row) else []

    def _still(self, row: Row) -> bool:
        now = self.context.site.ledger.get(row.source, row.path, row.member)
        return now is not None and now.state == DONE and now.revision == row.revision

    def _extracted(self, row: Row, member: str, documents: list[Document]) -> Extracted:
        if not documents or row.recipe is None:
            raise DonorChangedError
        return Extracted(member, row.info, documents, self.context.site.ledger.recipe(row.recipe), row.has_members)


def whole(row: Row, documents: list[Document]) -> list[Document]:
    """The documents, if they are all that the row describes."""
    same = all(document["file"].get("checksum") == row.checksum for document in documents)
    return documents if same and len(documents) == len(row.span.numbers) else []
