"""Extracting text: running a file, and then each of its members, through the strategy that is chosen for it."""

import itertools
import shutil
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeAlias

from connector.documents import MEMBER, Content, FileInfo, PageDocument, Placement
from connector.errors import TooLargeError
from connector.execution.base import CancelToken, Executor, WorkerLostError
from connector.execution.runner import Finished, IsolatedRunner
from connector.execution.tasks import Examine, size_limit
from connector.execution.threads import Threads
from connector.ingest.extract.content import content_of
from connector.ingest.extract.members import Budget, distinct_names
from connector.ingest.extract.recipes import Recipes
from connector.ingest.extract.slow_work import SlowWork, StagedRunner
from connector.media.known import BINARY
from connector.media.tree import is_container
from connector.model import Limits, Page
from connector.parsers.base import Input, Parser
from connector.strategies.attempt import describe
from connector.strategies.results.result import Failure, Member, Result
from connector.strategies.routing.composite import Choice, CompositeParser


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


class Extractor:
    """Shared by any number of threads. Members are spooled under `scratch` while their file is being extracted."""

    def __init__(
        self, composite: CompositeParser, executor: Executor, limits: Limits, passwords: tuple[str, ...], scratch: Path
    ) -> None:
        self.composite = composite
        self.executor = executor
        self.limits = limits
        self.passwords = passwords
        self.scratch = scratch
        self.recipes = Recipes(limits, passwords)
        self._threads = Threads(executor.size)
        self._serial = itertools.count()

    def close(self) -> None:
        self.executor.close()
        self._threads.close()

    def examine(self, path: Path, location: str, token: CancelToken) -> FileInfo:
        """Raises `OSError` if the file cannot be read, and `WorkerLostError` if reading it hangs."""
        task = Examine(path, location.rpartition("/")[2], self.composite.types, self.limits)
        return self.executor.call(task, self.limits, token)

    def by_name(self, location: str, size: int) -> FileInfo:
        """What can be said of a file without reading it."""
        return FileInfo(size, self.composite.types.for_name(location) or BINARY, None)

    def job(self, location: str, info: FileInfo, asked: str | Parser | None, member: str = "") -> Job:
        """Choose the strategy for the file at this location, or for a member of it. Nothing else in a pass chooses."""
        location += member
        return Job(location, member, info, asked, self.composite.choose(info.media_type, location, asked))

    def input(self, job: Job, path: Path, limits: Limits | None = None) -> Input:
        return Input(path, job.name, job.info.media_type, job.location, None, limits or self.limits, self.passwords)

    def extract(
        self,
        job: Job,
        path: Path,
        token: CancelToken,
        *,
        reuse: Callable[[Job], Extracted | None] = lambda job: None,
        keep: Keep = lambda member, spooled: None,
        slow: SlowWork | None = None,
        finished: Finished | None = None,
        keep_xhtml: bool = False,
    ) -> Generator[Extracted | Kept, None, None]:
        """The file first, then its members depth first. `reuse` may know what a member's bytes say."""
        with self.spool() as spool:
            runner = IsolatedRunner(self.executor, self._threads, token, spool, keep_xhtml, finished)
            extraction = _Extraction(self, job, runner, Budget(self.limits, job.info.size), reuse, keep, slow)
            yield from extraction.with_members(job, *extraction.parse(job, path))

    @contextmanager
    def spool(self) -> Iterator[Path]:
        """A folder for members. The first attempt that has one creates it."""
        spool = self.scratch / f"members-{next(self._serial)}"
        try:
            yield spool
        finally:
            if spool.exists():
                shutil.rmtree(spool, ignore_errors=True)


def unread(job: Job, failure: Failure) -> Extracted:
    """A file that could not even be read, so that it is found by name."""
    result = Result(failure=failure)
    return Extracted(job, *content_of(job.info, result, None), None, result=result)


_Parsed: TypeAlias = tuple[Job, Result, Mapping[str, int]]


@dataclass(frozen=True)
class _Extraction:
    """Of one file and all that is inside it."""

    extractor: Extractor
    outer: Job
    runner: IsolatedRunner
    budget: Budget
    reuse: Callable[[Job], Extracted | None]
    keep: Keep
    slow: SlowWork | None

    def parse(self, job: Job, path: Path) -> tuple[Result, Mapping[str, int]]:
        """The result, and how many pages were left for each later stage."""
        if not self.slow or not job.info.checksum:
            return self._run(job, path, self.runner), {}
        runner = StagedRunner(**vars(self.runner), slow=self.slow, checksum=job.info.checksum)
        result = self._run(job, path, runner)
        runner.keep_quick_answers()
        return result, runner.deferred

    def _run(self, job: Job, path: Path, runner: IsolatedRunner) -> Result:
        info, parser = job.info, job.choice.parser
        if info.checksum is None:
            name, limit = size_limit(info.media_type, self.extractor.limits)
            message = f"it has {info.size:,} bytes, past the limit of {limit:,}"
            return Result(failure=describe(TooLargeError(message, limits=[name])))
        if info.size == 0:
            return Result()
        if parser is None:
            remedy = "add a rule with a parser for it, or exclude it"
            return Result(failure=Failure(f"no parser reads {info.media_type}", remedy, "unsupported"))
        limits = (
            self.budget.member_limits(archive=is_container(info.media_type)) if job.member else self.extractor.limits
        )
        try:
            return runner.run(parser, self.extractor.input(job, path, limits))
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, RuntimeError) as error:
            return Result(failure=describe(error), consulted=(parser,))  # from the user's scorer or criterion

    def with_members(self, job: Job, result: Result, deferred: Mapping[str, int]) -> Iterator[Extracted | Kept]:
        info = job.info
        result = self.budget.admit(result, job.member.count(MEMBER), archive=is_container(info.media_type))
        transient = result.failure and result.failure.transient
        write = self.extractor.recipes.write
        recipe = None if transient else write(job.choice.parser, job.name, info, result, pending=bool(deferred))
        content, pages = content_of(info, result, job.choice.strategy if result.consulted else None, deferred)
        yield Extracted(job, content, pages, recipe, bool(result.members), result, deferred)
        if not result.members:
            return
        paths = (job.member + MEMBER + name for name in distinct_names(each.name for each in result.members))
        for found in self.runner.threads.map(self._keep_or_read, zip(paths, result.members, strict=True)):
            if isinstance(found, Kept) and not self.budget.admit_known(found.inner_sizes):
                found = self._read_member(found.member, found.spooled)
            yield from [found] if isinstance(found, Extracted | Kept) else self.with_members(*found)

    def _keep_or_read(self, named: tuple[str, Member]) -> Extracted | Kept | _Parsed:
        sizes = self.keep(*named)
        return self._read_member(*named) if sizes is None else Kept(*named, sizes)

    def _read_member(self, member: str, spooled: Member) -> Extracted | _Parsed:
        extractor, outer = self.extractor, self.outer
        try:
            info = extractor.examine(spooled.path, outer.location + member, self.runner.token)
            job = extractor.job(outer.location, info, outer.asked, member)
            return self.reuse(job) or (job, *self.parse(job, spooled.path))
        except WorkerLostError as lost:
            job = extractor.job(outer.location, extractor.by_name(member, spooled.size), outer.asked, member)
            return unread(job, Failure(lost.message, lost.remedy, transient=True))
        finally:
            spooled.path.unlink(missing_ok=True)
