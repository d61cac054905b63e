"""What an index supplies for ranking a question."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from connector.index.query.filters import Filter
from connector.index.query.tree import ALWAYS, Node, Not, Term, Text, replaced
from connector.model import Page

COUNTED_ZONES = ("body", "margin")
"""Where a page must have a keyword to count among those of its file that do."""

OFFERING_ZONES = ("body", "margin", "about", "properties")
SCORED_ZONES = ("body", "about", "context")

TAIL_FACTOR = 0.001
"""It takes any BM25 of a question below 1."""


class CandidateFile(NamedTuple):
    """A file that stands for all its copies.

    For each keyword, `pages_with` is how many of its pages have it, and `on_first_page` whether the first does.
    """

    copy: str
    checksum: str | None
    path: str
    title: str
    language: str | None
    page_count: int
    pages_with: Sequence[int]
    on_first_page: Sequence[bool]


class CandidatePage(NamedTuple):
    copy: str
    page: Page
    language: str


class Candidates(ABC):
    """Serves one question, by the methods in this order. It sees only the files that the search may find."""

    @abstractmethod
    def count(self, terms: Sequence[Term]) -> tuple[int, list[int]]:
        """How many pages the files have that pass the filters, and how many of those have each term in any zone."""

    @abstractmethod
    def match(self, terms: Sequence[Term], groups: Sequence[Sequence[Term]]) -> None:
        """Offer the pages that meet the binding and have all the terms of any group, scored by the BM25 of `terms`."""

    @abstractmethod
    def best_files(self, count: int) -> list[CandidateFile]:
        """The files with the best offered pages."""

    @abstractmethod
    def best_pages(self, file_scores: Mapping[str, float], count: int, by_themselves: int) -> list[CandidatePage]:
        """Of those files, the pages that are best with their file's score added, and some that are best without."""

    @abstractmethod
    def rescore(self, scores: Mapping[tuple[str, int], float]) -> None:
        """Give the pages of these copies and numbers these scores, of 1 or more. All others get scores below 1."""


def only_filters(binding: Node) -> Node:
    """What holds of every file in which a page may meet the binding."""

    def kept(leaf: Not | Text | Filter) -> Node:
        return ALWAYS if isinstance(leaf.leaf if isinstance(leaf, Not) else leaf, Text) else leaf

    return replaced(binding, kept)
