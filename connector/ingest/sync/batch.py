"""What visits hand to the writer, and the bounded buffer between them."""

import time
from collections.abc import Callable, Mapping, Sequence, Set
from threading import Condition
from typing import Literal, NamedTuple, TypeAlias

from connector.documents import PageDocument, Placement
from connector.execution.base import CancelToken
from connector.ingest.state.rows import Row
from connector.ingest.sync.listed_file import ListedFile
from connector.ingest.sync.report import Problem

BATCH_WEIGHT = 4_000_000
BATCH_SECONDS = 0.5

# Checksums and ids come in no order, so a commit rewrites much of their indexes. A long pass commits less often.
_LONG_PASS_SECONDS, _BATCH_SECONDS_OF_A_LONG_PASS = 10, 1.5
_MOST_WEIGHT = 3 * BATCH_WEIGHT  # so that the workers go on while a long file is written
_DOCUMENT_WEIGHT = 2000


class Write(NamedTuple):
    """The documents of a file or a member, its row once they are written, and how many pages wait for each stage."""

    row: Row
    documents: list[PageDocument]
    pending: Mapping[str, int]


class Move(NamedTuple):
    """A file or a member whose text stays as it is, and where it now stands."""

    row: Row
    placement: Placement


class Outcome(NamedTuple):
    """How a visit ended. It reaches the writer last, after all the visit's pages.

    `row` is what the ledger should then say of the file. If there are `members_kept`, all other members that the visit
    did not write are gone. A visit that `failed` on its second try leaves the file's earlier pages in place.
    """

    file: ListedFile
    row: Row | None = None
    problems: Sequence[Problem] = ()
    members_kept: Set[str] | None = None
    parsed: bool = False
    unchanged: bool = False
    failed: bool = False
    try_again: bool = False
    gone: bool = False

    @property
    def change(self) -> Literal["added", "changed", "unchanged"] | None:
        if self.row is None or self.failed:
            return None
        before = self.file.before
        return "unchanged" if self.unchanged else "changed" if before and before.placement else "added"


Item: TypeAlias = Write | Move | Outcome


class Batches:
    """Visits `put`, and wait while too much is not yet taken. The writer takes a batch when it is full or old."""

    def __init__(self, visits: CancelToken, writer: CancelToken) -> None:
        self._producers = 0
        self._visits = visits
        self._writer = writer
        self._changed = Condition()
        self._items: list[Item] = []
        self._weight = 0
        self._began, self._due = time.monotonic(), 0.0
        self._error: BaseException | None = None

    def put(self, item: Item) -> None:
        documents = item.documents if isinstance(item, Write) else ()
        weight = sum(len(document.page.text) + _DOCUMENT_WEIGHT for document in documents) or 200
        with self._changed:
            while self._weight >= _MOST_WEIGHT:
                self._changed.wait(0.2)
                self._visits.check()
            if not self._items:
                is_long = (now := time.monotonic()) - self._began > _LONG_PASS_SECONDS
                self._due = now + (_BATCH_SECONDS_OF_A_LONG_PASS if is_long else BATCH_SECONDS)
            self._items.append(item)
            self._weight += weight
            if self._weight >= BATCH_WEIGHT:
                self._changed.notify_all()

    def hurry(self) -> None:
        with self._changed:
            self._due = 0.0
            self._changed.notify_all()

    def producer_began(self) -> None:
        with self._changed:
            self._producers += 1

    def producer_ended(self, error: BaseException | None = None) -> None:
        with self._changed:
            self._producers -= 1
            self._error = self._error or error
            self._changed.notify_all()

    def take(self, meanwhile: Callable[[], None]) -> list[Item]:
        """The next batch, or an empty one once every producer has ended. Raises what a producer raised."""
        with self._changed:
            while True:
                self._writer.check()
                if self._error:
                    raise self._error
                meanwhile()
                if (
                    not self._producers
                    or self._weight >= BATCH_WEIGHT
                    or (self._items and time.monotonic() >= self._due)
                ):
                    items, self._items, self._weight = self._items, [], 0
                    self._changed.notify_all()
                    return items
                self._changed.wait(0.1)
