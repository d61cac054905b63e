"""What the extractor is asked for, and what it answers."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from connector.documents import Content, FileInfo, PageDocument, Placement
from connector.ingest.extract.content import content_of
from connector.model import Page
from connector.parsers.base import Parser
from connector.strategies.results.result import Failure, Member, Result
from connector.strategies.routing.composite import Choice


class Job(NamedTuple):
    """A file or a member, with the strategy that was chosen for it.

    `location` is its whole path in the source, which rules match. `asked` is the strategy that the user named, if any.
    """

    location: str
    member: str
    info: FileInfo
    asked: str | Parser | None
    choice: Choice

    @property
    def name(self) -> str:
        return self.location.rpartition("/")[2]


class Extracted(NamedTuple):
    """What the bytes of a file or member say.

    It has no `result` if it was reused, and no `recipe` after a transient error. `deferred` counts the
    pages that were left for each later stage.
    """

    job: Job
    content: Content
    pages: Sequence[Page]
    recipe: str | None
    has_members: bool = False
    result: Result | None = None
    deferred: Mapping[str, int] = {}

    def placed(self, placement: Placement) -> list[PageDocument]:
        """The finished documents, given where the file in the source stands."""
        placement = placement.of_member(self.job.member)
        return [PageDocument(page, self.content, placement) for page in self.pages]


class Kept(NamedTuple):
    """A member whose stored pages, and those of its own members, stay as they are."""

    member: str
    spooled: Member
    inner_sizes: Sequence[int]


Keep: TypeAlias = Callable[[str, Member], Sequence[int] | None]
"""For a member that needs no extracting, the sizes of all the members inside it."""


def unread(job: Job, failure: Failure) -> Extracted:
    """A file that could not even be read, so that it is found by name."""
    result = Result(failure=failure)
    return Extracted(job, *content_of(job.info, result, None), None, result=result)
