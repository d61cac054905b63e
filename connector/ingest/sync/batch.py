"""What visits hand to the writer, and the bounded buffer between them."""

import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Condition
from typing import Literal, NamedTuple

from connector.execution.base import CancelToken
from connector.ingest.state.rows import Row
from connector.ingest.sync.report import Problem
from connector.model import Document

BATCH_WEIGHT = 4_000_000
BATCH_SECONDS = 0.5

_DOCUMENT_WEIGHT = 2000


@dataclass(eq=False)
class Outcome:
    """One visit to a file, filled in as it goes. It reaches the writer last, after all the visit's pages.

    `row` is what the ledger should then say of the file. With `complete`, members that were not written are gone,
    except those that are `spared` and all inside them. `refused` is the file's row if the index refused its pages.
    """

    revision: int
    before: Row | None = None
    row: Row | None = None
    change: Literal["added", "changed", "unchanged"] | None = None
    complete: bool = False
    spared: set[str] = field(default_factory=set)
    parsed: bool = False
    counted: bool = True
    real_path: str = ""
    problems: list[Problem] = field(default_factory=list)
    claims: list[Hashable] = field(default_factory=list)
    refused: Row | None = None


class Pages(NamedTuple):
    """The documents of a file or of a member, and its row once they are written."""

    outcome: Outcome
    row: Row
    documents: list[Document]


class Batches:
    """Visits `put`, and wait while a full batch is not yet taken. The writer takes a batch when it is full or old."""

    def __init__(self, visits: CancelToken, writer: CancelToken) -> None:
        self._producers = 0
        self._visits = visits
        self._writer = writer
        self._changed = Condition()
        self._items: list[Pages | Outcome] = []
        self._weight = 0
        self._due = 0.0
        self._error: BaseException | None = None

    def put(self, item: Pages | Outcome) -> None:
        documents = item.documents if isinstance(item, Pages) else ()
        weight = sum(len(document.get("content", "")) + _DOCUMENT_WEIGHT for document in documents) or 200
        with self._changed:
            while self._weight >= BATCH_WEIGHT:
                self._changed.wait(0.2)
                self._visits.check()
            if not self._items:
                self._due = time.monotonic() + BATCH_SECONDS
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

    def take(self, meanwhile: Callable[[], None]) -> list[Pages | Outcome]:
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
