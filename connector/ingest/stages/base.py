"""What a later stage offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from connector.execution.base import CancelToken
from connector.ingest.extract.jobs import Extracted
from connector.ingest.state.rows import Row
from connector.ingest.sync.report import Problem


class Stage(ABC):
    """The writer notes what is pending in the transaction that finishes a file, so a kill loses nothing."""

    name: str
    setting: str = ""
    """When this changes, or is first set, every file with pages is pending for the stage again."""
    files_at_once: int = 1
    """How many files one call of `run` is given."""
    threads: int = 1
    """How many calls of `run` may be under way."""
    required: bool = False
    """Whether a pass fails when the stage is delayed."""
    rewrites_pages: bool = False
    """If so, it reads a file with all its members, which are pending until written again, not until `run` returns."""

    @abstractmethod
    def pages_to_do(self, found: Extracted) -> int:
        """How many pages of a file or member that is being written wait for this stage."""

    @abstractmethod
    def run(self, rows: Sequence[Row], token: CancelToken, advance: Callable[[int], None]) -> Sequence[Problem] | None:
        """Do the work for these files, durably. It may be asked again after a kill, or for a copy of a finished file.

        Call `advance` with the number of pages just done, every few seconds: it waits while new text is being indexed.
        A `PagedexError` other than a `StoreError` delays the stage, and its files stay pending. It may
        return the problems of single files.
        """
