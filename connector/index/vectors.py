"""Where the vectors of pages are kept: beside the pages, under what the bytes say and not where they stand.

So a rename, a copy, a new tag or a rebuild touches no vector, and a page whose text has changed finds none.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from connector.model import Page


class VectorKey(NamedTuple):
    """`checksum` is that of the file, and `digest` that of the page's text."""

    checksum: str
    digest: str

    @classmethod
    def of(cls, checksum: str, page: Page) -> "VectorKey":
        """White space is left out, as it is for the model."""
        from hashlib import sha256

        text = b" ".join(page.full_text.encode(errors="replace").split())
        return cls(checksum, sha256(text).hexdigest()[:16])


class PageVectors(NamedTuple):
    """`model` is the identity of the model that made them. `data` is opaque to an index."""

    key: VectorKey
    model: str
    data: bytes


class VectorStore(ABC):
    """Holds one model's vectors for each key. The first `put` creates it, and until then it is empty."""

    @abstractmethod
    def exists(self) -> bool:
        """Whether it was ever created."""

    @abstractmethod
    def get(self, model: str, keys: Collection[VectorKey]) -> dict[VectorKey, bytes]:
        """The vectors that this model has made for any of the keys."""

    @abstractmethod
    def put(self, vectors: Iterable[PageVectors]) -> None:
        """Store them durably, over those of any model with the same keys, in bounded memory."""

    @abstractmethod
    def delete(self, checksums: Collection[str]) -> None:
        """Delete all the vectors of the files with these bytes."""

    @abstractmethod
    def checksums(self) -> Iterator[str]:
        """Those of the files that have vectors, in order and in bounded memory. Some may be deleted meanwhile."""

    @abstractmethod
    def export(self) -> Iterator[PageVectors]:
        """Everything, in bounded memory."""
