"""The ledger's record of one file."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from connector.documents import FileInfo, PageDocument
from connector.index.base import PageSpan

T = TypeVar("T")

DONE, DIRTY, DELETING = 0, 1, 2
FAILED = ("failed", "partial")
TROUBLED = (*FAILED, "encrypted", "too_large", "needs_ocr")
STATUSES = (*TROUBLED, "unsupported", "empty", "ok")
UNKNOWN_PLACEMENT = "unknown"


class Row(NamedTuple):
    """A file in a source (`member` is ""), or a member of one.

    While it is `DONE`, the index holds exactly its pages `low` to `high`. Otherwise they bound every number that was
    ever written. `fingerprint` is "" when it cannot be trusted, and `revisit` asks for a visit even if it is the same.
    After a `transient_error`, it is tried again at `retry_at`. `revision` numbers the visit that last wrote the
    pages, and `arrived` the one at which these bytes came to this path. `placement` is "" until a visit has finished.
    """

    source: str
    path: bytes
    member: str
    id: str
    state: int = DIRTY
    revisit: bool = False
    fingerprint: str = ""
    placement: str = ""
    size: int = 0
    media_type: str = ""
    checksum: str | None = None
    recipe: int | None = None
    has_members: bool = False
    low: int = 0
    high: int = 0
    status: str = ""
    error: str | None = None
    remedy: str | None = None
    transient_error: str | None = None
    tries: int = 0
    retry_at: float = 0
    revision: int = 0
    arrived: int = 0

    @classmethod
    def of(cls, documents: Sequence[PageDocument], recipe: int | None, revision: int, *, has_members: bool) -> "Row":
        """The row of a file once these documents are written."""
        first, content, placement = documents[0]
        return cls(
            *(placement.source, placement.path, placement.member, placement.file_id, DONE),
            size=content.info.size,
            media_type=content.info.media_type,
            checksum=content.info.checksum,
            recipe=recipe,
            has_members=has_members,
            low=first.number,
            high=documents[-1].page.number,
            status=content.parse.status,
            error=content.parse.error,
            remedy=content.parse.remedy,
            revision=revision,
        )

    @property
    def info(self) -> FileInfo:
        return FileInfo(self.size, self.media_type, self.checksum)

    @property
    def span(self) -> PageSpan:
        return PageSpan(self.id, range(self.low, self.high + 1))


def chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk
