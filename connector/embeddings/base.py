"""What every embedding model offers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

from connector.errors import PagedexError

if TYPE_CHECKING:
    from connector.embeddings.vectors import Vectors


class ModelUnavailableError(PagedexError):
    """The model cannot be fetched, loaded or reached. Embedding waits, and search goes by words."""


class Model(ABC):
    """Any method may be called from any thread, and may raise `ModelUnavailableError`."""

    @abstractmethod
    def identity(self) -> str:
        """Differs whenever the vectors of a page would. Vectors are stored under it."""

    @abstractmethod
    def embed_pages(self, texts: Sequence[str]) -> list[Vectors]:
        """For each text, a vector for each of its pieces. No text is blank."""

    @abstractmethod
    def embed_question(self, text: str) -> Vectors:
        """A vector for each piece of the question, which is seldom long enough for two."""


def identity_of(*traits: object) -> str:
    from hashlib import blake2b

    return blake2b(ascii(traits).encode(), digest_size=8).hexdigest()
