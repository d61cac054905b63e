"""What every index offers."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from connector.documents import PageDocument, Placement
from connector.index.results import Hit, Results, Search
from connector.index.vectors import VectorStore
from connector.model import Document


@dataclass(frozen=True)
class Stamp:
    """`identity` is made with the index and survives a rebuild; `generation` is new after each rebuild."""

    identity: str
    generation: str


class PageSpan(NamedTuple):
    """Pages of one file, by number. They need not all exist."""

    file_id: str
    numbers: range


class StoredFile(NamedTuple):
    """What the index holds of a file: `pages` documents, numbered from `lowest` to `highest`.

    `checksum` is `None` if its pages have none, or do not agree on it.
    """

    file_id: str
    path: bytes
    member: str
    checksum: str | None
    pages: int
    lowest: int
    highest: int


class Index(ABC):
    """An index of page documents. Every method may be called from any thread.

    Faults are raised as `StoreError`: `StoreUnavailableError` for those that pass, after a bounded back-off, and
    `IndexMissingError` if the index does not exist. Only `prepare` ever creates one.
    """

    vectors: VectorStore

    @abstractmethod
    def describe(self) -> str:
        """Where it is, without secrets and without contacting it."""

    @abstractmethod
    def stamp(self) -> Stamp | None:
        """The index's stamp, or `None` if it does not exist. Refuses a foreign index and a newer format."""

    @abstractmethod
    def outdated(self) -> bool:
        """Whether it has an earlier format. Until `prepare` has migrated it, it can only be counted and exported."""

    @abstractmethod
    def prepare(self) -> Stamp:
        """Make it ready for writing: create it if it is missing, and migrate it if it is outdated."""

    @abstractmethod
    def write(self, files: Sequence[Sequence[PageDocument]]) -> dict[str, str]:
        """Store the documents durably, over any with the same ids. Each item is all the pages of one file, in order.

        Their other pages may stay. Returns the cause, by `file.id`, for each file with a page refused for good.
        """

    def check_pipeline(self, files: Iterable[Placement]) -> None:  # noqa: B027
        """Before these files are parsed: raise `StoreError` if an ingest pipeline would have their pages refused."""

    def restore(self, files: Sequence[Sequence[Document]]) -> dict[str, str]:
        """As `write`, for exported documents. They pass through no ingest pipeline, and keep what one has added."""
        return self.write([list(map(PageDocument.from_json, documents)) for documents in files])

    @abstractmethod
    def place(self, files: Sequence[tuple[Placement, range]]) -> set[str]:
        """Give the pages of these numbers a new placement, durably. Their file's id, and so its name, stays the same.

        Returns the ids of the files that must be written anew, as a page was missing or was refused.
        """

    @abstractmethod
    def delete(self, spans: Sequence[PageSpan]) -> None:
        """Delete pages by id, durably."""

    @abstractmethod
    def read(self, span: PageSpan) -> list[PageDocument]:
        """The stored documents in order, whether or not a search can see them yet."""

    def reusable(self, span: PageSpan) -> list[PageDocument]:
        """Those of `read` that may be written again: an ingest pipeline must not meet text that it has changed."""
        return self.read(span)

    def placements(self, spans: Sequence[PageSpan]) -> dict[str, Placement]:
        """By `file.id`, the placement of each span's first page, where it is stored."""
        return {span.file_id: page.placement for span in spans for page in self.read(span)[:1]}

    @abstractmethod
    def refresh(self) -> None:
        """Let searches see all that was written."""

    @abstractmethod
    def sources(self) -> dict[str, int]:
        """How many documents each source has."""

    @abstractmethod
    def files(self, source: str) -> Iterator[StoredFile]:
        """Every file of a source, by `file.id`, in bounded memory. Pages may be deleted meanwhile."""

    @abstractmethod
    def checksums_among(self, checksums: Collection[str]) -> set[str]:
        """Those that some file has, whoever wrote it."""

    @abstractmethod
    def export(self, source: str | None = None) -> Iterator[Document]:
        """Every document as JSON, by `file.id` and page, in bounded memory."""

    @abstractmethod
    def search(self, request: Search) -> Results:
        """One page of results, grouped by file."""

    @abstractmethod
    def search_all(self, request: Search) -> Iterator[Hit]:
        """Every matching page, in bounded memory. Paging, facets and the folding of copies do not apply."""

    @abstractmethod
    def start_rebuild(self, stamp: Stamp | None = None) -> "Index":
        """An empty index, which searches do not see. Drops what an unfinished rebuild left.

        It has the same identity and a new generation, or else this stamp.
        """

    @abstractmethod
    def finish_rebuild(self, staged: "Index") -> None:
        """Swap the staged index in, in one step, while searches in this and other processes go on."""

    @abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
