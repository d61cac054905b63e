"""Extracting text: running a file, and then each of its members, through the strategy that is chosen for it."""

import itertools
import shutil
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from connector.documents import MEMBER, FileInfo
from connector.errors import TooLargeError
from connector.execution.base import CancelToken, Executor, WorkerLostError
from connector.execution.runner import Finished, IsolatedRunner
from connector.execution.tasks import Examine, size_limit
from connector.execution.threads import Threads
from connector.ingest.extract.content import content_of
from connector.ingest.extract.jobs import Extracted, Job, Keep, Kept, unread
from connector.ingest.extract.members import Budget, distinct_names
from connector.ingest.extract.recipes import Recipes
from connector.ingest.extract.slow_work import SlowWork, StagedRunner
from connector.ingest.extract.small_files import FILES_AT_ONCE, SMALL_BYTES, SmallFileReader, early_parser
from connector.media.known import BINARY
from connector.media.tree import is_container
from connector.model import Limits
from connector.parsers.base import Input, Parser
from connector.strategies.attempt import Attempt, describe
from connector.strategies.results.result import Failure, Member, Result
from connector.strategies.routing.composite import CompositeParser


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

    def small_file_reader(self, token: CancelToken) -> SmallFileReader:
        return SmallFileReader(self.executor, self.composite.types, self.limits, token)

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
        """The file first, then its members depth first. `reuse` may know what a member's bytes say.

        Whoever ran a `finished` attempt removes its spool, which the file's other attempts then share.
        """
        with nullcontext(finished.attempt.scratch) if finished else self.spool() as spool:
            runner = IsolatedRunner(self.executor, self._threads, token, spool, keep_xhtml)
            extraction = _Extraction(self, job, runner, Budget(self.limits, job.info.size), reuse, keep, slow)
            yield from extraction.with_members(extraction.parse(job, path, finished))

    @contextmanager
    def spool(self) -> Iterator[Path]:
        """A folder for members. The first attempt that has one creates it."""
        spool = self.scratch / f"members-{next(self._serial)}"
        try:
            yield spool
        finally:
            if spool.exists():
                shutil.rmtree(spool, ignore_errors=True)


_Named: TypeAlias = tuple[str, Member]


class _Parsed(NamedTuple):
    """`deferred` counts the pages that were left for each later stage."""

    job: Job
    result: Result
    deferred: Mapping[str, int]
    finished: Finished | None


class _Reading(NamedTuple):
    """What is left to do for a member, and whether that `waits` for a worker."""

    finish: Callable[[], Extracted | Kept | _Parsed]
    waits: bool = True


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

    def parse(self, job: Job, path: Path, finished: Finished | None) -> _Parsed:
        shared: dict[str, Any] = vars(self.runner) | {"finished": finished}
        if not self.slow or not job.info.checksum:
            return _Parsed(job, self._run(job, path, IsolatedRunner(**shared)), {}, finished)
        runner = StagedRunner(**shared, slow=self.slow, checksum=job.info.checksum)
        result = self._run(job, path, runner)
        runner.keep_quick_answers()
        return _Parsed(job, result, runner.deferred, finished)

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
        try:
            return runner.run(parser, self._input(job, path))
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, RuntimeError) as error:
            return Result(failure=describe(error), consulted=(parser,))  # from the user's scorer or criterion

    def _input(self, job: Job, path: Path) -> Input:
        limits = self.budget.member_limits(archive=is_container(job.info.media_type)) if job.member else None
        return self.extractor.input(job, path, limits)

    def with_members(self, parsed: _Parsed) -> Iterator[Extracted | Kept]:
        job, result, deferred, finished = parsed
        info = job.info
        result = self.budget.admit(result, job.member.count(MEMBER), archive=is_container(info.media_type))
        transient = result.failure and result.failure.transient
        write = self.extractor.recipes.write
        recipe = None if transient else write(job.choice.parser, job.name, info, result, pending=bool(deferred))
        content, pages = content_of(info, result, job.choice.strategy if result.consulted else None, deferred, finished)
        yield Extracted(job, content, pages, recipe, bool(result.members), result, deferred)
        if not result.members:
            return
        paths = (job.member + MEMBER + name for name in distinct_names(each.name for each in result.members))
        for found in self._read_members(list(zip(paths, result.members, strict=True))):
            if isinstance(found, Kept) and not self.budget.admit_known(found.inner_sizes):
                found = self._read_member(found.member, found.spooled)
            yield from [found] if isinstance(found, Extracted | Kept) else self.with_members(found)

    def _read_members(self, members: list[_Named]) -> Iterator[Extracted | Kept | _Parsed]:
        executor, threads = self.extractor.executor, self.runner.threads
        together = executor.is_local and not self.runner.keep_xhtml
        most = min(FILES_AT_ONCE, len(members) // (2 * executor.size)) if together else 1
        # Small members are compared with the stored ones here, as threads would only compete for the ledger.
        groups = ((group, [self.keep(*each) for each in group if len(group) > 1]) for group in _groups(members, most))
        prefetched = threads.map(lambda group: self._prefetch(*group), groups, waits=lambda group: None in group[1])
        readings = itertools.chain.from_iterable(prefetched)
        return threads.map(lambda reading: reading.finish(), readings, waits=lambda reading: reading.waits)

    def _prefetch(self, group: list[_Named], sizes: list[Sequence[int] | None]) -> list[_Reading]:
        """`sizes` are the answers of `keep`. Archives stay packed, so little is unpacked ahead of the budget."""
        if len(group) == 1:
            return [_Reading(partial(self._keep_or_read, *group[0]))]
        reader = self.extractor.small_file_reader(self.runner.token)
        examined = reader.examine(
            {at: (spooled.path, member) for at, (member, spooled) in enumerate(group) if sizes[at] is None}
        )
        jobs = {at: self._job(group[at][0], info) for at, info in examined.items()}
        known: dict[int, Extracted | Kept] = {at: found for at, job in jobs.items() if (found := self.reuse(job))}
        known |= {at: Kept(*group[at], inner) for at, inner in enumerate(sizes) if inner is not None}
        attempts = {
            at: Attempt(parser, self._input(job, group[at][1].path), self.runner.scratch)
            for at, job in jobs.items()
            if at not in known and not is_container(job.info.media_type)
            if (parser := early_parser(job.choice, job.info))
        }
        finished = reader.parse(attempts)

        def reading(at: int) -> _Reading:
            if at in known:
                return _Reading(lambda: known[at], waits=False)
            if at not in jobs:
                return _Reading(partial(self._read_member, *group[at]))
            finish = partial(self._parse_member, jobs[at], group[at][1], finished.get(at))
            return _Reading(finish, waits=at not in finished or len(jobs[at].choice.leaves) > 1)

        return list(map(reading, range(len(group))))

    def _keep_or_read(self, member: str, spooled: Member) -> Extracted | Kept | _Parsed:
        sizes = self.keep(member, spooled)
        return self._read_member(member, spooled) if sizes is None else Kept(member, spooled, sizes)

    def _read_member(self, member: str, spooled: Member) -> Extracted | _Parsed:
        try:
            job = self._job(member, self.extractor.examine(spooled.path, member, self.runner.token))
            return self.reuse(job) or self.parse(job, spooled.path, None)
        except WorkerLostError as lost:
            job = self._job(member, self.extractor.by_name(member, spooled.size))
            return unread(job, Failure(lost.message, lost.remedy, transient=True))
        finally:
            spooled.path.unlink(missing_ok=True)

    def _parse_member(self, job: Job, spooled: Member, finished: Finished | None) -> _Parsed:
        try:
            return self.parse(job, spooled.path, finished)
        finally:
            spooled.path.unlink(missing_ok=True)

    def _job(self, member: str, info: FileInfo) -> Job:
        return self.extractor.job(self.outer.location, info, self.outer.asked, member)


def _groups(members: Iterable[_Named], most: int) -> Iterator[list[_Named]]:
    """In their order: small ones up to `most` together, and each large one alone."""
    for is_small, run in itertools.groupby(members, lambda named: named[1].size <= SMALL_BYTES):
        while group := list(itertools.islice(run, max(most, 1) if is_small else 1)):
            yield group
